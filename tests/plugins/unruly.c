/* A model that misbehaves on request, for testing the runner. Its one result is a draw from the
 * seed. Each run that starts appends its seed to the file that UNRULY_LOG names, if any. While the
 * file that UNRULY_GATE names is missing, runs of seeds above UNRULY_GATE_SEED wait for it. */
#include <mbot/model.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef REVISION
#define REVISION 1
#endif
#ifndef SHIFT /* changes the results */
#define SHIFT 0
#endif

enum { FAIL, CRASH, ABORT, EXIT, KILL, OVERFLOW, HANG, DAWDLE };
enum { STEPS = 4, LANES = 4 };

typedef struct {
    double level, nap;
    int64_t fault, bad_seed, bad_every, batched;
    double later;
} parameters;

typedef struct {
    const parameters *given;
    uint64_t seed;
    int64_t steps;
    double value;
} state;

static void *create(mbot_context *context, mbot_error *error)
{
    (void)error;
    const char *path = getenv("UNRULY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) fprintf(log, "%llu\n", (unsigned long long)context->seed), fclose(log);
    state *self = mbot_arena_take(context->arena, 1, sizeof *self);
    if (self) *self = (state){context->parameters, context->seed};
    context->dt = 1;
    context->duration = STEPS;
    return self;
}

static void nap(double seconds)
{
    time_t whole = (time_t)seconds;
    if (seconds > 0)
        nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static void wait_at_gate(uint64_t seed)
{
    const char *gate = getenv("UNRULY_GATE"), *last_free = getenv("UNRULY_GATE_SEED");
    if (!gate || !last_free || seed <= strtoull(last_free, NULL, 10)) return;
    while (access(gate, F_OK) != 0) nap(0.01);
}

static int recurse(volatile int depth)
{
    volatile char frame[4096] = {0};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[depth & 4095];
}

static int misbehave(const state *self, mbot_error *error)
{
    switch (self->given->fault) {
    case CRASH: raise(SIGSEGV); break;
    case ABORT: abort();
    case EXIT: exit(3);
    case KILL: raise(SIGKILL); break;
    case OVERFLOW: return recurse(0);
    case HANG: nap(1e6); break;
    case DAWDLE: nap(0.01); return MBOT_RUNNING;
    default: break;
    }
    mbot_error_set(error, MBOT_FAILED, "unlucky seed");
    return MBOT_ERROR;
}

static int step(void *opaque, mbot_error *error)
{
    state *self = opaque;
    const parameters *given = self->given;
    bool bad = (int64_t)self->seed == given->bad_seed ||
               (given->bad_every && self->seed % (uint64_t)given->bad_every == 0);
    if (bad && !getenv("UNRULY_BEHAVE")) return misbehave(self, error);
    wait_at_gate(self->seed);
    nap(given->nap / STEPS);
    self->value +=
        mbot_uniform(self->seed, 0, 0, (uint64_t)self->steps) + given->level + given->later + SHIFT;
    return ++self->steps < STEPS ? MBOT_RUNNING : self->value > STEPS / 2.0;
}

static void measure(void *opaque, double *metrics)
{
    const state *self = opaque;
    metrics[0] = self->value;
#ifdef GROWN
    metrics[1] = 2 * self->value;
#endif
}

static void show(void *opaque, mbot_viewer *viewer)
{
    mbot_show(viewer, .name = "value", .data = &((state *)opaque)->value, .count = 1);
}

static uint64_t batch_key(const void *given, const void *prepared, mbot_isa isa)
{
    (void)prepared, (void)isa;
    return (uint64_t)((const parameters *)given)->batched;
}

static void run_batch(mbot_feed *feed)
{
    void *lanes[LANES] = {0};
    for (bool busy = true; busy;) {
        busy = false;
        for (int i = 0; i < LANES; i++) {
            if (!lanes[i] && !(lanes[i] = feed->take(feed))) continue;
            busy = true;
            int outcome = step(lanes[i], &(mbot_error){0});
            if (outcome == MBOT_RUNNING) continue;
            feed->finish(feed, lanes[i], outcome);
            lanes[i] = NULL;
        }
    }
}

#define AT(member) offsetof(parameters, member)

static const char *const FAULTS[] = {"fail",     "crash", "abort",  "exit", "kill",
                                     "overflow", "hang",  "dawdle", NULL};

static const mbot_parameter PARAMETERS[] = {
    {"level", "", "Added to each draw", "0", AT(level), MBOT_REAL, 0, -INFINITY, INFINITY},
    {"nap", "s", "Real time that a run takes", "0", AT(nap), MBOT_REAL, 0, 0, 1e6},
    {"fault", "", "What a bad seed does", "fail", AT(fault), MBOT_CHOICE, .choices = FAULTS},
    {"bad_seed", "", "A bad seed", "-1", AT(bad_seed), MBOT_INTEGER, 0, -1, INFINITY},
    {"bad_every", "", "Its multiples are bad", "0", AT(bad_every), MBOT_INTEGER, 0, 0, INFINITY},
    {"batched", "", "The batch key", "0", AT(batched), MBOT_INTEGER, 0, 0, 9},
#ifdef GROWN /* a later version, with one more parameter and metric */
    {"later", "", "Also added", "0", AT(later), MBOT_REAL, MBOT_ADDED_LATER, 0, 1},
#endif
    {0}};

static const mbot_metric METRICS[] = {{"value", "", "Sum of the draws"},
#ifdef GROWN
                                      {"twice", "", "Twice that"},
#endif
                                      {0}};

const mbot_model *mbot_model_entry(void)
{
    static const mbot_outcome outcomes[] = {{"low", "", MBOT_STABLE}, {"high"}, {0}};
    static const mbot_model model = {
        MBOT_MODEL_HEADER,
        .revision = REVISION,
        .name = "unruly",
        .parameters = PARAMETERS,
        .outcomes = outcomes,
        .metrics = METRICS,
        .parameters_size = sizeof(parameters),
        .create = create,
        .step = step,
        .measure = measure,
        .show = show,
        .batch_key = batch_key,
        .run_batch = run_batch,
    };
    return &model;
}
