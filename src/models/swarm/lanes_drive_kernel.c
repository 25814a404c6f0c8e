/* In lanes: beliefs, gradients and moves. The plain forms are in beliefs.c, objective.c and
 * agent.c, and every operation on a real here matches one there. A term that does not apply adds
 * zero. */
#include "lanes.h"

typedef struct {
    const lane_point *at[BATCH_TTL]; /* [a]: a + 1 steps ago */
    int ages;
} history;

/* Brings a belief up to date with the inbox, and returns it. */
MBOT_INLINE lane_belief recall(lanes *b, const history *past, int self, int origin)
{
    lane_belief *held = &b->beliefs[self * b->agents + origin], belief;
    belief.sent = held->sent;
    for (int h = 0; h < 2; h++) belief.at.x[h] = held->at.x[h], belief.at.y[h] = held->at.y[h];
#pragma GCC unroll 6
    for (int a = past->ages - 1; a >= 0; a--) {
        const lane_point *then = &past->at[a][origin];
        mbot_vi known = (mbot_vi)((mbot_vu)b->team[self].known[a] << (31 - origin));
        belief.sent = mbot_select(known, b->step - (a + 1), belief.sent);
        for (int h = 0; h < 2; h++) {
            mbot_vl sign = h ? (mbot_vl)known : (mbot_vl)known << 32;
            belief.at.x[h] = mbot_select_reals(sign, then->x[h], belief.at.x[h]);
            belief.at.y[h] = mbot_select_reals(sign, then->y[h], belief.at.y[h]);
        }
    }
    held->sent = belief.sent;
    for (int h = 0; h < 2; h++) held->at.x[h] = belief.at.x[h], held->at.y[h] = belief.at.y[h];
    return belief;
}

MBOT_INLINE mbot_vi is_fresh(const lanes *b, const lane_belief *belief)
{
    return ~(b->step - belief->sent > b->p.belief_timeout);
}

MBOT_INLINE void add_spring(const lanes *b, const lane_point *at, const lane_point *partner,
                            mbot_vi mask, lane_point *gradient)
{
    for (int h = 0; h < 2; h++) {
        mbot_vd dx = at->x[h] - partner->x[h], dy = at->y[h] - partner->y[h];
        mbot_vd distance = mbot_sqrt(dx * dx + dy * dy);
        mbot_vd pull = b->p.twice_spacing[h] * (distance - b->p.spacing[h]) / distance;
        mbot_vl applies = mbot_half_mask(mask, h) & (mbot_vl)(distance > TOUCHING);
        gradient->x[h] += mbot_keep(applies, pull * dx);
        gradient->y[h] += mbot_keep(applies, pull * dy);
    }
}

/* Sets the gradient of the target and spacing terms. Returns the summed age of the beliefs used. */
MBOT_INLINE mbot_vi heed_partners(lanes *b, const history *past, int self)
{
    lane_agent *agent = &b->team[self];
    const lane_point *at = &past->at[0][self];
    const size_t partners[] = {previous_partner(self, b->agents), next_partner(self, b->agents)};
    const mbot_vi heeding = agent->deciding & (b->p.spacing_on | b->p.consensus_on);
    mbot_vi ages = {0}, informed = mbot_all(-1);
    lane_point gradient;
    for (int h = 0; h < 2; h++) {
        gradient.x[h] = b->p.twice_target[h] * (at->x[h] - agent->goal.x[h]);
        gradient.y[h] = b->p.twice_target[h] * (at->y[h] - agent->goal.y[h]);
    }
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        lane_belief belief = recall(b, past, self, (int)partners[side]);
        mbot_vi fresh = is_fresh(b, &belief);
        informed &= fresh;
        ages += fresh & heeding & (b->step - belief.sent);
        b->tally.partner_beliefs -= (mbot_vu)(fresh & heeding);
        add_spring(b, at, &belief.at, fresh & b->p.spacing_on, &gradient);
    }
    agent->informed = informed | ~b->p.spacing_on;
    for (int h = 0; h < 2; h++)
        agent->gradient.x[h] = gradient.x[h], agent->gradient.y[h] = gradient.y[h];
    return ages;
}

MBOT_INLINE void add_consensus(lanes *b, const history *past, int self)
{
    const lane_point *at = &past->at[0][self];
    lane_point sum = {0}, *gradient = &b->team[self].gradient;
    for (int origin = 0; origin < b->agents; origin++) {
        if (origin == self) continue;
        lane_belief belief = recall(b, past, self, origin);
        mbot_vi counts = is_fresh(b, &belief) & b->p.consensus_on;
        for (int h = 0; h < 2; h++) {
            sum.x[h] += mbot_keep(mbot_half_mask(counts, h), at->x[h] - belief.at.x[h]);
            sum.y[h] += mbot_keep(mbot_half_mask(counts, h), at->y[h] - belief.at.y[h]);
        }
    }
    for (int h = 0; h < 2; h++) {
        gradient->x[h] += b->p.twice_consensus[h] * sum.x[h];
        gradient->y[h] += b->p.twice_consensus[h] * sum.y[h];
    }
}

/* Whether in every lane the agent neither decides nor has lately heard of anyone. */
MBOT_INLINE bool is_cut_off(const lane_agent *agent, int self, int ages)
{
    return !mbot_any(agent->deciding | (agent->known[ages - 1] & (int32_t) ~(1U << self)));
}

