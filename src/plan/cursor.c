/* Points in order: row by row and, within a row, the grid with its last axis turning fastest. */
#include "plan/experiment.h"

#include "run/point_hash.h"

#include <string.h>

struct plan_cursor {
    const plan *plan;
    uint64_t given, row;
    uint64_t position[MBOT_MAX_PARAMETERS]; /* along each axis of the grid */
    mbot_value values[MBOT_MAX_PARAMETERS];
    point_hasher hasher;
};

void plan_fill_point(const plan *self, uint64_t number, mbot_value *values)
{
    memcpy(values, self->fixed, parameter_count(self) * sizeof *values);
    for (size_t i = self->grid.count; i-- > 0;) {
        const axis *along = &self->grid.at[i];
        values[along->parameter] = axis_value(along, number % along->count);
        number /= along->count;
    }
    if (self->method->fill) self->method->fill(self, number, values);
}

void plan_draw_point(const plan *self, uint64_t draw, mbot_value *values)
{
    plan_fill_point(self, share_of(plan_random(0, 0, draw), self->facts.points), values);
}

plan_cursor *plan_cursor_new(const plan *self)
{
    plan_cursor *cursor = mbot_allocate(1, sizeof *cursor);
    cursor->plan = self;
    plan_fill_point(self, 0, cursor->values);
    return cursor;
}

static void advance(plan_cursor *cursor)
{
    const plan *self = cursor->plan;
    for (size_t i = self->grid.count; i-- > 0;) {
        const axis *along = &self->grid.at[i];
        if (++cursor->position[i] == along->count) cursor->position[i] = 0;
        cursor->values[along->parameter] = axis_value(along, cursor->position[i]);
        if (cursor->position[i] != 0) return;
    }
    self->method->fill(self, ++cursor->row, cursor->values);
}

bool plan_cursor_next(plan_cursor *cursor, plan_point *point)
{
    const plan *self = cursor->plan;
    if (cursor->given == self->facts.points) return false;
    if (cursor->given++ > 0) advance(cursor);
    uint64_t hash = point_hasher_hash(&cursor->hasher, self->facts.simulator, cursor->values);
    *point = (plan_point){cursor->values, hash, self->seeds.at, self->seeds.count};
    if (self->method->seeds) self->method->seeds(self, cursor->row, point);
    return true;
}

void plan_cursor_free(plan_cursor *cursor) { free(cursor); }
