/* An AGV's body: how long its actions take, what it is busy with, and its battery. */
#include "warehouse.h"

#define SHORTEST_SHARE 0.1 /* of an action's predictable time */
#define READING_STEP 0.01

double with_noise(const warehouse *w, double time, double normal)
{
    double share = 1 + w->p->time_noise * normal;
    return time * (share > SHORTEST_SHARE ? share : SHORTEST_SHARE);
}

double agv_noisy(warehouse *w, int32_t agent, double time)
{
    uint64_t draw = w->agvs[agent].draws++;
    return with_noise(w, time, mbot_normal(w->context->seed, DRAW_ACTION, (uint32_t)agent, draw));
}

double agv_work(warehouse *w, double duration)
{
    double end = now_in(w) + duration;
    if (end > w->busy_until) w->busy_until = end;
    return duration;
}

static bool is_delivering(uint8_t task) { return task >= FETCHING && task <= RETURNING; }

void agv_set_task(warehouse *w, int32_t agent, uint8_t task)
{
    uint8_t old = w->task[agent];
    if (task == old) return;
    gauge_add(w, &w->delivering, is_delivering(task) - is_delivering(old));
    gauge_add(w, &w->picking, (task == PICKING) - (old == PICKING));
    w->task[agent] = task;
}

void agv_settle_battery(warehouse *w, int32_t agent)
{
    agv *self = &w->agvs[agent];
    double level = w->battery[agent] + self->battery_rate * (now_in(w) - self->battery_since);
    w->battery[agent] = level = level > 1 ? 1 : level < 0 ? 0 : level;
    self->battery_since = now_in(w);
    if (level < w->min_battery) w->min_battery = level;
}

void agv_set_charging(warehouse *w, int32_t agent, bool charging)
{
    agv_settle_battery(w, agent);
    w->agvs[agent].battery_rate = charging ? 1 / w->p->charge_time : -1 / w->p->standby_time;
}

void agv_read_battery(warehouse *w, int32_t agent)
{
    agv_settle_battery(w, agent);
    double believed = mbot_bdi_believes(w->minds, agent, BELIEF_BATTERY, 0);
    if (fabs(w->battery[agent] - believed) >= READING_STEP)
        mbot_bdi_perceive(w->minds, agent, (mbot_belief){BELIEF_BATTERY, 0, w->battery[agent]});
}
