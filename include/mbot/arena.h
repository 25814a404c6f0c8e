/* Memory that is taken piece by piece and given back all at once. One thread at a time. */
#ifndef MBOT_ARENA_H
#define MBOT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mbot_arena mbot_arena;

mbot_arena *mbot_arena_new(void);
void mbot_arena_free(mbot_arena *arena);

/* Zeroed, aligned to 64 bytes and padded to a multiple of 64. NULL when memory runs out. */
void *mbot_arena_take(mbot_arena *arena, size_t count, size_t size);

/* An array with room for `needed` items: `old` if its `*room` is enough, or else a larger copy,
 * with
 * `*room` updated. Start with NULL and 0. NULL when memory runs out. */
void *mbot_arena_grow(mbot_arena *arena, void *old, size_t *room, size_t needed, size_t size);

/* Whether any take has failed since the last reset, so that many can share one check. */
bool mbot_arena_failed(const mbot_arena *arena);

/* Bytes taken since the last reset. */
size_t mbot_arena_used(const mbot_arena *arena);

/* Gives everything back. Small blocks are kept for the next user. */
void mbot_arena_reset(mbot_arena *arena);

#ifdef __cplusplus
}
#endif

#endif
