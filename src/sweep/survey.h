/* Where a plan stands against its output: whether it may be added, and what is left of it. */
#ifndef MBOT_SWEEP_SURVEY_H
#define MBOT_SWEEP_SURVEY_H

#include "sweep/inquiry.h"
#include "sweep/sweep.h"

typedef struct {
    catalog contents; /* of the rows that this launch would add */
    ledger stored;
    bool lacks_inputs;                 /* the output does not hold all of the plan's input files */
    uint64_t last_plan, rows_expected; /* by the latest launch */
    todo *missing;
    inquiry *searching;  /* in place of `missing`, for an adaptive method */
    text_list concluded; /* the plans that /searches knows */
    tally counts;
} survey;

/* Reads the output and writes nothing. Free the survey either way. */
bool survey_read(survey *self, const plan *experiment, const sweep_options *options,
                 mbot_error *error);
/* Fills in `missing` and `counts`. It can take a walk through the whole plan. */
void survey_count(survey *self, const plan *experiment, selection chosen);
void survey_free(survey *self);

#endif
