/* Claims keep two agents from one piece of work. A table of them is an array with an mbot_claim per
 * item, and zeroed memory is a table with no claims. Times are in any one unit. */
#ifndef MBOT_CLAIMS_H
#define MBOT_CLAIMS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MBOT_NOBODY = -1 };

typedef struct {
    double since, expiry; /* it holds from `since` until just before `expiry` */
    int32_t holder;
    uint8_t made, firm;
} mbot_claim;

/* MBOT_NOBODY if it was never made, was released or has lapsed. */
int32_t mbot_claim_holder(const mbot_claim *claim, double now);

/* Whether the agent now holds it, for `lifetime`. Of claims made at one moment the lowest agent
 * wins, in whatever order they come, so a later bid can undo this one: before acting on it, wait
 * for the others and renew it. */
bool mbot_claim_make(mbot_claim *claim, int32_t agent, double now, double lifetime);

/* Holds it for `lifetime` from now, and against any further bid. False unless the agent holds it.
 */
bool mbot_claim_renew(mbot_claim *claim, int32_t agent, double now, double lifetime);

/* Of two claims on one item, as when tables are merged: the earlier, and then the lower agent's. */
bool mbot_claim_precedes(const mbot_claim *claim, const mbot_claim *other);

/* False, and nothing changes, unless the agent holds it. */
bool mbot_claim_release(mbot_claim *claim, int32_t agent, double now);

#ifdef __cplusplus
}
#endif

#endif
