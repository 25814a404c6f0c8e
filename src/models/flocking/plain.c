/* The work of a step in plain C: the reference that the kernels must match bit for bit. */
#include "flocking.h"

static uint32_t bin_of(double scaled, double last)
{
    scaled = scaled > 0 ? scaled : 0;
    return (uint32_t)(scaled < last ? scaled : last);
}

static void locate(flock *f)
{
    const flock_grid *grid = &f->grid;
    const double rows = grid->rows, columns = grid->columns, side = f->rule.side;
    for (uint32_t bird = 0; bird < f->birds; bird++) {
        grid->row[bird] = bin_of(f->y[bird] * (rows / side), rows - 1);
        grid->column[bird] = bin_of(f->x[bird] * (columns / side), columns - 1);
    }
}

static double nearest_image(double offset, double side)
{
    if (offset > side / 2) return offset - side;
    return offset < -side / 2 ? offset + side : offset;
}

static inline void notice(const flock *f, uint32_t slot, double x, double y, flock_view *view)
{
    const flock_grid *grid = &f->grid;
    double dx = grid->x[slot] - x, dy = grid->y[slot] - y;
    if (grid->folded) {
        dx = nearest_image(dx, f->rule.side);
        dy = nearest_image(dy, f->rule.side);
    }
    double squared = dx * dx + dy * dy;
    if (!(squared <= f->rule.vision_squared)) return;
    double weight = squared < SEPARATION * SEPARATION ? f->rule.w_close : f->rule.w_far;
    view->x += weight * dx + grid->pull_x[slot];
    view->y += weight * dy + grid->pull_y[slot];
    view->count++;
}

/* Deals the slots of each span out among `count` sums in turn. */
static inline void look_around(const flock *f, uint32_t row, uint32_t slot, flock_view *sums,
                               uint32_t count)
{
    const flock_grid *grid = &f->grid;
    const uint32_t column = grid->slot_column[slot];
    const int rows_aside = !grid->folded;
    for (int above = -rows_aside; above <= rows_aside; above++) {
        flock_span span = span_near(grid, f->rule.side, row, above, column, column);
        for (uint32_t other = span.first; other < span.end; other++)
            notice(f, other, grid->x[slot], grid->y[slot] + span.shift,
                   &sums[(other - span.first) % count]);
    }
}

static flock_view both(flock_view a, flock_view b)
{
    return (flock_view){a.x + b.x, a.y + b.y, a.count + b.count};
}

static void take_turns(flock *f)
{
    for (uint32_t turn = 0; turn < f->birds; turn++) {
        const uint32_t bird = f->order[turn];
        flock_view sums[PARTIAL_SUMS] = {0};
        look_around(f, f->grid.row[bird], f->grid.slot[bird], sums, PARTIAL_SUMS);
        fly_bird(f, bird, both(both(sums[0], sums[2]), both(sums[1], sums[3])));
        publish_move(f, bird);
    }
}

static void look(flock *f, uint32_t row, uint32_t first, uint32_t end)
{
    for (uint32_t slot = first; slot < end; slot++) {
        flock_view view = {0};
        look_around(f, row, slot, &view, 1);
        size_t at = view_index(row, slot);
        f->view_x[at] = view.x;
        f->view_y[at] = view.y;
        f->view_count[at] = view.count;
    }
}

static void fly(flock *f, uint32_t first, uint32_t end)
{
    for (uint32_t bird = first; bird < end; bird++) {
        size_t at = view_index(f->grid.row[bird], f->grid.slot[bird]);
        fly_bird(f, bird, (flock_view){f->view_x[at], f->view_y[at], f->view_count[at]});
    }
}

const flock_path flock_path_plain = {locate, take_turns, look, fly};
