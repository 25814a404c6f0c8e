/* A trace file: one run's state over time, and its log. */
#ifndef MBOT_STORE_TRACE_H
#define MBOT_STORE_TRACE_H

#include "run/record.h"

typedef struct trace_file trace_file;

/* Refuses to replace a file that is not a trace. Nothing appears at `path` until it is finished. */
trace_file *trace_create(const char *path, mbot_error *error);
trace_sink *trace_sink_of(trace_file *self);

/* Describes the run, publishes the file and frees it. */
bool trace_finish(trace_file *self, const mbot_simulator *simulator, const mbot_value *point,
                  mbot_run *run, mbot_error *error);
void trace_discard(trace_file *self);

#endif
