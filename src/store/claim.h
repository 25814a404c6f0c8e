/* A sign in the folder of segments that a launch is doing some piece of work.
 *
 * It only saves effort: no result depends on it. So it yields to nothing but proof of life, which
 * is its owner touching it again and again while another watches. It needs no file lock and no two
 * clocks that agree. */
#ifndef MBOT_STORE_CLAIM_H
#define MBOT_STORE_CLAIM_H

#include <mbot/error.h>

typedef struct claim claim;

/* Refuses, within a few seconds, if a live launch has claimed `work`, which is part of a file name.
 * Sets `inherited` if another launch had it, and so may have stored more in the meantime. */
claim *claim_take(const char *output, const char *work, bool *inherited, mbot_error *error);
/* Accepts NULL. */
void claim_release(claim *self);

/* Whether another process is at work on the output. It can take a few seconds to tell. */
bool claim_any_alive(const char *output);

/* Removes those that dead launches have left. */
void claim_clear_abandoned(const char *output);

#endif
