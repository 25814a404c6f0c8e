/* Drives a plan's searches: answers what they ask from the runs already stored or just finished,
 * and turns the rest into jobs. */
#ifndef MBOT_SWEEP_INQUIRY_H
#define MBOT_SWEEP_INQUIRY_H

#include "sweep/todo.h"

typedef struct inquiry inquiry;

inquiry *inquiry_new(const plan *experiment);
void inquiry_free(inquiry *self);

/* Takes note of the stored runs. The searches see only those that they ask for. */
bool inquiry_read(inquiry *self, results *stored, bool retry_errors, mbot_error *error);
/* Likewise of a row of this launch. */
void inquiry_note(inquiry *self, const cell *row);

/* Once every job handed out has been noted: goes on until a round needs runs that are not known,
 * and returns how many. 0 means that the searches have ended. */
size_t inquiry_advance(inquiry *self);
/* Adds that round's jobs. */
void inquiry_take(inquiry *self, row_list *jobs);

/* Until the searches end, `planned` and `left` count all the runs that they may yet ask for. */
tally inquiry_tally(const inquiry *self);

/* The rows of /searches, once the searches have ended. */
void inquiry_conclude(const inquiry *self, const char *launch, uint64_t plan_hash,
                      record_list *rows);

#endif
