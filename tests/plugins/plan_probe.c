/* A model for testing plans: a parameter of each type, enough of them for Sobol's limit, and
 * points that it refuses. */
#include <mbot/model.h>

#include <string.h>

typedef struct {
    double x, y, rate;
    int64_t count, offset, mode;
    const mbot_input *map;
    double spare[40];
} parameters;

#define ROW(member, preset, ...)                                                                   \
    {                                                                                              \
#member, "", "", preset, offsetof(parameters, member), __VA_ARGS__                         \
    }
#define ANY 0, -INFINITY, INFINITY
#define SPARE(a, b)                                                                                \
    {                                                                                              \
        "p" #a #b, "", "", "0", offsetof(parameters, spare[10 * (a) + (b)]), MBOT_REAL, ANY        \
    }
#define FIVE(a, b, c, d, e, f) SPARE(a, b), SPARE(a, c), SPARE(a, d), SPARE(a, e), SPARE(a, f)
#define TEN(a) FIVE(a, 0, 1, 2, 3, 4), FIVE(a, 5, 6, 7, 8, 9)

static const mbot_parameter rows[] = {
    ROW(y, "0", MBOT_REAL, ANY),
    ROW(x, "0", MBOT_REAL, ANY),
    ROW(rate, "1", MBOT_REAL, MBOT_ABOVE_MIN | MBOT_INF_ALLOWED, 0, INFINITY),
    ROW(count, "5", MBOT_INTEGER, 0, 1, 1e12),
    ROW(offset, "0", MBOT_INTEGER, ANY),
    ROW(mode, "walk", MBOT_CHOICE, .choices = (const char *const[]){"walk", "run", "fly", NULL}),
    ROW(map, "none", MBOT_FILE),
    TEN(0),
    TEN(1),
    TEN(2),
    TEN(3),
    {0}};

static bool check(const void *values, const void *prepared, mbot_error *error)
{
    (void)prepared;
    const parameters *p = values;
    if (p->count == 777777 && p->x == -7) return mbot_refuse(error, "count is too high for this x");
    if (p->y == 13) return mbot_refuse(error, "unlucky");
    if (p->map && strcmp(p->map->bytes, "bad") == 0)
        return mbot_refuse(error, "%s:1: not a floor plan", p->map->name);
    return true;
}

static void advise(const void *values, mbot_adviser *adviser)
{
    if (((const parameters *)values)->mode == 2) adviser->advise(adviser, "stay on the ground");
}

static void *create(mbot_context *context, mbot_error *error)
{
    (void)error;
    context->duration = context->dt = 1;
    return context;
}

static int step(void *state, mbot_error *error)
{
    (void)state, (void)error;
    return 0;
}

static void measure(void *state, double *metrics) { metrics[0] = ((mbot_context *)state)->dt; }

static void show(void *state, mbot_viewer *viewer)
{
    mbot_show(viewer, .name = "dt", .data = &((mbot_context *)state)->dt, .count = 1);
}

const mbot_model *mbot_model_entry(void)
{
    static const mbot_outcome outcomes[] = {{"done"}, {0}};
    static const mbot_metric metrics[] = {{"energy"}, {"distance"}, {0}};
    static const mbot_model model = {
        MBOT_MODEL_HEADER,    .name = "probe",    .parameters = rows,
        .outcomes = outcomes, .metrics = metrics, .parameters_size = sizeof(parameters),
        .create = create,     .step = step,       .measure = measure,
        .show = show,         .check = check,     .advise = advise};
    return &model;
}
