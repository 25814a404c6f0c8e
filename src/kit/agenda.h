/* The priority queue under the event kernel: items by time, then in the order of adding. */
#ifndef MBOT_KIT_AGENDA_H
#define MBOT_KIT_AGENDA_H

#include <mbot/arena.h>

#include <stdint.h>
#include <string.h>

/* Times are not negative, so their bits sort as they do, and an entry compares as one number. */
typedef struct {
    uint64_t tag; /* its turn among equal times, then its item: 32 bits each */
    uint64_t time;
} agenda_entry;

/* Starts zeroed. */
typedef struct {
    agenda_entry *heap;
    size_t count;
    uint32_t turn;
} agenda;

/* Makes room for that many entries in all. False if memory ran out. */
bool agenda_reserve(agenda *queue, size_t capacity, mbot_arena *arena);

void agenda_add(agenda *queue, double time, uint32_t item);
void agenda_remove_first(agenda *queue);

/* Asks once about each item, and removes those that are not to be kept. */
void agenda_filter(agenda *queue, bool (*keep)(void *owner, uint32_t item), void *owner);

static inline uint32_t agenda_first_item(const agenda *queue) { return (uint32_t)queue->heap->tag; }

static inline double agenda_first_time(const agenda *queue)
{
    double time;
    memcpy(&time, &queue->heap->time, sizeof time);
    return time;
}

#endif
