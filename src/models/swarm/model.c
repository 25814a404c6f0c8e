/* The swarm model's declaration: its parameters and outcomes, and what it makes of a point. */
#include "batch.h"

const char *const swarm_state_names[] = {
    "idle", "moving", "communicating", "waiting_for_reply", "task_completed", NULL};

static const char *const starts[] = {"ring", "random", NULL};
static const char *const targets[] = {"slots", "origin", NULL};
static const char *const knowledges[] = {"radio", "perfect", NULL};

#define ROW(member, unit, preset, doc, ...)                                                        \
    {                                                                                              \
#member, unit, doc, preset, offsetof(swarm_parameters, member), __VA_ARGS__                \
    }
#define REAL(member, unit, preset, flags, doc)                                                     \
    ROW(member, unit, preset, doc, MBOT_REAL, flags, 0, INFINITY)
#define INTEGER(member, preset, min, max, doc)                                                     \
    ROW(member, "", preset, doc, MBOT_INTEGER, 0, min, max)
#define CHOICE(member, preset, labels, doc)                                                        \
    ROW(member, "", preset, doc, MBOT_CHOICE, .choices = (labels))
#define INPUT(member, type, doc) ROW(member, "", "none", doc, type, MBOT_PREPARES)

static const mbot_parameter parameter_table[] = {
    INTEGER(agents, "5", 1, MAX_AGENTS, "Size of the team"),
    REAL(dt, "s", "0.1", MBOT_ABOVE_MIN, "Time step"),
    REAL(duration, "s", "120", MBOT_ABOVE_MIN, "Longest run"),
    REAL(comm_range, "m", "8", 0, "Radio range: a frame is heard with chance exp(-d/range)"),
    REAL(comm_cooldown, "s", "0.5", MBOT_ABOVE_MIN, "Least time between an agent's requests"),
    REAL(reply_timeout, "s", "2", 0, "Time after which a waiting agent gives up"),
    REAL(decision_delay, "s", "0", 0, "Time before a decided velocity takes effect"),
    REAL(belief_timeout, "s", "5", 0, "Age beyond which a belief is ignored"),
    INTEGER(ttl, "3", 0, 1e9, "Hops that a message may make"),
    INTEGER(inbox, "5", 1, MAX_INBOX, "Messages that an inbox holds"),
    INTEGER(memory, "32", 2, MAX_AGENTS, "Beliefs that an agent holds"),
    REAL(gain, "1/s", "0.5", 0, "Velocity per unit of gradient"),
    REAL(max_speed, "m/s", "0.8", MBOT_INF_ALLOWED, "Speed limit"),
    REAL(w_target, "", "1", 0, "Weight of reaching the goal"),
    REAL(w_spacing, "", "0.5", 0, "Weight of keeping the spacing to both partners"),
    REAL(w_consensus, "", "0", 0, "Weight of gathering"),
    REAL(w_avoid, "", "0", 0, "Weight of avoiding agents and obstacles"),
    REAL(spacing, "m", "2", 0, "Distance wanted between partners"),
    REAL(avoid_radius, "m", "1", 0, "Gap below which avoidance acts"),
    CHOICE(start, "ring", starts, "Start evenly on a circle, or at random in its disc"),
    REAL(start_radius, "m", "10", 0, "Radius of the start"),
    CHOICE(target, "slots", targets, "Goals: the corners of a regular polygon, or the origin"),
    INPUT(team, MBOT_FILE, "CSV of x,y,goal_x,goal_y[,max_speed]; replaces agents, start, target"),
    INPUT(obstacles, MBOT_FILE, "CSV of x,y,radius"),
    INPUT(objective_plugin, MBOT_LIBRARY, "Shared library that replaces the objective"),
    CHOICE(knowledge, "radio", knowledges, "Whether agents need the radio to know of each other"),
    REAL(tolerance, "m/s", "0.01", 0, "Speed below which an agent is calm"),
    REAL(hold, "s", "1", 0, "Time that an agent must stay calm to be done"),
    REAL(escape, "", "4", MBOT_ABOVE_MIN,
         "Distance from a goal, in scene sizes, that is divergence"),
    {0},
};

static const mbot_outcome outcomes[] = {
    [CONVERGED] = {"converged", "Every agent completed its task", MBOT_STABLE},
    [OSCILLATING] = {"oscillating", "The team kept moving and got nowhere"},
    [DIVERGED] = {"diverged", "An agent left the scene"},
    [STALLED] = {"stalled", "Agents were seldom linked, for want of answers"},
    [UNSETTLED] = {"unsettled", "Still on its way; a longer duration would tell", MBOT_UNDECIDED},
    {0},
};

size_t swarm_team_size(const void *parameters, const void *prepared)
{
    const swarm_parameters *p = parameters;
    const swarm_files *files = prepared;
    return p->team ? files->agents : (size_t)p->agents;
}

/* Refuses what would take more memory than any node has. */
static bool check(const void *parameters, const void *prepared, mbot_error *error)
{
    const swarm_parameters *p = parameters;
    const double most = 1e9, agents = (double)swarm_team_size(parameters, prepared);
    if (p->decision_delay < p->duration && agents * (p->decision_delay / p->dt) > most)
        return mbot_refuse(error,
                           "agents x decision_delay / dt is above the limit of 1e9 pending moves");
    if (p->knowledge == KNOWLEDGE_PERFECT) return true;
    if (agents * (double)p->inbox > most)
        return mbot_refuse(error, "agents x inbox is above the limit of 1e9 messages");
    if (agents * agents > most && agents * (double)p->memory > most)
        return mbot_refuse(error, "agents x memory is above the limit of 1e9 beliefs");
    return true;
}

static void advise(const void *parameters, mbot_adviser *adviser)
{
    const swarm_parameters *p = parameters;
    const bool radio = p->knowledge == KNOWLEDGE_RADIO;
    const struct {
        bool broken;
        const char *text;
    } rules[] = {
        {p->dt < 0.02 || p->dt > 0.15, "dt is usually 0.02 to 0.15 s; expect trouble above 0.2"},
        {radio && (p->comm_cooldown < 0.3 || p->comm_cooldown > 1),
         "comm_cooldown is usually 0.3 to 1 s"},
        {radio && p->comm_cooldown / p->dt < 3 - 1e-9, "comm_cooldown is usually at least 3 x dt"},
        {radio && (p->comm_range < 3 || p->comm_range > 15),
         "comm_range is usually 3 to 15 m; above 20 the whole default scene is in reach"},
        {p->max_speed < 0.3 || p->max_speed > 2,
         "max_speed is usually 0.3 to 2 m/s; expect trouble above 3"},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (rules[i].broken) adviser->advise(adviser, rules[i].text);
}

const mbot_model mbot_swarm_model = {
    MBOT_MODEL_HEADER,
    .revision = 1,
    .name = "swarm",
    .doc = "Robots descend a shared objective, knowing of each other only by a lossy radio",
    .parameters = parameter_table,
    .outcomes = outcomes,
    .metrics = swarm_metrics,
    .parameters_size = sizeof(swarm_parameters),
    .create = swarm_create,
    .step = swarm_step,
    .measure = swarm_measure,
    .show = swarm_show,
    .prepare = swarm_prepare,
    .check = check,
    .advise = advise,
    .team_size = swarm_team_size,
    .batch_key = swarm_batch_key,
    .run_batch = swarm_run_batch,
    .batch_watches = true,
    .actors = swarm_actors,
    .observe = swarm_observe,
    .act = swarm_command,
    .reward = swarm_reward,
};
