/* The two parts that a rank can play while runs are being done. Both also do runs. */
#ifndef MBOT_SWEEP_ROLES_H
#define MBOT_SWEEP_ROLES_H

#include "sweep/pool.h"
#include "sweep/survey.h"

typedef struct {
    uint64_t finished, failed;
    bool complete, out_of_time, ranks_lost;
} coordinator_summary;

/* Rank 0: hands out the runs and has them recorded, until all are done or the sweep must stop. */
bool coordinate(const sweep_options *options, row_shape shape, survey *state, pool *runs,
                coordinator_summary *summary, mbot_error *error);

/* Any other rank: does what rank 0 hands it. */
bool serve_as_member(const sweep_options *options, row_shape shape, pool *runs, mbot_error *error);

#endif
