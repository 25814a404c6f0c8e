/* What a launch says of itself in the results: its columns, its build and its inputs. */
#ifndef MBOT_SWEEP_PROVENANCE_H
#define MBOT_SWEEP_PROVENANCE_H

#include "plan/plan.h"
#include "store/catalog.h"

/* The release and commit, such as 0.1.0+1a2b3c4d. */
const char *provenance_release(void);

/* The catalog of the rows that the plan's runs give; see rows.h. */
void provenance_catalog(const plan_facts *facts, catalog *contents);

/* Equal for two processes whose rows mean the same. */
uint64_t provenance_fingerprint(const plan_facts *facts);

/* Equal for two plans that list the same runs, however they were written. It walks the plan. */
uint64_t provenance_plan_hash(const plan *experiment);

typedef struct {
    const char *command, *experiment;
    int ranks, threads;
    uint64_t shard, shards, planned, unplanned, plan;
} launch_facts;

void provenance_add_launch(catalog *contents, const launch_facts *launch);

#endif
