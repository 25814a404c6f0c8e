/* An agent's turn: learn, decide by its role, speak. */
#include "mind.h"

enum { STALE_STEPS = 40, ROAMING_STEPS = 20, SEARCH_SHARES = 3 };

#define TAKE(array, count) ((array) = mbot_arena_take(arena, (size_t)(count), sizeof *(array)))

void mind_create(mind *self, int32_t id, const briefing *brief, mbot_arena *arena)
{
    const int32_t *first = brief->everyone.first;
    role own = role_of(&brief->everyone, id);
    *self = (mind){.id = id,
                   .role = own,
                   .target = NONE,

                   .shunned = NONE,
                   .errand = {INTO, NONE},
                   .announced = NONE};
    TAKE(self->areas, brief->town->areas);
    TAKE(self->claims, first[own + 1] - first[own]);
    TAKE(self->claim_of, first[own + 1] - first[own]);
    if (own == BRIGADE) TAKE(self->fires, brief->town->buildings);
    if (own == AMBULANCE) TAKE(self->people, first[ROLES]);
    if (own == POLICE) TAKE(self->requests, first[CIVILIAN]);
}

void workspace_create(workspace *work, const briefing *brief, mbot_arena *arena)
{
    int32_t areas = brief->town->areas, targets = areas + brief->everyone.first[ROLES];
    work->search = mbot_search_new(&brief->town->graph, arena);
    work->probe = mbot_search_new(&brief->town->graph, arena);
    TAKE(work->path, areas);
    TAKE(work->takers, targets);
    TAKE(work->weight, areas);
    TAKE(work->candidates, targets);
}

/* Each agent minds a share of the areas, so that those who start together part. */
static bool needs_a_look(const turn *t, int32_t area)
{
    int32_t seen = t->self->areas[area].step;
    bool is_mine = (area + t->self->id) % SEARCH_SHARES == 0;
    if (is_building(t->town, area)) return !seen && (is_mine || t->self->role == AMBULANCE);
    return is_mine && (!seen || t->step - seen > STALE_STEPS);
}

static errand roaming_errand(const turn *t)
{
    double draw = mbot_uniform(t->brief->seed, DRAW_ROAMING, (uint32_t)t->self->id,
                               (uint64_t)(t->step / ROAMING_STEPS));
    return (errand){BESIDE, (int32_t)(draw * t->town->areas)};
}

void mind_explore(turn *t)
{
    mind *self = t->self;
    self->target = NONE;
    self->task = SEARCH;
    errand far = roaming_errand(t);
    bool roaming = self->errand.area == far.area && self->route_done < self->route_length;
    if ((!roaming && planner_nearest(t, needs_a_look) != NONE) ||
        planner_route(t, far, FOR_NOTHING_YET))
        planner_follow(t);
    else
        planner_wait_for_way(t, far, FOR_NOTHING_YET);
    if (t->out->type == REST && self->task == SEARCH) self->task = IDLE;
}

void mind_think(mind *self, const briefing *brief, const percept *now, workspace *work, action *out,
                message *said)
{
    static void (*const decide[])(turn *) = {
        [BRIGADE] = brigade_decide, [AMBULANCE] = ambulance_decide, [POLICE] = police_decide};
    turn t = {brief, brief->p, brief->town, self, now, work, out, now->step, now->self.area};
    knowledge_update(&t);
    teamwork_forget_lapsed(&t);
    if (now->self.buriedness) {
        self->task = DOWN;
        self->target = NONE;
    } else {
        decide[self->role](&t);
    }
    teamwork_speak(&t, said);
}
