/* Stations and chargers: choosing one, and taking turns at it. */
#include "warehouse.h"

facility *facility_choose(warehouse *w, int32_t agent, facility *among, int32_t count,
                          double use_time)
{
    const int32_t *metres = distances_to(&w->distances, traffic_cell(&w->traffic, agent));
    facility *best = among;
    double soonest = INFINITY;
    for (facility *each = among; each < among + count; each++) {
        double start = metres[each->cell] / w->p->speed + each->expected * use_time;
        if (start >= soonest) continue;
        soonest = start;
        best = each;
    }

    /* With nobody else on the way, it can drive straight in. */
    if (!best->expected++ && best->user == NONE) best->user = agent;
    return best;
}

bool facility_join(warehouse *w, int32_t agent)
{
    facility *place = w->agvs[agent].chosen;
    if (place->user == NONE) place->user = agent;
    if (place->user == agent) return true;
    w->agvs[agent].next_waiting = NONE;
    if (place->first_waiting == NONE)
        place->first_waiting = agent;
    else
        w->agvs[place->last_waiting].next_waiting = agent;
    place->last_waiting = agent;
    return false;
}

static void call_next(warehouse *w, facility *place)
{
    place->user = place->first_waiting;
    if (place->user == NONE) return;
    place->first_waiting = w->agvs[place->user].next_waiting;
    mbot_bdi_wake(w->minds, place->user);
}

void facility_give_up(warehouse *w, int32_t agent)
{
    agv *self = &w->agvs[agent];
    facility *place = self->chosen;
    if (!place) return;
    self->chosen = NULL;
    place->expected--;
    if (place->user != agent) return;
    if (w->traffic.reserved && traffic_cell(&w->traffic, agent) == place->cell)
        self->blocking = place;
    else
        call_next(w, place);
}

void facility_vacate(warehouse *w, int32_t agent)
{
    agv *self = &w->agvs[agent];
    if (self->blocking) call_next(w, self->blocking);
    self->blocking = NULL;
}
