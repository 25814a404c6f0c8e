/* Errors are values: a function that can fail returns false or NULL and fills an mbot_error. */
#ifndef MBOT_ERROR_H
#define MBOT_ERROR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the program's exit statuses. */
typedef enum {
    MBOT_OK = 0,
    MBOT_FAILED = 1,
    MBOT_BAD_INPUT = 2,
    MBOT_STOPPED = 75,
} mbot_status;

typedef struct {
    mbot_status status;
    char message[1020];
} mbot_error;

void mbot_error_set(mbot_error *error, mbot_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the message. */
void mbot_error_prefix(mbot_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline bool mbot_false(void) { return false; }

/* Each is false, for `return mbot_refuse(error, "...")`. Refusals are the user's to mend. */
#define mbot_refuse(error, ...) (mbot_error_set(error, MBOT_BAD_INPUT, __VA_ARGS__), mbot_false())
#define mbot_fail(error, ...) (mbot_error_set(error, MBOT_FAILED, __VA_ARGS__), mbot_false())
#define mbot_blame(error, ...) (mbot_error_prefix(error, __VA_ARGS__), mbot_false())

#ifdef __cplusplus
}
#endif

#endif
