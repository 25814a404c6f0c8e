#include "batch.h"

/* Keeps every count of a run within 32 bits, and a batch, which cannot be interrupted, short. */
#define MOST_PAIR_STEPS 0x1p26

uint64_t swarm_batch_key(const void *parameters, const void *prepared, mbot_isa isa)
{
    const swarm_parameters *p = parameters;
    int64_t agents = (int64_t)swarm_team_size(parameters, prepared);
    bool plain_model =
        p->knowledge == KNOWLEDGE_RADIO && !p->objective_plugin && !tracks_gaps(p, prepared);
    bool fits = agents >= 3 && agents <= BATCH_AGENTS && p->memory >= agents - 1 &&
                p->inbox <= BATCH_INBOX && p->ttl <= BATCH_TTL &&
                mbot_steps(p->decision_delay, p->dt) < BATCH_DELAY &&
                p->duration / p->dt * (double)(agents * agents) <= MOST_PAIR_STEPS;
    if (isa == MBOT_ISA_SCALAR || !plain_model || !fits) return 0;
    return (uint64_t)agents << 1 | (p->ttl > SHORT_TTL);
}

void swarm_run_alone(mbot_feed *feed, swarm *run)
{
    while (swarm_step(run, NULL) == MBOT_RUNNING) continue;
    feed->finish(feed, run, run->outcome);
}

void swarm_run_batch(mbot_feed *feed)
{
    static void (*const kernels[MBOT_ISA_COUNT])(mbot_feed *, swarm *) = {
        swarm_run_alone,
#ifdef __x86_64__
        swarm_run_lanes_avx2,
        swarm_run_lanes_avx512,
#endif
    };
    mbot_reset_floating_point();
    swarm *first = feed->take(feed);
    kernels[first->context->isa](feed, first);
}
