#include "plan/experiment.h"

#include <inttypes.h>

static int compare_ranges(const void *a, const void *b)
{
    uint64_t x = ((const seed_range *)a)->first, y = ((const seed_range *)b)->first;
    return (x > y) - (x < y);
}

size_t seeds_join(seed_range *ranges, size_t count)
{
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        seed_range *last = kept ? &ranges[kept - 1] : NULL;
        if (last && (ranges[i].first <= last->last || ranges[i].first - 1 == last->last))
            last->last = GREATER(last->last, ranges[i].last);
        else
            ranges[kept++] = ranges[i];
    }
    return kept;
}

uint64_t seeds_count(const seed_range *ranges, size_t count)
{
    unsigned_wide total = count;
    for (size_t i = 0; i < count; i++) total += ranges[i].last - ranges[i].first;
    return (uint64_t)LESSER(total, UINT64_MAX);
}

static bool read_replicates(plan *self, const node *given, mbot_error *error)
{
    uint64_t count;
    if (!node_unsigned(given, given->key, 1, MAX_RUNS, &count, error)) return false;
    LIST_PUSH(&self->seeds, (seed_range){1, count});
    return true;
}

static bool read_seed_range(plan *self, const node *map, mbot_error *error)
{
    static const char *const keys[] = {"min", "max", NULL};
    if (!node_expect_keys(map, "seeds", keys, error)) return false;
    const node *min = node_find(map, "min"), *max = node_find(map, "max");
    if (!min || !max) return node_refuse(map, "seeds", error, "a range needs min and max");
    seed_range range;
    if (!node_unsigned(min, "seeds: min", 0, UINT64_MAX, &range.first, error) ||
        !node_unsigned(max, "seeds: max", range.first, UINT64_MAX, &range.last, error))
        return false;
    LIST_PUSH(&self->seeds, range);
    return true;
}

static bool read_seed_list(plan *self, const node *given, mbot_error *error)
{
    if (given->kind == NODE_MAP) return read_seed_range(self, given, error);
    if (given->kind == NODE_TEXT) {
        uint64_t number;
        if (!node_unsigned(given, given->key, 0, UINT64_MAX, &number, error)) return false;
        return node_refuse(given, given->key, error,
                           "a bare number is ambiguous; write 'replicates: %" PRIu64
                           "' for that many seeds, or 'seeds: [%" PRIu64 "]' for that one",
                           number, number);
    }
    size_t count;
    const node *texts = node_texts(given, given->key, &count, error);
    if (!texts) return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t seed;
        if (!node_unsigned(&texts[i], given->key, 0, UINT64_MAX, &seed, error)) return false;
        LIST_PUSH(&self->seeds, (seed_range){seed, seed});
    }
    self->seeds.count = seeds_join(self->seeds.at, self->seeds.count);
    return true;
}

static bool read_options(plan *self, mbot_error *error)
{
    const plan_request *request = self->request;
    if (request->replicates && request->seeds)
        return mbot_refuse(error, "give --replicates or --seed, not both");
    node *option = document_keep(&self->nodes, mbot_allocate(1, sizeof *option));
    self->seeds_given = option;
    if (request->replicates) {
        *option = (node){NODE_TEXT, "--replicates", .text = request->replicates};
        return read_replicates(self, option, error);
    }
    *option = document_split(&self->nodes, mbot_copy_text("--seed"), request->seeds);
    return read_seed_list(self, option, error);
}

bool plan_read_seeds(plan *self, mbot_error *error)
{
    if (self->request->replicates || self->request->seeds) return read_options(self, error);
    const node *replicates = node_find(&self->root, "replicates");
    const node *seeds = node_find(&self->root, "seeds");
    if (replicates && seeds)
        return node_refuse(seeds, "seeds", error, "give seeds or replicates (line %zu), not both",
                           replicates->line);
    self->seeds_given = seeds ? seeds : replicates;
    if (seeds) return read_seed_list(self, seeds, error);
    if (replicates) return read_replicates(self, replicates, error);
    LIST_PUSH(&self->seeds, (seed_range){1, 1});
    return true;
}
