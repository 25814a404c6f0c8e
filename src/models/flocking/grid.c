/* Sorting the birds into a periodic grid. */
#include "flocking.h"

#include <string.h>

static void choose_shape(flock_grid *grid, const flock_parameters *p)
{
    /* The excess keeps rounding from hiding a neighbour at the very limit of vision. */
    double reach = (p->vision + (p->update == SEQUENTIAL ? SPEED : 0)) * (1 + 1e-9);
    double birds = (double)p->agents;
    /* Cells larger than the reach keep a sparse world from being mostly empty cells. */
    double across = fmin(p->side / reach, 3 + sqrt(birds));
    if (across < 3) {
        *grid = (flock_grid){.folded = true, .rows = 1, .columns = 1, .width = 1};
        return;
    }
    /* Narrow columns trim the spans, which pays where they are crowded. */
    grid->margin = (uint32_t)fmin(1 + birds / (across * across), 4);
    grid->rows = (uint32_t)across;
    grid->columns = (uint32_t)(across * grid->margin);
    grid->width = grid->columns + 2 * grid->margin;
}

void flock_grid_create(flock_grid *grid, const flock_parameters *p, mbot_arena *arena)
{
    choose_shape(grid, p);
    const size_t birds = (size_t)p->agents, slots = 2 * birds + WIDEST + 1;
    grid->spare_slot = (uint32_t)slots - 1;
    grid->start = mbot_arena_take(arena, (size_t)grid->rows * grid->width + 1, sizeof(uint32_t));
    grid->slot_column = mbot_arena_take(arena, slots, sizeof(uint32_t));
    double **by_slot[] = {&grid->x, &grid->y, &grid->pull_x, &grid->pull_y, NULL};
    for (size_t i = 0; by_slot[i]; i++) *by_slot[i] = mbot_arena_take(arena, slots, sizeof(double));
    uint32_t **by_bird[] = {&grid->row,   &grid->column,    &grid->slot,
                            &grid->ghost, &grid->near_edge, NULL};
    for (size_t i = 0; by_bird[i]; i++)
        *by_bird[i] = mbot_arena_take(arena, birds, sizeof(uint32_t));
}

static uint32_t cell_of(const flock_grid *grid, uint32_t bird)
{
    return grid->row[bird] * grid->width + grid->margin + grid->column[bird];
}

/* 1 if the ghost lies a side to the right of the bird, or -1 if to the left. */
static int32_t ghost_direction(const flock_grid *grid, uint32_t bird)
{
    return 2 * (grid->column[bird] < grid->margin) - 1;
}

static uint32_t ghost_cell_of(const flock_grid *grid, uint32_t bird)
{
    return cell_of(grid, bird) + (uint32_t)ghost_direction(grid, bird) * grid->columns;
}

/* Leaves each bird's and ghost's rank within its cell in place of its slot. Returns how many birds
 * are near an edge. */
static uint32_t count_cells(const flock_grid *grid, uint32_t birds)
{
    const size_t cells = (size_t)grid->rows * grid->width;
    uint32_t *count = grid->start + 1, ghosts = 0;
    memset(count, 0, cells * sizeof *count);
    for (uint32_t bird = 0; bird < birds; bird++) {
        const uint32_t column = grid->column[bird], cell = cell_of(grid, bird);
        grid->near_edge[ghosts] = bird;
        ghosts += column - grid->margin >= grid->columns - 2 * grid->margin;
        grid->slot[bird] = count[cell]++;
        grid->ghost[bird] = grid->spare_slot;
    }
    for (uint32_t i = 0; i < ghosts; i++)
        grid->ghost[grid->near_edge[i]] = count[ghost_cell_of(grid, grid->near_edge[i])]++;
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t cell = 0; cell < cells; cell++) count[cell] = total += count[cell];
    return ghosts;
}

void flock_sort(flock *f)
{
    /* Copies, which the stores below cannot be suspected of changing. */
    const flock_grid grid = f->grid;
    const flock_rule rule = f->rule;
    const uint32_t birds = f->birds, ghosts = count_cells(&grid, birds);
    for (uint32_t bird = 0; bird < birds; bird++)
        grid.slot[bird] += grid.start[cell_of(&grid, bird)];
    for (uint32_t bird = 0; bird < birds; bird++) {
        const uint32_t slot = grid.slot[bird], column = grid.column[bird];
        const double x = f->x[bird], y = f->y[bird], vx = f->vx[bird], vy = f->vy[bird];
        grid.slot_column[slot] = column;
        grid.x[slot] = x;
        grid.y[slot] = y;
        grid.pull_x[slot] = rule.w_match * vx;
        grid.pull_y[slot] = rule.w_match * vy;
    }
    for (uint32_t i = 0; i < ghosts; i++) {
        const uint32_t bird = grid.near_edge[i], own = grid.slot[bird];
        const uint32_t slot = grid.ghost[bird] += grid.start[ghost_cell_of(&grid, bird)];
        grid.x[slot] = grid.x[own] + ghost_direction(&grid, bird) * rule.side;
        grid.y[slot] = grid.y[own];
        grid.pull_x[slot] = grid.pull_x[own];
        grid.pull_y[slot] = grid.pull_y[own];
    }
}
