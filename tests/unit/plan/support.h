/* Plans of the model in tests/plugins/plan_probe.c, loaded from files in a scratch folder. */
#ifndef MBOT_TESTS_PLAN_SUPPORT_H
#define MBOT_TESTS_PLAN_SUPPORT_H

#include "unit.h"

#include "plan/plan.h"

enum { Y, X, RATE, COUNT, OFFSET, MODE, MAP, FIRST_SPARE };

/* The scratch folder becomes the working one, and holds probe.so and a folder "sub". */
int enter_scratch(void **fixture);
int leave_scratch(void **fixture);

void put_file(const char *path, const char *text);

/* Writes `yaml` to e.yaml and loads it with the probe model. The plan lasts until the next load. */
plan *load_with(const char *yaml, plan_request request);
#define load(yaml) load_with(yaml, (plan_request){0})
/* Loads exactly what is asked for. */
plan *load_request(plan_request request);

/* Why loading, or else a check of 1000 points, refuses it. */
const char *refusal_with(const char *yaml, plan_request request);
#define refusal(yaml) refusal_with(yaml, (plan_request){0})

#define ARGUMENTS(...)                                                                             \
    .assignments = (const char *[]){__VA_ARGS__},                                                  \
    .assignment_count = COUNT_OF(((const char *[]){__VA_ARGS__}))

/* Each point's swept values in the model's order, joined by commas; points joined by spaces. */
const char *points_of(const plan *loaded);
/* Each point's seeds, as in "1-3,7-7". Both texts last until the next call of either. */
const char *seeds_of(const plan *loaded);

/* One parameter of the first `count` points. The caller frees it. */
mbot_value *column_of(const plan *loaded, int parameter, size_t count);

#endif
