/* Watching a run as it goes: time series and traces. Neither changes its result. */
#ifndef MBOT_RUN_RECORD_H
#define MBOT_RUN_RECORD_H

#include <mbot/mbot.h>

/* `values` gets `samples` values of each metric and then their times, at even steps over the run's
 * longest duration. The final state is the last sample of a run that ends sooner; the rest are NaN.
 */
typedef struct {
    const int *metrics;
    size_t count, samples;
    double *values;
    size_t taken;
} series_record;

series_record series_begin(const int *metrics, size_t count, size_t samples, double *values);

/* Takes a started run to its end. */
bool run_record_series(mbot_run *run, series_record *series, mbot_error *error);

/* The same for a run that a batch is stepping: the feed's `watch`. */
int64_t run_watch_series(mbot_run *run, series_record *series, int64_t steps_done, bool ended);

typedef struct trace_sink trace_sink;
struct trace_sink {
    mbot_viewer viewer; /* sees every field after each `begin_frame` */
    void (*begin_frame)(trace_sink *sink, double time);
    mbot_logger logger;
    void (*end_log)(trace_sink *sink, double time); /* the run goes on, but no more lines count */
};

typedef struct {
    size_t most_frames;
    double from, until; /* s: the window, which starts within the duration; 0, INFINITY for all */
} trace_plan;

/* Takes a run that was started with the sink's logger to its end, showing it at the window's start
 * and after every step in it, or at even times if that would be more than `most_frames`. The log
 * runs from the run's start to the window's end. A run that ends before the window is shown once.
 */
bool run_record_trace(mbot_run *run, trace_plan plan, trace_sink *sink, mbot_error *error);

#endif
