/* The runs of a plan that an output lacks. */
#ifndef MBOT_SWEEP_TODO_H
#define MBOT_SWEEP_TODO_H

#include "store/store.h"
#include "sweep/rows.h"

/* The stored ids, as sorted spans of seeds, so that a point's replicates take one entry. */
typedef struct {
    run_id first;
    uint64_t last_seed;
    bool failed;
} stored_span;

typedef struct {
    LIST(stored_span) spans;
    uint64_t rows;
} ledger;

bool ledger_read(ledger *self, results *stored, mbot_error *error);

/* Shard I of N has every Nth run of the plan, from the Ith. */
typedef struct {
    uint64_t shard, shards;
    bool retry_errors;
} selection;

typedef struct {
    uint64_t planned, planned_stored; /* over all shards */
    uint64_t selected, left;
    uint64_t failed; /* selected, stored as errors and not to be retried */
} tally;

typedef struct todo todo;

todo *todo_new(const plan *experiment, const ledger *stored, selection chosen);
void todo_free(todo *self);
tally todo_tally(const todo *self);

/* Adds up to `count` jobs. */
void todo_take(todo *self, size_t count, row_list *jobs);

#endif
