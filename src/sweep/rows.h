/* Runs on their way. A job is the start of a row: identity and parameters. Whoever runs it fills in
 * the rest: metrics, wall_seconds and series. */
#ifndef MBOT_SWEEP_ROWS_H
#define MBOT_SWEEP_ROWS_H

#include "plan/plan.h"
#include "store/catalog.h"

#include <string.h>

/* Where things lie in a launch's rows, in cells. */
typedef struct {
    size_t job_cells; /* also the first metric */
    size_t wall_seconds, row_cells;
    int64_t error_code;
} row_shape;

static inline row_shape row_shape_of(const plan_facts *facts)
{
    const mbot_description *about = mbot_describe(facts->simulator);
    size_t job_cells = IDENTITY_COLUMNS + about->parameters, wall = job_cells + about->metrics;
    size_t series = facts->series_count ? (facts->series_count + 1) * facts->samples : 0;
    return (row_shape){job_cells, wall, wall + 1 + series, (int64_t)about->outcomes};
}

static inline column_kind column_kind_of(const mbot_parameter *row)
{
    return row->type == MBOT_REAL      ? KIND_REAL
           : row->type == MBOT_INTEGER ? KIND_INTEGER
                                       : KIND_LABEL;
}

typedef struct {
    size_t cells; /* a row */
    cell *at;
    size_t count, capacity;
} row_list;

static inline cell *row_list_get(const row_list *list, size_t index)
{
    return list->at + index * list->cells;
}

/* Makes room for more rows, and returns the first of them. */
static inline cell *row_list_grow(row_list *list, size_t count)
{
    if (!list->at || list->count + count > list->capacity) {
        list->capacity = GREATER(2 * list->capacity, list->count + count);
        list->at = mbot_reallocate(list->at, list->capacity, list->cells * sizeof(cell));
    }
    list->count += count;
    return row_list_get(list, list->count - count);
}

static inline void row_list_add(row_list *list, const void *rows, size_t count)
{
    if (count) memcpy(row_list_grow(list, count), rows, count * list->cells * sizeof(cell));
}

static inline void row_list_add_job(row_list *jobs, run_id id, const mbot_value *point)
{
    cell *job = memset(row_list_grow(jobs, 1), 0, IDENTITY_COLUMNS * sizeof *job);
    job[COLUMN_HASH].bits = id.hash;
    job[COLUMN_SEED].bits = id.seed;
    memcpy(job + IDENTITY_COLUMNS, point, (jobs->cells - IDENTITY_COLUMNS) * sizeof *job);
}

/* Finished runs, with the messages of those that failed. */
typedef struct {
    row_list rows;
    error_list errors;
} harvest;

static inline void harvest_clear(harvest *self)
{
    self->rows.count = 0;
    error_list_clear(&self->errors);
}

static inline void harvest_free(harvest *self)
{
    harvest_clear(self);
    free(self->rows.at);
}

#endif
