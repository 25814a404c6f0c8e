/* Half of an objective plug-in. */
#include <mbot/swarm_objective.h>

double mbot_swarm_objective(const mbot_swarm_scene *scene, const double *x, const double *y)
{
    return scene->w_target * (x[0] * x[0] + y[0] * y[0]);
}
