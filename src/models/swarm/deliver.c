/* The second half of a step: frames travel, and each inbox keeps the last messages to arrive. */
#include "swarm.h"

#include <mbot/radio.h>

/* What one receiver has heard so far. */
typedef struct {
    uint32_t receiver;
    size_t offered, kept;
    uint64_t last[MAX_INBOX + 1]; /* moment << 32 | sender, latest first; earlier ones cannot fit */
} hearing;

static void keep_if_late(hearing *heard, size_t room, uint64_t arrival)
{
    size_t at = heard->kept;
    heard->kept += heard->kept < room;
    for (; at > 0 && heard->last[at - 1] < arrival; at--) heard->last[at] = heard->last[at - 1];
    heard->last[at] = arrival;
}

/* Draws for the links gathered so far, and empties the list. */
static void listen_to(swarm *s, mbot_radio_links *links, hearing *heard)
{
    const mbot_radio radio = {s->context->seed, (uint64_t)s->step, s->context->isa, DRAW_RADIO};
    uint64_t arrivals[MBOT_RADIO_LINKS];
    size_t count = 0;
    mbot_radio_listen(&radio, heard->receiver, links);
    for (size_t i = 0; i < links->count; i++) {
        arrivals[count] = (uint64_t)links->moment[i] << 32 | links->sender[i];
        count += links->moment[i] < MBOT_RADIO_LOST;
    }
    links->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t sender = (uint32_t)arrivals[i];
        heard->offered += s->frame_size[sender];
        keep_if_late(heard, (size_t)s->p->inbox, arrivals[i]);
        if (s->context->log) swarm_log(s, "heard", heard->receiver, sender, NULL);
    }
}

static void hear(swarm *s, size_t place, mbot_radio_links *links, hearing *heard)
{
    const mbot_grid_points points = s->points;
    const double x = points.x[place], y = points.y[place], scale = s->inverse_range_squared;
    mbot_span spans[MBOT_GRID_SPANS];
    size_t span_count = mbot_grid_near(s->grid, x, y, spans), count = 0;
    for (const mbot_span *near = spans; near < spans + span_count; near++) {
        for (size_t at = near->first, end = near->end; at < end; at++) {
            double dx = x - points.x[at], dy = y - points.y[at];
            float span = mbot_radio_span((dx * dx + dy * dy) * scale);
            links->sender[count] = points.id[at];
            links->span[count] = span;
            count += (span <= MBOT_RADIO_REACH) & (s->frame_size_in_grid[at] > 0) & (at != place);
            if (count < MBOT_RADIO_LINKS) continue;
            links->count = count, count = 0;
            listen_to(s, links, heard);
        }
    }
    links->count = count;
    if (count) listen_to(s, links, heard);
}

/* From the back, since the last to arrive are the ones that stay. */
static size_t fill_inbox(swarm *s, const hearing *heard)
{
    size_t room = (size_t)s->p->inbox, size = heard->offered < room ? heard->offered : room;
    swarm_message *inbox = s->inboxes + heard->receiver * room;
    for (size_t k = 0, left = size; k < heard->kept && left > 0; k++) {
        uint32_t sender = (uint32_t)heard->last[k];
        const swarm_message *frame = s->frames + sender * (room + 1);
        for (size_t m = s->frame_size[sender]; m > 0 && left > 0;) inbox[--left] = frame[--m];
    }
    s->team[heard->receiver].inbox_size = (uint16_t)size;
    return size;
}

/* Receivers go in the grid's order, so that one's senders are still in the cache for the next. */
static void receive(swarm *s, swarm_worker *worker, size_t first, size_t end)
{
    mbot_radio_links links = {0};
    hearing heard;
    for (size_t place = first; place < end; place++) {
        heard.receiver = s->points.id[place];
        heard.offered = heard.kept = 0;
        hear(s, place, &links, &heard);
        worker->tally.evicted += heard.offered - fill_inbox(s, &heard);
    }
}

void swarm_deliver(swarm *s)
{
    s->points = mbot_grid_fill(s->grid, s->x, s->y, 2 * s->p->comm_range);
    for (size_t at = 0; at < s->agents; at++)
        s->frame_size_in_grid[at] = s->frame_size[s->points.id[at]];
    swarm_share(s, receive);
}
