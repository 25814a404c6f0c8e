/* An event-driven model with its own BDI plans. Guests ring at tables in a row; waiters hear the
 * bell, claim the table and serve it. */
#include <mbot/bdi.h>
#include <mbot/claims.h>

#define UNUSED __attribute__((unused))
#define CLAIM_LIFETIME 1e9

typedef struct {
    int64_t agents, tables;
    double pause, service_time, duration;
} settings;

typedef struct {
    const mbot_context *context;
    const settings *set;
    mbot_events *events;
    mbot_bdi *waiters;
    mbot_claim *claims; /* per table, as are the next two */
    int64_t *visits;
    double *rang; /* when; NaN while the guests need nothing */
    double waited, served;
} restaurant;

enum { BELL, CLOSING };
enum { WANTS_SERVICE };
enum { SERVE };

static void await_bell(restaurant *r, int32_t table)
{
    double draw = mbot_uniform(r->context->seed, 0, (uint32_t)table, (uint64_t)r->visits[table]);
    r->rang[table] = NAN;
    mbot_events_post(r->events, r->set->pause * (0 - mbot_log(1 - draw)),
                     (mbot_happening){BELL, .subject = table});
}

static void ring(restaurant *r, int32_t table)
{
    double now = r->rang[table] = mbot_events_now(r->events);
    mbot_event line = {.time = now, .end = now, .agent = -1, .subject = table, .type = "bell"};
    mbot_events_log(r->events, line, "table %d rings", table);
    mbot_bdi_announce(r->waiters, (mbot_belief){WANTS_SERVICE, table, now}, table, 0, INFINITY);
}

/* ---- The plan ---- */

static double bid(void *world, int32_t waiter, mbot_goal goal)
{
    restaurant *r = world;
    if (!isnan(r->rang[goal.subject]))
        mbot_claim_make(&r->claims[goal.subject], waiter, mbot_events_now(r->events),
                        CLAIM_LIFETIME);
    return 0; /* the other bids of this moment come before the action ends */
}

static mbot_step_result confirm(void *world, int32_t waiter, mbot_goal goal)
{
    restaurant *r = world;
    double now = mbot_events_now(r->events);
    if (!mbot_claim_renew(&r->claims[goal.subject], waiter, now, CLAIM_LIFETIME))
        return MBOT_STEP_FAILED;
    r->waited += now - r->rang[goal.subject];
    r->served++;
    return MBOT_STEP_DONE;
}

static double attend(void *world, int32_t waiter, UNUSED mbot_goal goal)
{
    restaurant *r = world;
    double draw = mbot_uniform(r->context->seed, 1, (uint32_t)waiter, (uint64_t)r->served);
    return r->set->service_time * (0 - mbot_log(1 - draw));
}

static mbot_step_result clear_table(void *world, int32_t waiter, mbot_goal goal)
{
    restaurant *r = world;
    mbot_claim_release(&r->claims[goal.subject], waiter, mbot_events_now(r->events));
    r->visits[goal.subject]++;
    await_bell(r, goal.subject);
    return MBOT_STEP_DONE;
}

/* The earlier a table rang, the higher its priority. */
static void rules(void *world, int32_t waiter, mbot_belief belief)
{
    mbot_bdi_desire(((restaurant *)world)->waiters, waiter,
                    (mbot_desire){{SERVE, belief.subject}, .priority = -belief.value});
}

static const mbot_bdi_step serving[] = {
    {"claim", bid, confirm}, {"attend", attend, clear_table}, {0}};
static const mbot_bdi_plan plans[] = {{"wait on it", SERVE, NULL, serving}, {0}};
static const char *const beliefs[] = {"rang", NULL}, *const goals[] = {"serve", NULL};
static const mbot_bdi_program program = {beliefs, goals, plans, rules};

/* ---- The model ---- */

static void *create(mbot_context *context, UNUSED mbot_error *error)
{
    const settings *set = context->parameters;
    int32_t tables = (int32_t)set->tables;
    restaurant *r = mbot_arena_take(context->arena, 1, sizeof *r);
    if (!r) return NULL;
    *r = (restaurant){context, set, mbot_events_new(context)};
    mbot_bdi_settings team = {.agents = (int32_t)set->agents, .subjects = &tables};
    r->waiters = mbot_bdi_new(context, r->events, &program, &team, r);
    r->claims = mbot_arena_take(context->arena, (size_t)tables, sizeof *r->claims);
    r->visits = mbot_arena_take(context->arena, (size_t)tables, sizeof *r->visits);
    r->rang = mbot_arena_take(context->arena, (size_t)tables, sizeof *r->rang);
    if (mbot_arena_failed(context->arena)) return NULL;
    for (int32_t table = 0; table < tables; table++) await_bell(r, table);
    mbot_events_post(r->events, set->duration, (mbot_happening){CLOSING});
    context->duration = set->duration;
    return r;
}

static int step(void *state, mbot_error *error)
{
    restaurant *r = state;
    mbot_happening next;
    mbot_events_take(r->events, &next);
    if (next.type == CLOSING) return 0;
    if (next.type == BELL)
        ring(r, (int32_t)next.subject);
    else
        mbot_bdi_handle(r->waiters, next);
    return mbot_bdi_check(r->waiters, error) ? MBOT_RUNNING : MBOT_ERROR;
}

static double next_time(const void *state)
{
    return mbot_events_next_time(((const restaurant *)state)->events);
}

static void measure(void *state, double *metrics)
{
    const restaurant *r = state;
    metrics[0] = r->waited / r->served;
}

static void show(void *state, mbot_viewer *viewer)
{
    restaurant *r = state;
    mbot_show(viewer, "visits", "", r->visits, (size_t)r->set->tables, MBOT_I64);
    mbot_show(viewer, "rang", "s", r->rang, (size_t)r->set->tables);
}

static const mbot_parameter parameters[] = {
    {"agents", "", "Waiters", "2", offsetof(settings, agents), MBOT_INTEGER, 0, 1, 100},
    {"tables", "", "Tables", "8", offsetof(settings, tables), MBOT_INTEGER, 0, 1, MBOT_MAX_DESIRES},
    {"pause", "s", "Mean time until a served table rings again", "300", offsetof(settings, pause),
     MBOT_REAL, 0, 1, 1e6},
    {"service_time", "s", "Mean time at a table", "60", offsetof(settings, service_time), MBOT_REAL,
     0, 1, 1e6},
    {"duration", "s", "Opening hours", "36000", offsetof(settings, duration), MBOT_REAL, 0, 1, 1e8},
    {0}};
static const mbot_outcome outcomes[] = {{"closed", "The evening is over", MBOT_STABLE}, {0}};
static const mbot_metric metrics[] = {{"wait", "s", "Mean time from bell to service"}, {0}};

const mbot_model *mbot_model_entry(void)
{
    static const mbot_model model = {
        MBOT_MODEL_HEADER,        .revision = 1,
        .name = "waiters",        .doc = "Waiters answer the bells of a row of tables",
        .parameters = parameters, .outcomes = outcomes,
        .metrics = metrics,       .parameters_size = sizeof(settings),
        .create = create,         .step = step,
        .measure = measure,       .show = show,
        .next_time = next_time,
    };
    return &model;
}
