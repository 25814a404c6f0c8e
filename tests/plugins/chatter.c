/* An event-driven model that only writes a log. Line k, from 1, comes at k seconds from agent
 * k mod 3, and is caused by line k - 2. Every fourth is a decision, and the rest are messages. */
#include <mbot/model.h>

#include <stdio.h>

typedef struct {
    int64_t lines, spare;
} parameters;

typedef struct {
    const parameters *given;
    mbot_logger *log;
    int64_t written;
} state;

static void *create(mbot_context *context, mbot_error *error)
{
    (void)error;
    const parameters *given = context->parameters;
    context->duration = (double)given->lines + (double)given->spare;
    state *self = mbot_arena_take(context->arena, 1, sizeof *self);
    if (self) *self = (state){given, context->log};
    return self;
}

static double next_time(const void *opaque) { return (double)((const state *)opaque)->written + 1; }

static int step(void *opaque, mbot_error *error)
{
    (void)error;
    state *self = opaque;
    int64_t k = ++self->written;
    if (self->log) {
        char note[32];
        snprintf(note, sizeof note, "line %lld", (long long)k);
        self->log->write(self->log, &(mbot_event){.id = (uint64_t)k,
                                                  .cause = k > 2 ? (uint64_t)k - 2 : 0,
                                                  .time = (double)k,
                                                  .end = (double)k + 0.5,
                                                  .agent = k % 3,
                                                  .subject = k % 5 - 1,
                                                  .type = k % 4 ? "message" : "decision",
                                                  .note = note});
    }
    return k < self->given->lines ? MBOT_RUNNING : 0;
}

static void measure(void *opaque, double *metrics)
{
    metrics[0] = (double)((state *)opaque)->written;
}

static void show(void *opaque, mbot_viewer *viewer)
{
    mbot_show(viewer, .name = "written", .data = &((state *)opaque)->written, .count = 1,
              .element = MBOT_I64);
}

const mbot_model *mbot_model_entry(void)
{
    static const mbot_parameter table[] = {
        {"lines", "", "To write", "100", offsetof(parameters, lines), MBOT_INTEGER, 0, 1, INFINITY},
        {"spare", "s", "Of the duration, after the last line", "0", offsetof(parameters, spare),
         MBOT_INTEGER, 0, 0, INFINITY},
        {0}};
    static const mbot_outcome outcomes[] = {{"said", "", MBOT_STABLE}, {0}};
    static const mbot_metric metrics[] = {{"written", "", "Lines"}, {0}};
    static const mbot_model model = {MBOT_MODEL_HEADER,
                                     .revision = 1,
                                     .name = "chatter",
                                     .parameters = table,
                                     .outcomes = outcomes,
                                     .metrics = metrics,
                                     .parameters_size = sizeof(parameters),
                                     .create = create,
                                     .step = step,
                                     .measure = measure,
                                     .show = show,
                                     .next_time = next_time};
    return &model;
}
