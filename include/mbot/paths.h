/* Shortest paths. No way leads from a source that is not a vertex. */
#ifndef MBOT_PATHS_H
#define MBOT_PATHS_H

#include <mbot/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The links out of vertex v are those from first[v] to just before first[v + 1]. */
typedef struct {
    int32_t vertices;
    const int32_t *first, *to;
    const double *length; /* of each link, not negative */
} mbot_graph;

/* Cell (x, y) is vertex y * width + x, and links join the open ones: 1 long side by side and, with
 * `diagonals`, sqrt(2) long across a corner whose four cells are all open. False if memory ran out.
 */
bool mbot_graph_of_grid(mbot_graph *graph, int32_t width, int32_t height, const uint8_t *open,
                        bool diagonals, mbot_arena *arena);

/* Working memory for searching one graph, which must outlive it. One thread at a time. */
typedef struct mbot_paths mbot_paths;

/* NULL if memory ran out. */
mbot_paths *mbot_paths_new(const mbot_graph *graph, mbot_arena *arena);

/* The fewest links from the nearest source to each vertex; -1 where there is no way. */
void mbot_paths_hops(mbot_paths *paths, const int32_t *sources, size_t count, int32_t *hops);

/* The length of the shortest path from the source to each vertex; infinite where there is none.
 * `previous`, unless NULL, gets the vertex before each on its path, or -1. */
void mbot_paths_lengths(mbot_paths *paths, int32_t source, double *lengths, int32_t *previous);

#ifdef __cplusplus
}
#endif

#endif
