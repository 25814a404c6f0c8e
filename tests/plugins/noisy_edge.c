/* A model whose boundary is known: a run is stable if x, plus noise that does not depend on x, is
 * on the stable side of `edge`. Its metrics are a noisy bowl and the Ishigami function. */
#include <mbot/model.h>

enum { LOGISTIC, NORMAL, UNIFORM };
enum { BELOW, ABOVE, BETWEEN };

typedef struct {
    double x, y, z, edge, noise;
    int64_t shape, stable, count, fail_every;
} parameters;

typedef struct {
    const parameters *given;
    uint64_t seed;
    double noise;
} state;

static void *create(mbot_context *context, mbot_error *error)
{
    (void)error;
    context->dt = context->duration = 1;
    state *self = mbot_arena_take(context->arena, 1, sizeof *self);
    if (self) *self = (state){context->parameters, context->seed};
    return self;
}

static int step(void *opaque, mbot_error *error)
{
    state *self = opaque;
    const parameters *given = self->given;
    if (given->fail_every && self->seed % (uint64_t)given->fail_every == 0) {
        mbot_error_set(error, MBOT_FAILED, "unlucky seed");
        return MBOT_ERROR;
    }
    uint32_t stream = (uint32_t)fabs(given->y) * 1000 + (uint32_t)fabs(10 * given->edge);
    double u = mbot_uniform(self->seed, 0, stream, 0);
    self->noise = given->noise * (given->shape == LOGISTIC ? mbot_log(u / (1 - u))
                                  : given->shape == NORMAL ? mbot_normal(self->seed, 1, stream, 0)
                                                           : 2 * u - 1);
    double beyond = given->x + (double)given->count + self->noise - given->edge;
    bool stable =
        given->stable == BELOW ? beyond < 0 : beyond > 0 && (given->stable == ABOVE || beyond < 2);
    return !stable;
}

static void measure(void *opaque, double *metrics)
{
    const state *self = opaque;
    double x = self->given->x, y = self->given->y, z = self->given->z, sin_x, sin_y, unused;
    metrics[0] = 5 + (x - 1) * (x - 1) + 3 * (y + 2) * (y + 2) + self->noise;
    mbot_sincos(x, &sin_x, &unused);
    mbot_sincos(y, &sin_y, &unused);
    metrics[1] = sin_x + 7 * sin_y * sin_y + 0.1 * z * z * z * z * sin_x;
}

static void show(void *opaque, mbot_viewer *viewer)
{
    mbot_show(viewer, .name = "noise", .data = &((state *)opaque)->noise, .count = 1);
}

#define ANY(name, preset)                                                                          \
    {                                                                                              \
#name, "", #name, preset, offsetof(parameters, name), MBOT_REAL, 0, -INFINITY, INFINITY    \
    }
#define WHOLE(name)                                                                                \
    {                                                                                              \
#name, "", #name, "0", offsetof(parameters, name), MBOT_INTEGER, 0, 0, INFINITY            \
    }

const mbot_model *mbot_model_entry(void)
{
    static const char *const shapes[] = {"logistic", "normal", "uniform", NULL};
    static const char *const sides[] = {"below", "above", "between", NULL};
    static const mbot_parameter table[] = {
        ANY(x, "0"),
        ANY(y, "0"),
        ANY(z, "0"),
        ANY(edge, "3"),
        ANY(noise, "0"),
        WHOLE(count),
        WHOLE(fail_every),
        {"shape", "", "Of the noise", "logistic", offsetof(parameters, shape), MBOT_CHOICE,
         .choices = shapes},
        {"stable", "", "Where; `between` is within 2 above the edge", "below",
         offsetof(parameters, stable), MBOT_CHOICE, .choices = sides},
        {0}};
    static const mbot_outcome outcomes[] = {{"holds", "", MBOT_STABLE}, {"breaks"}, {0}};
    static const mbot_metric metrics[] = {
        {"bowl", "", "Least, 5, at x = 1 and y = -2"}, {"ishigami", "", "a = 7, b = 0.1"}, {0}};
    static const mbot_model model = {MBOT_MODEL_HEADER,
                                     .revision = 1,
                                     .name = "noisy_edge",
                                     .parameters = table,
                                     .outcomes = outcomes,
                                     .metrics = metrics,
                                     .parameters_size = sizeof(parameters),
                                     .create = create,
                                     .step = step,
                                     .measure = measure,
                                     .show = show};
    return &model;
}
