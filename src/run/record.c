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

/* `plan.until` is infinite or within the run's duration. */
static double frame_moment(const mbot_run *run, trace_plan plan, size_t frame)
{
    double dt = run->context.dt, last = fmin(plan.until, run->context.duration);
    if (dt > 0) {
        int64_t first = run_steps_by(run, plan.from);
        int64_t final = isinf(plan.until) ? mbot_steps(last, dt) : run_steps_by(run, last);
        if ((size_t)(final - first) < plan.most_frames)
            return fmin(((double)first + (double)frame + 0.5) * dt, plan.until);
    }
    if (frame + 1 >= plan.most_frames) return plan.until;
    return plan.from + (last - plan.from) * (double)frame / (double)(plan.most_frames - 1);
}

bool run_record_trace(mbot_run *run, trace_plan plan, trace_sink *sink, mbot_error *error)
{
    if (plan.until >= run->context.duration) plan.until = INFINITY;
    const mbot_model *model = &run->simulator->model;
    bool ok = true;
    double until = -INFINITY;
    for (size_t frame = 0; ok && run->outcome == MBOT_RUNNING && until < plan.until; frame++) {
        uint64_t steps_before = run->steps;
        double before = until;
        until = frame_moment(run, plan, frame);
        ok = mbot_run_advance(run, until, error);
        if (run->outcome == MBOT_RUNNING && !(run->context.dt > 0) && model->show_at) {
            if (until == before) continue;
            sink->begin_frame(sink, until);
            model->show_at(run->state, until, &sink->viewer);
            continue;
        }
        if (frame > 0 && run->steps == steps_before) continue;
        sink->begin_frame(sink, run->time);
        mbot_run_show(run, &sink->viewer);
    }
    if (!ok || run->outcome != MBOT_RUNNING) return ok;
    sink->end_log(sink, plan.until);
    return mbot_run_advance(run, INFINITY, error);
}
