/* The kernel of an event-driven model. Time jumps to the next event, and events due at one time
 * come in the order in which they were posted. One thread at a time. */
#ifndef MBOT_EVENTS_H
#define MBOT_EVENTS_H

#include <mbot/model.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mbot_events mbot_events;

/* What will happen. The kernel reads none of it. Negative types are those of bdi.h. */
typedef struct {
    int32_t type, agent;
    int64_t subject;
} mbot_happening;

/* Names a pending event. Never 0, and never the name of another once that one is over. */
typedef uint64_t mbot_ticket;

/* It grows in the run's arena. NULL if memory ran out. */
mbot_events *mbot_events_new(const mbot_context *context);

/* Due `delay` seconds from now; an infinite delay is allowed. Returns 0, and makes
 * mbot_events_check fail, if the delay is negative or NaN or memory ran out. */
mbot_ticket mbot_events_post(mbot_events *events, double delay, mbot_happening happening);

/* Due every `period` seconds from now, without drift, until it is cancelled. The period must be
 * above 0. Each repeat counts as posted when the one before it is taken. */
mbot_ticket mbot_events_repeat(mbot_events *events, double period, mbot_happening happening);

/* False if the event is already over or cancelled, or the ticket is 0. */
bool mbot_events_cancel(mbot_events *events, mbot_ticket ticket);

/* Moves the clock to the next event and hands it over. False if there is none. */
bool mbot_events_take(mbot_events *events, mbot_happening *happening);

double mbot_events_now(const mbot_events *events);
/* For the model's `next_time`. Infinite if nothing is pending. */
double mbot_events_next_time(const mbot_events *events);
size_t mbot_events_pending(const mbot_events *events);
uint64_t mbot_events_taken(const mbot_events *events);

/* False, with the reason, once a post has failed. Call it at the end of `step`. */
bool mbot_events_check(const mbot_events *events, mbot_error *error);

/* ---- The log ----
 * The kernel knows which line of the log led to what is happening now: the cause. A new line gets
 * that cause and becomes the cause in turn. A posted event keeps the cause, and brings it back when
 * it is taken. So a line's cause always has a lower id. Without a trace, every cause is 0. */

/* Whether a trace is being written. */
bool mbot_events_logging(const mbot_events *events);

/* Writes a line. The kernel fills in its id, its cause and, from the format, its note. */
void mbot_events_log(mbot_events *events, mbot_event line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

uint64_t mbot_events_cause(const mbot_events *events);
/* For work that had to wait in a queue of the model's own, and for a line with several effects. */
void mbot_events_set_cause(mbot_events *events, uint64_t cause);

#ifdef __cplusplus
}
#endif

#endif
