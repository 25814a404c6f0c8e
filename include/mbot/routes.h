/* Routes on a graph of roads: a table of all shortest paths, and a search round what is in the way.
 * No way leads from or to a number that is not a vertex. */
#ifndef MBOT_ROUTES_H
#define MBOT_ROUTES_H

#include <mbot/paths.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The table. Threads may share it ---- */

/* It keeps, for each vertex, the distances to a few hubs, so on a street map its size grows little
 * faster than the graph. */
typedef struct mbot_routes mbot_routes;

/* Every link must have a twin of the same length in the other direction. NULL if memory ran out. */
const mbot_routes *mbot_routes_new(const mbot_graph *graph, mbot_arena *arena);

/* To within rounding; infinite if there is no way. */
double mbot_routes_length(const mbot_routes *routes, int32_t from, int32_t to);

/* Writes the vertices of a shortest path, without `from` and with `to`, and returns how many; -1 if
 * there is no way. `path` needs room for as many as the graph has, and all of it may be used. */
int32_t mbot_routes_path(const mbot_routes *routes, int32_t from, int32_t to, int32_t *path);

/* ---- The search (A*). Its cost is that of the vertices it visits ---- */

/* Working memory for one graph, which must outlive it. One thread at a time. */
typedef struct mbot_search mbot_search;

/* NULL if memory ran out. */
mbot_search *mbot_search_new(const mbot_graph *graph, mbot_arena *arena);

/* Embed it first in a struct of your own. A search asks each of these about a vertex at most once,
 * and asks for no toll where it starts. */
typedef struct mbot_quest mbot_quest;
struct mbot_quest {
    bool (*is_goal)(mbot_quest *quest, int32_t vertex);
    /* Added to the length on entering the vertex; not negative; infinite closes it. NULL for 0. */
    double (*toll)(mbot_quest *quest, int32_t vertex);
    /* What is left from there to a goal, or less. NULL for 0. A vertex is visited once, so for the
     * cheapest path this must fall along no link by more than the link's length. */
    double (*estimate)(mbot_quest *quest, int32_t vertex);
    int64_t most_visits; /* 0 for no limit */
    uint64_t reserved[2];
};

enum { MBOT_NO_WAY = -1, MBOT_GAVE_UP = -2 };

/* The cheapest path to a goal, as mbot_routes_path writes it: 0 vertices if `from` is one. */
int32_t mbot_search_path(mbot_search *search, int32_t from, mbot_quest *quest, int32_t *path);

/* Whether the last search came to the vertex. After MBOT_NO_WAY, whether it can be reached. */
bool mbot_search_reached(const mbot_search *search, int32_t vertex);

#ifdef __cplusplus
}
#endif

#endif
