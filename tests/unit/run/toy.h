/* A small model that tests can alter before they adopt it: a random walk of ten steps. */
#ifndef MBOT_TESTS_RUN_TOY_H
#define MBOT_TESTS_RUN_TOY_H

#include "unit.h"

#include "run/simulator.h"

enum { A, A1, SIZE, MODE, MAP, LATER, TOY_PARAMETERS };

typedef struct {
    double position, echo; /* the echo is derived */
    int steps;
    const mbot_context *context;
} toy_state;

extern struct toy {
    mbot_model model;
    mbot_parameter parameters[TOY_PARAMETERS + 1];
    mbot_outcome outcomes[3];
    mbot_metric metrics[3];
    int preparations;
    mbot_simulator *simulator;
    mbot_value point[MBOT_MAX_PARAMETERS];
    mbot_error error;
} toy;

/* Restores the model, and closes the simulator. Also a cmocka setup or teardown. */
int toy_reset(void **fixture);

/* Makes the simulator, and sets the point to the defaults. */
bool toy_adopt(void);
void toy_set(int parameter, const char *text);

#endif
