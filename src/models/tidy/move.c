/* Robots move in parallel. Each writes only to itself, its claim and the box that it pushes; what
 * concerns others is settled afterwards, in the order of their ids. */
#include "tidy.h"

bool tidy_share(tidy *t, robot_work *work)
{
    const int threads = t->context->threads;
    if (threads < 2) return work(t, 0, t->robot_count);
    const int64_t robots = t->robot_count;
    bool attention = false;
#pragma omp parallel num_threads(threads) reduction(|| : attention)
    {
        mbot_reset_floating_point();
#pragma omp for schedule(static) nowait
        for (int part = 0; part < threads; part++)
            if (work(t, (int32_t)(robots * part / threads),
                     (int32_t)(robots * (part + 1) / threads)))
                attention = true;
    }
    return attention;
}

/* One stride at most. Returns how far it went. */
static double walk(tidy *t, int32_t i, spot to, bool *there)
{
    const double dx = to.x - t->x[i], dy = to.y - t->y[i], way = length(dx, dy);
    *there = way <= t->stride;
    const double gone = *there ? way : t->stride;
    t->x[i] = *there ? to.x : t->x[i] + dx * (gone / way);
    t->y[i] = *there ? to.y : t->y[i] + dy * (gone / way);
    t->robots[i].distance += gone;
    return gone;
}

/* Waypoints lie by turns where boxes land and anywhere on the floor, so that knocked and abandoned
 * boxes are found too. */
static void wander(tidy *t, int32_t i)
{
    robot *r = &t->robots[i];
    if (!r->under_way)
        r->waypoint =
            tidy_random_spot(t, r->waypoints++ % 2 ? t->floor : t->drop_zone, DRAW_WAYPOINT, i);
    bool there;
    r->wandered += walk(t, i, r->waypoint, &there);
    r->under_way = !there;
}

/* Returns whether it stands behind a box that nobody pushes. */
static bool fetch(tidy *t, int32_t i, int32_t k)
{
    const double back = ARM / way_to_place(t, k);
    const spot behind = {t->box_x[k] - (t->place_x[k] - t->box_x[k]) * back,
                         t->box_y[k] - (t->place_y[k] - t->box_y[k]) * back};
    bool there;
    t->robots[i].approach += walk(t, i, behind, &there);
    return there && t->boxes[k].pusher == MBOT_NOBODY;
}

/* Returns whether the box is now in place. */
static bool push(tidy *t, int32_t i, int32_t k)
{
    const double way = way_to_place(t, k), gone = way < t->stride ? way : t->stride;
    const double dx = (t->place_x[k] - t->box_x[k]) * (gone / way);
    const double dy = (t->place_y[k] - t->box_y[k]) * (gone / way);
    t->box_x[k] += dx;
    t->box_y[k] += dy;
    t->x[i] += dx;
    t->y[i] += dy;
    t->robots[i].distance += gone;
    return way_to_place(t, k) <= IN_PLACE;
}

static bool work_on_box(tidy *t, int32_t i)
{
    robot *r = &t->robots[i];
    const int32_t k = t->target[i];
    if (t->p->locking == LOCKING_ON)
        mbot_claim_renew(&t->claims[k], i, (double)t->now, t->claim_steps);
    r->busy_steps++;
    r->arrived = t->task[i] == PUSHING ? push(t, i, k) : fetch(t, i, k);
    return r->arrived;
}

static bool move_walkers(tidy *t, int32_t first, int32_t end)
{
    bool arrived = false;
    for (int32_t i = first; i < end; i++) {
        if (t->task[i] == WANDERING) wander(t, i);
        if (t->task[i] == FETCHING) arrived |= work_on_box(t, i);
    }
    return arrived;
}

static bool move_pushers(tidy *t, int32_t first, int32_t end)
{
    bool arrived = false;
    for (int32_t i = first; i < end; i++)
        if (t->task[i] == PUSHING) arrived |= work_on_box(t, i);
    return arrived;
}

static void leave_box(tidy *t, int32_t i, const char *why, uint64_t cause)
{
    robot *r = &t->robots[i];
    r->last_event = tidy_log(t, why, i, t->target[i], cause);
    r->wasted += r->approach;
    r->approach = 0;
    r->waypoints = 0;
    r->under_way = false;
    t->boxes[t->target[i]].pursuers--;
    t->target[i] = NO_BOX;
    t->task[i] = WANDERING;
    t->wandering++;
    t->newly_idle = true;
}

static void deliver(tidy *t, int32_t i)
{
    const int32_t k = t->target[i];
    mbot_claim_release(&t->claims[k], i, (double)t->now);
    leave_box(t, i, "placed", t->robots[i].last_event);
    t->boxes[k].last_event = t->robots[i].last_event;
    t->boxes[k].pusher = MBOT_NOBODY;
    tidy_put_in_place(t, k);
}

static void settle_fetcher(tidy *t, int32_t i)
{
    robot *r = &t->robots[i];
    const int32_t k = t->target[i];
    if (t->status[k] == PLACED) {
        leave_box(t, i, "gave_up", t->boxes[k].last_event);
    } else if (r->arrived && t->boxes[k].pusher == MBOT_NOBODY) {
        t->boxes[k].pusher = i;
        t->task[i] = PUSHING;
        r->approach = 0;
        r->last_event = tidy_log(t, "push", i, k, r->last_event);
    }
}

void tidy_move(tidy *t)
{
    /* Pushers go second, as those who chase a box read where it is. */
    const bool reached = tidy_share(t, move_walkers), delivered = tidy_share(t, move_pushers);
    t->now++;
    for (int32_t i = 0; delivered && i < t->robot_count; i++)
        if (t->task[i] == PUSHING && t->robots[i].arrived) deliver(t, i);
    for (int32_t i = 0; (reached || delivered) && i < t->robot_count; i++)
        if (t->task[i] == FETCHING) settle_fetcher(t, i);
}
