/* The one list that knows the models by name. */
#include <mbot/mbot.h>

#include "base/memory.h"

extern const mbot_model mbot_swarm_model, mbot_flocking_model, mbot_rescue_model,
    mbot_warehouse_model, mbot_tidy_model;

const mbot_model *mbot_builtin_model(size_t index)
{
    static const mbot_model *const models[] = {&mbot_swarm_model, &mbot_flocking_model,
                                               &mbot_rescue_model, &mbot_warehouse_model,
                                               &mbot_tidy_model};
    return index < COUNT_OF(models) ? models[index] : NULL;
}
