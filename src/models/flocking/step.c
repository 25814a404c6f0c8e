/* A step: who acts when, and on which thread. */
#include "flocking.h"

enum { BIRDS_AT_A_TIME = 128 * WIDEST, TASKS_PER_THREAD = 8 };

static const flock_path *const paths[MBOT_ISA_COUNT] = {
    &flock_path_plain,
#ifdef __x86_64__
    &flock_path_avx2,
    &flock_path_avx512,
#endif
};

/* Fisher and Yates's shuffle, growing from the front. */
static void shuffle(flock *f)
{
    uint32_t *order = f->order;
    for (uint32_t first = 0; first < f->birds; first += 4) {
        mbot_bits bits = mbot_random(f->context->seed, DRAW_ORDER, first, (uint64_t)f->step, 0);
        for (uint32_t bird = first; bird < first + 4 && bird < f->birds; bird++) {
            uint32_t turn = (uint32_t)((uint64_t)bits.word[bird - first] * (bird + 1) >> 32);
            order[bird] = order[turn];
            order[turn] = bird;
        }
    }
}

/* One of `parts` parts of a row, each a whole number of vectors. */
static inline void look_from(flock *f, const flock_path *path, uint32_t row, uint32_t part,
                             uint32_t parts)
{
    const uint32_t *start = f->grid.start + (size_t)row * f->grid.width + f->grid.margin;
    const uint32_t end = start[f->grid.columns];
    const uint32_t share = ((end - start[0]) / (parts * WIDEST) + 1) * WIDEST;
    const uint32_t first = start[0] + part * share;
    path->look(f, row, first, first + share < end ? first + share : end);
}

static void fly_together_on_threads(flock *f, const flock_path *path, int threads)
{
    const uint32_t rows = f->grid.rows, parts = TASKS_PER_THREAD * (uint32_t)threads / rows + 1;
#pragma omp parallel num_threads(threads)
    {
        mbot_reset_floating_point();
#pragma omp for schedule(dynamic)
        for (uint32_t task = 0; task < rows * parts; task++)
            look_from(f, path, task / parts, task % parts, parts);
#pragma omp for schedule(static) nowait
        for (uint32_t first = 0; first < f->birds; first += BIRDS_AT_A_TIME)
            path->fly(f, first,
                      first + BIRDS_AT_A_TIME < f->birds ? first + BIRDS_AT_A_TIME : f->birds);
    }
}

void flock_step(flock *f)
{
    const flock_path *path = paths[f->context->isa];
    path->locate(f);
    flock_sort(f);
    if (f->p->update == SEQUENTIAL) {
        shuffle(f);
        path->take_turns(f);
    } else if (f->context->threads > 1) {
        fly_together_on_threads(f, path, f->context->threads);
    } else {
        for (uint32_t row = 0; row < f->grid.rows; row++) look_from(f, path, row, 0, 1);
        path->fly(f, 0, f->birds);
    }
    f->step++;
}
