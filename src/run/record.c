#include "run/record.h"

#include "run/run.h"

/* The last of `count` moments is the end, whenever that comes. */
static double moment(const mbot_run *run, size_t index, size_t count)
{
    return index + 1 < count ? run->context.duration * (double)index / (double)(count - 1)
                             : INFINITY;
}

bool run_record_series(mbot_run *run, const int *metrics, size_t count, size_t samples,
                       double *values, mbot_error *error)
{
    for (size_t i = 0; i < (count + 1) * samples; i++) values[i] = NAN;
    for (size_t sample = 0; sample < samples && run->outcome == MBOT_RUNNING; sample++) {
        if (!mbot_run_advance(run, moment(run, sample, samples), error)) return false;
        double measured[MBOT_MAX_METRICS];
        mbot_run_measure(run, measured);
        for (size_t i = 0; i < count; i++) values[i * samples + sample] = measured[metrics[i]];
        values[count * samples + sample] = run->time;
    }
    return true;
}

bool run_record_trace(mbot_run *run, size_t most_frames, trace_sink *sink, mbot_error *error)
{
    double dt = run->context.dt;
    bool every_step = dt > 0 && (size_t)mbot_steps(run->context.duration, dt) < most_frames;
    bool ok = true;
    for (size_t frame = 0; ok && run->outcome == MBOT_RUNNING; frame++) {
        uint64_t steps_before = run->steps;
        double until = every_step ? ((double)frame + 0.5) * dt : moment(run, frame, most_frames);
        ok = mbot_run_advance(run, until, error);
        if (frame > 0 && run->steps == steps_before) continue;
        sink->begin_frame(sink, run->time);
        mbot_run_show(run, &sink->viewer);
    }
    return ok;
}
