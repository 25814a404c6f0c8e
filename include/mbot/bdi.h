/* Agents with beliefs, desires and intentions, on the event kernel. The model brings a program: its
 * rules and a table of plans. Every callback gets the model's own `world`. Leave `reserved`
 * members zero. */
#ifndef MBOT_BDI_H
#define MBOT_BDI_H

#include <mbot/events.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mbot_bdi mbot_bdi;

/* What a percept or a message says, and what an agent then believes. */
typedef struct {
    int32_t kind, subject;
    double value;
    int64_t sender; /* as the model gave it; the kit puts MBOT_PERCEIVED in a percept */
    double sent;    /* s; the kit fills it in */
    uint64_t reserved;
} mbot_belief;

enum { MBOT_PERCEIVED = -1 };

typedef struct {
    int32_t type, subject;
} mbot_goal;

typedef struct {
    mbot_goal goal;
    int32_t urgency; /* a higher one goes first, and suspends an intention with a lower one */
    double priority; /* among those of one urgency */
    double lifetime; /* s; 0 for ever. One that is alive as a deliberation begins takes part */
    uint64_t reserved;
} mbot_desire;

/* ---- Plans ---- */

/* What `start` may return in place of a duration. */
#define MBOT_SKIP (-1.0)          /* there is nothing to do: go on to the next step */
#define MBOT_UNTIL_WOKEN INFINITY /* mbot_bdi_wake ends the action */

typedef enum { MBOT_STEP_DONE, MBOT_STEP_AGAIN, MBOT_STEP_FAILED } mbot_step_result;

/* Before this step the intention can be suspended, or dropped as pointless. If it lasts
 * MBOT_UNTIL_WOKEN, a more urgent desire wakes it. */
enum { MBOT_INTERRUPTIBLE = 1 };

typedef struct {
    const char *name;
    double (*start)(void *world, int32_t agent, mbot_goal goal); /* returns the duration, in s */
    mbot_step_result (*finish)(void *world, int32_t agent, mbot_goal goal); /* NULL: done */
    uint64_t flags, reserved[2];
} mbot_bdi_step;

typedef struct {
    const char *name;
    int32_t trigger; /* the type of goal that it serves */
    bool (*context)(void *world, int32_t agent, mbot_goal goal); /* NULL: always applicable */
    const mbot_bdi_step *steps;                                  /* end with a row of zeros */
    uint64_t retries; /* from its first step, before the next applicable plan replaces it */
    uint64_t reserved[2];
} mbot_bdi_plan;

/* Why an agent turns from a plan. */
typedef enum { MBOT_ACHIEVED, MBOT_DROPPED, MBOT_SUSPENDED, MBOT_PLAN_FAILED } mbot_leaving;

typedef struct {
    const char *const *belief_kinds, *const *goal_types; /* names for the log; end with NULL */
    const mbot_bdi_plan *plans; /* in order of preference; end with a row of zeros */
    /* Raises desires, once a belief has been updated. */
    void (*rules)(void *world, int32_t agent, mbot_belief belief);

    /* ---- All the rest is optional ---- */

    /* Whether a percept or message may change the agent's beliefs. */
    bool (*filter)(void *world, int32_t agent, mbot_belief belief);
    /* A desire's priority as the agent deliberates, in place of the one that it was raised with. */
    double (*rank)(void *world, int32_t agent, mbot_goal goal);
    bool (*pointless)(void *world, int32_t agent, mbot_goal goal);
    /* The place to release what the plan holds. */
    void (*leave)(void *world, int32_t agent, mbot_goal goal, mbot_leaving why);
    /* The agent has run out of desires and intentions. It may raise one. */
    void (*idle)(void *world, int32_t agent);
    /* Where the agent is now, in m. Without it, all are at the origin. */
    void (*locate)(void *world, int32_t agent, double *x, double *y);
    uint64_t reserved[4];
} mbot_bdi_program;

/* ---- A team of agents ---- */

/* When the queue of desires is full the last in rank falls out. A full stack is not suspended. */
enum { MBOT_MAX_DESIRES = 16, MBOT_MAX_INTENTIONS = 8 };

typedef struct {
    int32_t agents;
    const int32_t *subjects; /* per kind of belief: its subjects go from 0 to just below this */
    /* s. An agent thinks about one thing at a time, in order of arrival, while it acts. */
    double belief_time, deliberation_time;
    double message_delay, delay_per_metre; /* s and s/m */
    int32_t team;                          /* 0, 1, 2... for teams that share a kernel */
    uint64_t reserved[4];
} mbot_bdi_settings;

/* The program must outlive the run. NULL if memory ran out. */
mbot_bdi *mbot_bdi_new(const mbot_context *context, mbot_events *events,
                       const mbot_bdi_program *program, const mbot_bdi_settings *settings,
                       void *world);

/* Give it every happening that has a negative type. It passes over those of other teams. */
void mbot_bdi_handle(mbot_bdi *team, mbot_happening happening);

/* False, with the reason, once the team or its kernel has been misused or has run out of memory.
 * Call it at the end of `step`. */
bool mbot_bdi_check(const mbot_bdi *team, mbot_error *error);

/* ---- Beliefs: these three calls are the only ways to change them ---- */

void mbot_bdi_perceive(mbot_bdi *team, int32_t agent, mbot_belief belief);
/* Sends from (x, y), and returns the delay. News never replaces a belief that was sent later. */
double mbot_bdi_tell(mbot_bdi *team, int32_t agent, mbot_belief belief, double x, double y);
/* Tells every agent that is now within `reach` of (x, y). */
void mbot_bdi_announce(mbot_bdi *team, mbot_belief belief, double x, double y, double reach);

/* 0 until the agent learns otherwise. */
double mbot_bdi_believes(mbot_bdi *team, int32_t agent, int32_t kind, int32_t subject);

/* ---- Desires and intentions ---- */

/* Replaces a waiting desire for the same goal. */
void mbot_bdi_desire(mbot_bdi *team, int32_t agent, mbot_desire desire);
/* Ends the agent's action, if it lasts MBOT_UNTIL_WOKEN; even from that action's own `start`. */
void mbot_bdi_wake(mbot_bdi *team, int32_t agent);

int32_t mbot_bdi_desires(mbot_bdi *team, int32_t agent);
int32_t mbot_bdi_intentions(mbot_bdi *team, int32_t agent);

/* Of the whole team. The model may reset them, as at the end of a warm-up. */
typedef struct {
    int64_t wakeups;   /* messages that reached an agent */
    int64_t max_queue; /* the most percepts and messages that one agent had yet to digest */
    int64_t dropped;   /* intentions given up as pointless, or for want of a plan */
    int64_t suspensions;
} mbot_bdi_counts;

mbot_bdi_counts *mbot_bdi_counted(mbot_bdi *team);

#ifdef __cplusplus
}
#endif

#endif
