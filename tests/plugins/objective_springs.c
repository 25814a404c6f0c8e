/* The built-in target and consensus terms, written as a user would. */
#include <mbot/swarm_objective.h>

double mbot_swarm_objective(const mbot_swarm_scene *scene, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < scene->agents; i++) {
        double dx = x[i] - scene->goal_x[i], dy = y[i] - scene->goal_y[i];
        sum += dx * dx + dy * dy;
    }
    return scene->w_target * sum;
}

bool mbot_swarm_gradient(const mbot_swarm_scene *scene, const mbot_swarm_agent *self,
                         const mbot_swarm_agent *others, size_t count, double gradient[2])
{
    double sum_x = 0, sum_y = 0;
    for (size_t i = 0; i < count; i++)
        sum_x += self->x - others[i].x, sum_y += self->y - others[i].y;
    gradient[0] =
        2 * scene->w_target * (self->x - scene->goal_x[self->id]) + 2 * scene->w_consensus * sum_x;
    gradient[1] =
        2 * scene->w_target * (self->y - scene->goal_y[self->id]) + 2 * scene->w_consensus * sum_y;
    return true;
}
