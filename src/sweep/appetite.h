/* How many runs a rank keeps queued: enough for its threads never to wait for rank 0, and so few
 * that no run waits here while another rank is idle. It needs no guess at what a run costs. */
#ifndef MBOT_SWEEP_APPETITE_H
#define MBOT_SWEEP_APPETITE_H

#include "sweep/pool.h"

typedef struct {
    double horizon; /* s of work to ask for at a time */
    size_t depth;
    double last_fed;
} appetite;

appetite appetite_for(int ranks);

/* Moves runs that have waited too long to `returned`, and says how many to ask for. */
size_t appetite_review(appetite *self, pool *runs, row_list *returned);
void appetite_feed(appetite *self, pool *runs, const cell *jobs, size_t count);

#endif
