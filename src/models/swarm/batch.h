/* Which runs can be stepped side by side, a run in each vector lane. */
#ifndef MBOT_SWARM_BATCH_H
#define MBOT_SWARM_BATCH_H

#include "swarm.h"

enum {
    BATCH_AGENTS = 32, /* a bit each in a lane */
    BATCH_INBOX = 7,   /* a byte each in 64 bits, beside their count */
    BATCH_TTL = 6,     /* ages that fit in a message's byte */
    SHORT_TTL = 3,     /* batches that need no more get a quicker step */
    BATCH_DELAY = 128, /* slots in the ring of moves */
};

uint64_t swarm_batch_key(const void *parameters, const void *prepared, mbot_isa isa);
void swarm_run_batch(mbot_feed *feed);
void swarm_run_alone(mbot_feed *feed, swarm *run);

/* Each takes over from the batch's first run. */
void swarm_run_lanes_avx2(mbot_feed *feed, swarm *first);
void swarm_run_lanes_avx512(mbot_feed *feed, swarm *first);

#endif
