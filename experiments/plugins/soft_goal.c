/* An objective for the swarm model: J = w_target * sum of (sqrt(1 + d^2) - 1), where d is an
 * agent's distance from its goal. The pull levels off far away, so too long a step overshoots but
 * never escapes. Near the goal it is a spring, stable while dt * gain * w_target < 2. */
#include <mbot/maths.h>
#include <mbot/swarm_objective.h>

#include <math.h>

double mbot_swarm_objective(const mbot_swarm_scene *scene, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < scene->agents; i++) {
        double dx = x[i] - scene->goal_x[i], dy = y[i] - scene->goal_y[i];
        sum += sqrt(1 + dx * dx + dy * dy) - 1;
    }
    return scene->w_target * sum;
}

bool mbot_swarm_gradient(const mbot_swarm_scene *scene, const mbot_swarm_agent *self,
                         const mbot_swarm_agent *others, size_t count, double gradient[2])
{
    (void)others, (void)count;
    double dx = self->x - scene->goal_x[self->id], dy = self->y - scene->goal_y[self->id];
    double scale = scene->w_target / sqrt(1 + dx * dx + dy * dy);
    gradient[0] = scale * dx;
    gradient[1] = scale * dy;
    return true;
}
