/* The next hub is the vertex on most of the shortest paths that no hub is on yet. They are counted
 * in a sample of trees, which is drawn again when the hubs have cut most of it away. */
#include "hubs.h"

#include <stdlib.h>

enum { NODES_PER_VERTEX = 4, REDRAW_AT_ONE_IN = 4 };

/* Goes with a node of the sample. */
typedef struct {
    int32_t paths; /* from the root that pass it or end at it; 0 once it is cut away */
    int32_t child, sibling;
    int32_t namesake; /* the next node of the same vertex */
} tally;

typedef struct {
    hub_labels *labels;
    int32_t *roots, next_root; /* all vertices, shuffled */
    bool *is_hub;
    int32_t *first_node; /* per vertex */
    vertex_heap best;    /* by minus the merit when last counted, which can only have fallen */
    forest sample;
    tally *tallies;
    int32_t uncut;
} election;

static bool draw_sample(election *vote)
{
    int32_t vertices = vote->labels->graph.vertices;
    int64_t enough = (int64_t)NODES_PER_VERTEX * vertices;
    vote->sample.count = 0;
    for (int32_t tried = 0; tried < vertices && vote->sample.count < enough; tried++) {
        int32_t root = vote->roots[vote->next_root];
        vote->next_root = (vote->next_root + 1) % vertices;
        if (!vote->is_hub[root] && !mbot_hubs_try(vote->labels, root, &vote->sample)) return false;
    }
    return true;
}

static bool count_paths(election *vote)
{
    int32_t count = vote->uncut = vote->sample.count;
    free(vote->tallies);
    tally *tallies = vote->tallies = calloc((size_t)count + 1, sizeof *tallies);
    if (!tallies) return false;
    for (int32_t i = 0; i < vote->labels->graph.vertices; i++) vote->first_node[i] = -1;
    for (int32_t i = 0; i < count; i++) tallies[i] = (tally){1, -1, -1, -1};
    for (int32_t i = count - 1; i >= 0; i--) {
        tree_node node = vote->sample.nodes[i];
        tallies[i].namesake = vote->first_node[node.vertex];
        vote->first_node[node.vertex] = i;
        if (node.parent < 0) continue;
        tallies[node.parent].paths += tallies[i].paths;
        tallies[i].sibling = tallies[node.parent].child;
        tallies[node.parent].child = i;
    }
    return true;
}

/* The tree that gives most counts for little: any vertex looks central near a root. */
static double merit(const election *vote, int32_t vertex)
{
    int32_t sum = 0, most = 0;
    for (int32_t i = vote->first_node[vertex]; i >= 0; i = vote->tallies[i].namesake) {
        sum += vote->tallies[i].paths;
        if (vote->tallies[i].paths > most) most = vote->tallies[i].paths;
    }
    return sum - most * (15.0 / 16);
}

static void cut_branch(election *vote, int32_t top)
{
    tally *tallies = vote->tallies;
    const tree_node *nodes = vote->sample.nodes;
    int32_t paths = tallies[top].paths;
    if (paths == 0) return;
    vote->uncut -= paths;
    for (int32_t i = nodes[top].parent; i >= 0; i = nodes[i].parent) tallies[i].paths -= paths;
    for (int32_t i = top; i != nodes[top].parent;) {
        int32_t child = tallies[i].child;
        tallies[i].paths = 0;
        if (child >= 0) tallies[i].child = tallies[child].sibling;
        i = child >= 0 ? child : nodes[i].parent;
    }
}

static bool elect_from_sample(election *vote)
{
    vertex_heap *best = &vote->best;
    best->count = 0;
    for (int32_t vertex = 0; vertex < vote->labels->graph.vertices; vertex++)
        if (!vote->is_hub[vertex]) heap_offer(best, vertex, -merit(vote, vertex), false);
    while (best->count > 0 && vote->uncut >= vote->sample.count / REDRAW_AT_ONE_IN) {
        int32_t vertex = heap_take(best).vertex;
        double key = -merit(vote, vertex);
        if (best->count > 0 && key > best->items[0].key) {
            heap_offer(best, vertex, key, false);
            continue;
        }
        if (!mbot_hubs_add(vote->labels, vertex)) return false;
        vote->is_hub[vertex] = true;
        for (int32_t i = vote->first_node[vertex]; i >= 0; i = vote->tallies[i].namesake)
            cut_branch(vote, i);
    }
    return true;
}

bool mbot_hubs_add_all(hub_labels *labels, mbot_arena *scratch)
{
    int32_t vertices = labels->graph.vertices;
    election vote = {
        .labels = labels,
        .roots = mbot_arena_take(scratch, (size_t)vertices, sizeof(int32_t)),
        .is_hub = mbot_arena_take(scratch, (size_t)vertices, sizeof(bool)),
        .first_node = mbot_arena_take(scratch, (size_t)vertices, sizeof(int32_t)),
    };
    if (!heap_init(&vote.best, vertices, scratch) || mbot_arena_failed(scratch)) return false;
    for (int32_t i = 0; i < vertices; i++) {
        int32_t other = (int32_t)(mbot_uniform(0, 0, (uint32_t)i, 0) * (i + 1));
        vote.roots[i] = vote.roots[other];
        vote.roots[other] = i;
    }
    bool ok = true;
    while (ok && labels->hubs < vertices)
        ok = draw_sample(&vote) && count_paths(&vote) && elect_from_sample(&vote);
    free(vote.sample.nodes);
    free(vote.tallies);
    return ok;
}
