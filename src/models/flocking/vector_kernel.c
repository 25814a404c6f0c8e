/* The work of a step in vectors. Read plain.c first.
 *
 * Synchronous birds take a lane each and meet their neighbours one by one, so the width never
 * shows in a sum: a bird out of sight adds zero. A sequential bird has its neighbours in the lanes,
 * PARTIAL_SUMS at a time whatever the width. */
#include "flocking.h"

#include <mbot/simd.h>

#include <string.h>

enum { LANES = MBOT_LANES / 2 };

typedef int32_t lane_integers __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef double quad __attribute__((vector_size(PARTIAL_SUMS * sizeof(double))));
typedef int64_t quad_mask __attribute__((vector_size(sizeof(quad))));

MBOT_INLINE mbot_vd load(const double *from)
{
    mbot_vd loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

MBOT_INLINE quad load_quad(const double *from)
{
    quad loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

MBOT_INLINE void store(double *to, mbot_vd values) { memcpy(to, &values, sizeof values); }

/* These serve both widths of vector. KEEP gives `value` where the comparison holds, and else 0. */
#define KEEP(comparison, value)                                                                    \
    ((__typeof__(value))((comparison) & (__typeof__(comparison))(value)))
#define NEAREST_IMAGE(offset, side)                                                                \
    ((offset)-KEEP((offset) > (side) / 2, side) + KEEP((offset) < -(side) / 2, side))

MBOT_INLINE void store_bins(uint32_t *to, mbot_vd scaled, double last)
{
    scaled = mbot_min_reals(mbot_max_reals(scaled, mbot_all_reals(0)), mbot_all_reals(last));
    lane_integers bins = __builtin_convertvector(scaled, lane_integers);
    memcpy(to, &bins, sizeof bins);
}

static void locate(flock *f)
{
    const flock s = *f;
    const double rows = s.grid.rows, columns = s.grid.columns, side = s.rule.side;
    for (uint32_t bird = 0; bird < s.birds; bird += LANES) {
        store_bins(s.grid.row + bird, load(s.y + bird) * (rows / side), rows - 1);
        store_bins(s.grid.column + bird, load(s.x + bird) * (columns / side), columns - 1);
    }
}

/* ---- Sequential ---- */

MBOT_INLINE double total(quad sums) { return (sums[0] + sums[2]) + (sums[1] + sums[3]); }

MBOT_INLINE flock_view look_alone(const flock *f, uint32_t bird, bool folded)
{
    const flock_grid *grid = &f->grid;
    const quad zero = {0}, side = f->rule.side - zero;
    const quad_mask w_far = (quad_mask)(f->rule.w_far - zero);
    const quad_mask to_close = w_far ^ (quad_mask)(f->rule.w_close - zero);
    const uint32_t row = grid->row[bird], column = grid->column[bird];
    quad sum_x = zero, sum_y = zero;
    quad_mask count = {0};
#pragma GCC unroll 3
    for (int above = -!folded; above <= !folded; above++) {
        const flock_span span = span_near(grid, f->rule.side, row, above, column, column);
        const double x = f->x[bird], y = f->y[bird] + span.shift;
        quad_mask left = (int64_t)(span.end - span.first) - (quad_mask){0, 1, 2, 3};
        size_t slot = span.first;
        /* Even an empty span gets one round, which costs less than guessing wrong. */
        do {
            quad dx = load_quad(grid->x + slot) - x, dy = load_quad(grid->y + slot) - y;
            if (folded) dx = NEAREST_IMAGE(dx, side), dy = NEAREST_IMAGE(dy, side);
            quad squared = dx * dx + dy * dy;
            quad_mask seen = (quad_mask)(squared <= f->rule.vision_squared) & (left > 0);
            quad weight = (quad)(w_far ^ (to_close & (squared < SEPARATION * SEPARATION)));
            sum_x += KEEP(seen, weight * dx + load_quad(grid->pull_x + slot));
            sum_y += KEEP(seen, weight * dy + load_quad(grid->pull_y + slot));
            count -= seen;
            left -= PARTIAL_SUMS;
            slot += PARTIAL_SUMS;
        } while (slot < span.end);
    }
    return (flock_view){total(sum_x), total(sum_y),
                        (double)(count[0] + count[2] + count[1] + count[3])};
}

static void take_turns(flock *f)
{
    for (uint32_t turn = 0; turn < f->birds; turn++) {
        const uint32_t bird = f->order[turn];
        fly_bird(f, bird, f->grid.folded ? look_alone(f, bird, true) : look_alone(f, bird, false));
        publish_move(f, bird);
    }
}

/* ---- Synchronous ---- */

/* From the slots `first` to `last`, which fit in a vector. */
MBOT_INLINE void look_abreast(const flock *f, uint32_t row, uint32_t first, uint32_t last,
                              bool folded)
{
    const flock_grid *grid = &f->grid;
    const mbot_vd side = mbot_all_reals(f->rule.side), x = load(grid->x + first);
    const mbot_vd w_far = mbot_all_reals(f->rule.w_far), w_close = mbot_all_reals(f->rule.w_close);
    mbot_vd sum_x = {0}, sum_y = {0};
    mbot_vl count = {0};
#pragma GCC unroll 3
    for (int above = -!folded; above <= !folded; above++) {
        const flock_span span = span_near(grid, f->rule.side, row, above, grid->slot_column[first],
                                          grid->slot_column[last]);
        const mbot_vd y = load(grid->y + first) + span.shift;
        for (size_t slot = span.first; slot < span.end; slot++) {
            mbot_vd dx = grid->x[slot] - x, dy = grid->y[slot] - y;
            if (folded) dx = NEAREST_IMAGE(dx, side), dy = NEAREST_IMAGE(dy, side);
            mbot_vd squared = dx * dx + dy * dy;
            mbot_vl seen = (mbot_vl)(squared <= f->rule.vision_squared);
            mbot_vd weight =
                mbot_select_reals((mbot_vl)(squared < SEPARATION * SEPARATION), w_close, w_far);
            sum_x += mbot_keep(seen, weight * dx + grid->pull_x[slot]);
            sum_y += mbot_keep(seen, weight * dy + grid->pull_y[slot]);
            count -= seen;
        }
    }
    const size_t at = view_index(row, first);
    store(f->view_x + at, sum_x);
    store(f->view_y + at, sum_y);
    /* AVX2 cannot convert 64-bit integers, but 2^52 holds one in its low bits. */
    store(f->view_count + at, (mbot_vd)(count | (mbot_vl)mbot_all_reals(0x1p52)) - 0x1p52);
}

static void look(flock *f, uint32_t row, uint32_t first, uint32_t end)
{
    for (; first < end; first += LANES) {
        uint32_t last = (first + LANES < end ? first + LANES : end) - 1;
        if (f->grid.folded)
            look_abreast(f, row, first, last, true);
        else
            look_abreast(f, row, first, last, false);
    }
}

MBOT_INLINE void advance(double *position, mbot_vd velocity, mbot_vd side)
{
    mbot_vd x = load(position) + SPEED * velocity;
    x += KEEP(x < 0, side);
    store(position, x - KEEP(x >= side, side));
}

static void fly(flock *f, uint32_t first, uint32_t end)
{
    const flock s = *f;
    const mbot_vd side = mbot_all_reals(s.rule.side);
    if (s.rule.side < 2 * SPEED) {
        flock_path_plain.fly(f, first, end);
        return;
    }
    for (size_t bird = first; bird < end; bird += LANES) {
        mbot_vd view_x = {0}, view_y = {0}, count = {0};
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            size_t at = view_index(s.grid.row[bird + lane], s.grid.slot[bird + lane]);
            view_x[lane] = s.view_x[at];
            view_y[lane] = s.view_y[at];
            count[lane] = s.view_count[at];
        }
        mbot_vd others = mbot_max_reals(count - 1, mbot_all_reals(1));
        mbot_vd vx = load(s.vx + bird), vy = load(s.vy + bird);
        vx = others * vx + (view_x - s.rule.w_match * vx);
        vy = others * vy + (view_y - s.rule.w_match * vy);
        mbot_vd squared = vx * vx + vy * vy;
        mbot_vd scale = KEEP(squared >= DBL_MIN, 1 / mbot_sqrt(squared));
        store(s.vx + bird, vx * scale);
        store(s.vy + bird, vy * scale);
        advance(s.x + bird, vx * scale, side);
        advance(s.y + bird, vy * scale, side);
    }
}

const flock_path MBOT_KERNEL(flock_path) = {locate, take_turns, look, fly};
