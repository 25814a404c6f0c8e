#ifndef MBOT_BASE_CLOCK_H
#define MBOT_BASE_CLOCK_H

#include <time.h>

/* Seconds since some moment that all processes of this machine share. */
static inline double mbot_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline struct timespec mbot_timespec(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

/* A signal cuts it short. */
static inline void mbot_sleep(double seconds)
{
    struct timespec span = mbot_timespec(seconds);
    nanosleep(&span, NULL);
}

#endif
