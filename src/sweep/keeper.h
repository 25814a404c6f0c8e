/* A small process that forks workers on request. It is itself forked before MPI and any thread
 * start, after which forking is no longer safe. Both die with the rank. */
#ifndef MBOT_SWEEP_KEEPER_H
#define MBOT_SWEEP_KEEPER_H

#include "sweep/board.h"

#include <sys/types.h>

typedef struct {
    pid_t process, worker; /* `worker` is 0 while there is none */
    int line;
} keeper;

typedef struct {
    int signal; /* 0 if it called exit */
    int status;
} worker_end;

bool keeper_open(keeper *self, board *shared, mbot_error *error);
void keeper_close(keeper *self);

bool keeper_start_worker(keeper *self, mbot_error *error);
/* Whether the worker has ended by itself. */
bool keeper_worker_ended(keeper *self, worker_end *end);
/* Returns once it is gone. */
void keeper_kill_worker(keeper *self);

#endif
