/* A heap in which the four children of an entry fill one cache line. */
#include "kit/agenda.h"

#include <stdlib.h>

enum { WAYS = 4, CACHED = 2048 /* entries that stay near the core without help */ };

/* Fills the places past the end, so that every family is whole. */
static const agenda_entry NEVER = {.time = INT64_MAX};

static inline bool before(agenda_entry a, agenda_entry b)
{
    return a.time < b.time + (a.tag < b.tag);
}

bool agenda_reserve(agenda *queue, size_t capacity, mbot_arena *arena)
{
    agenda_entry *room = mbot_arena_take(arena, capacity + 2 * (size_t)WAYS, sizeof *room);
    if (!room) return false;
    agenda_entry *heap = room + WAYS - 1;
    for (size_t i = 0; i < queue->count; i++) heap[i] = queue->heap[i];
    for (size_t i = queue->count; i < capacity + WAYS; i++) heap[i] = NEVER;
    queue->heap = heap;
    return true;
}

static inline void rise(agenda_entry *heap, size_t hole, agenda_entry entry)
{
    while (hole > 0 && before(entry, heap[(hole - 1) / WAYS])) {
        heap[hole] = heap[(hole - 1) / WAYS];
        hole = (hole - 1) / WAYS;
    }
    heap[hole] = entry;
}

static int compare_entries(const void *a, const void *b)
{
    const agenda_entry *left = a, *right = b;
    return before(*right, *left) - before(*left, *right);
}

/* For when the turns run out. A sorted array is a heap. */
static void renumber(agenda *queue)
{
    qsort(queue->heap, queue->count, sizeof *queue->heap, compare_entries);
    for (size_t i = 0; i < queue->count; i++)
        queue->heap[i].tag = (uint64_t)i << 32 | (uint32_t)queue->heap[i].tag;
    queue->turn = (uint32_t)queue->count;
}

void agenda_add(agenda *queue, double time, uint32_t item)
{
    if (queue->turn == UINT32_MAX) renumber(queue);
    agenda_entry entry = {.tag = (uint64_t)queue->turn++ << 32 | item};
    memcpy(&entry.time, &time, sizeof time);
    rise(queue->heap, queue->count++, entry);
}

/* Without branches, which could not be predicted. */
static inline size_t earliest_of(const agenda_entry *family)
{
    size_t left = before(family[1], family[0]), right = 2 + (size_t)before(family[3], family[2]);
    return left + ((right - left) & -(size_t)before(family[right], family[left]));
}

void agenda_remove_first(agenda *queue)
{
    agenda_entry *heap = queue->heap;
    size_t count = --queue->count, hole = 0;
    agenda_entry last = heap[count];
    heap[count] = NEVER;
    if (count == 0) return;
    /* The last entry belongs near the bottom, so the hole sinks all the way before it is tried. */
    for (size_t child = 1; child < count; child = hole * WAYS + 1) {
        size_t grandchild = child * WAYS + 1;
        if (grandchild > CACHED && grandchild + (size_t)WAYS * WAYS < count)
            for (size_t i = 0; i < WAYS; i++) __builtin_prefetch(&heap[grandchild + i * WAYS]);
        child += earliest_of(&heap[child]);
        heap[hole] = heap[child];
        hole = child;
    }
    rise(heap, hole, last);
}

void agenda_filter(agenda *queue, bool (*keep)(void *owner, uint32_t item), void *owner)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->count; i++) {
        agenda_entry entry = queue->heap[i];
        queue->heap[i] = NEVER;
        if (keep(owner, (uint32_t)entry.tag)) rise(queue->heap, kept++, entry);
    }
    queue->count = kept;
}
