/* Functions that give the same bits on every machine, which libm's do not. */
#ifndef MBOT_MATHS_H
#define MBOT_MATHS_H

#include <stdint.h>

#define MBOT_PI 3.14159265358979323846

/* Within 2 ulp. */
double mbot_exp(double x);
double mbot_log(double x);

/* Within 3e-16 for |x| up to 1e6; NaN beyond 1e15. */
void mbot_sincos(double x, double *sine, double *cosine);

/* A time as whole steps: ceil(time / dt - 1e-9), at least 0 and at most 2^62. */
int64_t mbot_steps(double time, double dt);

/* Round to nearest, keep subnormals. Every thread of a parallel region calls this first. */
void mbot_reset_floating_point(void);

#endif
