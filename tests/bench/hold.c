/* The classic hold model on the event kernel: each event posts one successor, so that the number
 * pending never changes. Prints one JSON line, as baselines/simpy_mmc.py does.
 *
 *     bench_hold PENDING EVENTS [exponential|ties|cancels]
 *
 * Delays are Exp(1). With `ties` they are 1 or 2, so nearly all times are equal; with `cancels`,
 * each event also withdraws a time-out and sets a new one. */
#include <mbot/events.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef enum { EXPONENTIAL, TIES, CANCELS, LOADS } load;
static const char *const LOAD_NAMES[] = {"exponential", "ties", "cancels"};
static const double TIME_OUT = 100;

static double delay_of(load kind, uint64_t draw)
{
    double u = mbot_uniform(1, 0, 0, draw);
    return kind == TIES ? 1 + (u < 0.5) : -mbot_log(1 - u);
}

/* `time_outs` has a ticket for each holder. */
static void hold(mbot_events *events, load kind, int32_t pending, int64_t count,
                 mbot_ticket *time_outs)
{
    for (int32_t i = 0; i < pending; i++)
        mbot_events_post(events, delay_of(kind, (uint64_t)i), (mbot_happening){.agent = i});
    mbot_happening due;
    for (int64_t i = 0; i < count && mbot_events_take(events, &due); i++) {
        mbot_events_post(events, delay_of(kind, (uint64_t)(pending + i)), due);
        if (kind != CANCELS) continue;
        mbot_events_cancel(events, time_outs[due.agent]);
        time_outs[due.agent] = mbot_events_post(events, TIME_OUT, due);
    }
}

int main(int argc, char **argv)
{
    load kind = EXPONENTIAL;
    while (argc > 3 && kind < LOADS && strcmp(argv[3], LOAD_NAMES[kind]) != 0) kind++;
    int64_t pending = argc > 2 ? strtoll(argv[1], NULL, 10) : 0;
    int64_t count = argc > 2 ? strtoll(argv[2], NULL, 10) : 0;
    if (pending < 1 || pending > INT32_MAX || count < 1 || kind == LOADS) {
        fprintf(stderr, "usage: %s PENDING EVENTS [exponential|ties|cancels]\n", argv[0]);
        return MBOT_BAD_INPUT;
    }

    clock_t start = clock();
    mbot_context context = {.arena = mbot_arena_new()};
    mbot_events *events = mbot_events_new(&context);
    mbot_ticket *time_outs = mbot_arena_take(context.arena, (size_t)pending, sizeof *time_outs);
    mbot_error error = {.status = MBOT_FAILED, .message = "out of memory"};
    if (events && time_outs) hold(events, kind, (int32_t)pending, count, time_outs);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    bool held = events && time_outs && mbot_events_check(events, &error);
    if (held)
        printf("{\"pending\": %" PRId64 ", \"events\": %" PRIu64 ", \"time\": %.17g, "
               "\"cpu_seconds\": %g, \"events_per_second\": %.0f}\n",
               pending, mbot_events_taken(events), mbot_events_now(events), seconds,
               (double)mbot_events_taken(events) / seconds);
    else
        fprintf(stderr, "%s\n", error.message);
    mbot_arena_free(context.arena);
    return held ? MBOT_OK : MBOT_FAILED;
}
