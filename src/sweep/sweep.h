/* `mbot run`: does the runs that the output lacks, on all the ranks that were launched. */
#ifndef MBOT_SWEEP_SWEEP_H
#define MBOT_SWEEP_SWEEP_H

#include "sweep/todo.h"

#include <signal.h>

typedef enum { PARALLEL_AUTO, PARALLEL_AGENTS, PARALLEL_RUNS } parallel_mode;

typedef struct {
    plan_request request;
    const char *output, *command_line;
    int threads; /* 0: as many as there are CPUs */
    parallel_mode parallel;
    double deadline; /* by mbot_now; INFINITY for none */
    double publish_every;
    selection chosen;
    bool same_model, quiet, no_merge;
    const volatile sig_atomic_t *stop;
    /* Judges the parts of the experiment that this room knows nothing of. */
    bool (*check)(const plan_facts *facts, mbot_error *error);
} sweep_options;

/* Rank 0 prints the result or the error, and returns the exit status. The others return 0. */
mbot_status sweep_run(const sweep_options *options);

#endif