MBOT_INLINE void find_gradients(lanes *b, int ages)
{
    history past = {.ages = ages};
    for (int a = 0; a < ages; a++) past.at[a] = positions_at(b, a + 1);
    const bool consensus = mbot_any(b->p.consensus_on);
    mbot_vi age_sum = {0};
    for (int i = 0; i < b->agents; i++) {
        if (is_cut_off(&b->team[i], i, ages)) continue;
        age_sum += heed_partners(b, &past, i);
        if (consensus) add_consensus(b, &past, i);
    }
    for (int h = 0; h < 2; h++) b->tally.partner_belief_age[h] += mbot_half(age_sum, h);
}

MBOT_INLINE void note_calm(const lanes *b, lane_agent *agent, mbot_vi calm)
{
    mbot_vi begins = agent->calm_since == NOT_CALM;
    mbot_vi done = calm & ~(begins | (b->p.hold > b->step - agent->calm_since));
    agent->state = mbot_select(done, mbot_all(TASK_COMPLETED), agent->state);
    /* An agent that is not deciding is done for good or has had its spell ended already. */
    agent->calm_since = mbot_select(begins, b->step, agent->calm_since) | ~calm;
}

MBOT_INLINE void decide(lanes *b, lane_agent *agent, lane_move *move)
{
    const lane_parameters *p = &b->p;
    mbot_vl slow[2];
    for (int h = 0; h < 2; h++) {
        mbot_vl deciding = mbot_half_mask(agent->deciding, h);
        mbot_vd x = agent->gradient.x[h], y = agent->gradient.y[h], limit = agent->max_speed[h];
        mbot_vd steepness = mbot_sqrt(x * x + y * y), speed = p->gain[h] * steepness;
        mbot_vd clip = mbot_select_reals((mbot_vl)(speed > limit), limit / speed + 0 * speed,
                                         mbot_all_reals(1));
        mbot_vd factor = -(p->gain[h] * p->dt[h]) * clip;
        move->by.x[h] = mbot_keep(deciding, factor * x);
        move->by.y[h] = mbot_keep(deciding, factor * y);
        move->length[h] = mbot_keep(deciding, speed * clip * p->dt[h]);
        slow[h] = (mbot_vl)(speed < p->tolerance[h]);
        b->tally.max_gradient[h] =
            mbot_max_reals(mbot_keep(deciding, steepness), b->tally.max_gradient[h]);
    }
    note_calm(b, agent, mbot_join(slow[0], slow[1]) & agent->informed & agent->deciding);
}

/* Queues a move, and puts in its place the one that is due. */
MBOT_INLINE void delay(lanes *b, int self, lane_move *move)
{
    const int rows_per_slot = b->agents * (int)(sizeof *move / sizeof(mbot_vd));
    const lane_move *own = &b->moves[self];
    lane_move *queued = &b->moves[b->tick % BATCH_DELAY * b->agents + self];
    mbot_vi slot = ((int32_t)(b->tick % BATCH_DELAY) - b->p.delay) & (BATCH_DELAY - 1);
    mbot_vi due = b->team[self].unfinished & ~(b->p.delay > b->step);
    for (int h = 0; h < 2; h++) {
        mbot_vl row = mbot_half(slot * rows_per_slot, h), mask = mbot_half_mask(due, h);
        queued->by.x[h] = move->by.x[h], queued->by.y[h] = move->by.y[h];
        queued->length[h] = move->length[h];
        move->by.x[h] = (mbot_vd)(mask & mbot_gather(&own->by.x[h], row));
        move->by.y[h] = (mbot_vd)(mask & mbot_gather(&own->by.y[h], row));
        move->length[h] = (mbot_vd)(mask & mbot_gather(&own->length[h], row));
    }
}

static void move_agents(lanes *b)
{
    const lane_point *from = positions_at(b, 1);
    lane_point *to = positions_at(b, 0);
    mbot_vl within[2] = {~(mbot_vl){0}, ~(mbot_vl){0}};
    for (int i = 0; i < b->agents; i++) {
        lane_agent *agent = &b->team[i];
        lane_move move;
        for (int h = 0; h < 2; h++) move.by.x[h] = move.by.y[h] = move.length[h] = (mbot_vd){0};
        if (mbot_any(agent->deciding)) decide(b, agent, &move);
        if (b->moves) delay(b, i, &move);
        for (int h = 0; h < 2; h++) {
            mbot_vd x = from[i].x[h] + move.by.x[h], y = from[i].y[h] + move.by.y[h];
            mbot_vd dx = x - agent->goal.x[h], dy = y - agent->goal.y[h];
            to[i].x[h] = x, to[i].y[h] = y;
            agent->path[h] += move.length[h];
            within[h] &= (mbot_vl)(dx * dx + dy * dy <= b->p.escape_squared[h]);
        }
    }
    b->escaped = ~mbot_join(within[0], within[1]);
}

void MBOT_KERNEL(swarm_lanes_drive)(lanes *b)
{
    if (b->ages == SHORT_TTL)
        find_gradients(b, SHORT_TTL);
    else
        find_gradients(b, BATCH_TTL);
    move_agents(b);
}
