#include "sweep/appetite.h"

#include "base/clock.h"

enum { DEEPEST = 1 << 16 };

appetite appetite_for(int ranks)
{
    if (ranks == 1) return (appetite){.horizon = INFINITY, .depth = DEEPEST};
    /* Growing with the ranks holds rank 0 to a few thousand requests a second. */
    return (appetite){.horizon = GREATER(0.02, ranks * 0.25e-3)};
}

size_t appetite_review(appetite *self, pool *runs, row_list *returned)
{
    pool_load load = pool_measure(runs);
    if (load.longest_wait > 8 * self->horizon) {
        self->depth = LESSER(self->depth, load.queued) / 8;
        pool_take_back(runs, load.queued, returned);
        load = pool_measure(runs);
    }
    size_t depth = LESSER(self->depth, load.queued + load.room);
    size_t wanted = load.queued > depth / 3 ? 0 : depth - load.queued;
    return LESSER(wanted + load.starving, load.room);
}

void appetite_feed(appetite *self, pool *runs, const cell *jobs, size_t count)
{
    if (!count) return;
    double now = mbot_now();
    if (now - self->last_fed < self->horizon && count >= self->depth / 2)
        self->depth = LESSER(2 * self->depth + 1, DEEPEST);
    self->last_fed = now;
    pool_add(runs, jobs, count);
}
