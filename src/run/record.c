#include "run/record.h"

#include "run/run.h"

/* The last of `count` moments is the end, whenever that comes. */
static double moment(const mbot_run *run, size_t index, size_t count)
{
    return index + 1 < count ? run->context.duration * (double)index / (double)(count - 1)
                             : INFINITY;
}

series_record series_begin(const int *metrics, size_t count, size_t samples, double *values)
{
    for (size_t i = 0; count && i < (count + 1) * samples; i++) values[i] = NAN;
    return (series_record){metrics, count, samples, values};
}

static void take_sample(mbot_run *run, series_record *series)
{
    double measured[MBOT_MAX_METRICS], *values = series->values + series->taken++;
    mbot_run_measure(run, measured);
    for (size_t i = 0; i < series->count; i++)
        values[i * series->samples] = measured[series->metrics[i]];
    values[series->count * series->samples] = run->time;
}

bool run_record_series(mbot_run *run, series_record *series, mbot_error *error)
{
    while (run->outcome == MBOT_RUNNING) {
        if (!mbot_run_advance(run, moment(run, series->taken, series->samples), error))
            return false;
        take_sample(run, series);
    }
    return true;
}

int64_t run_watch_series(mbot_run *run, series_record *series, int64_t steps_done, bool ended)
{
    run->time = (double)steps_done * run->context.dt;
    if (ended && series->taken < series->samples) take_sample(run, series);
    while (!ended && series->taken + 1 < series->samples) {
        int64_t due = run_steps_by(run, moment(run, series->taken, series->samples));
        if (due > steps_done) return due;
        take_sample(run, series);
    }
    return INT64_MAX;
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
