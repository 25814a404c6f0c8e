/* The input that `run`, `plan` and `submit` share. */
#ifndef MBOT_CLI_SWEEP_ARGUMENTS_H
#define MBOT_CLI_SWEEP_ARGUMENTS_H

#include "cli/cli.h"
#include "sweep/sweep.h"

#define SWEEP_SYNOPSIS "[EXPERIMENT.yaml] [name=value[,value...]]... [-o OUT.h5]"

enum { MOST_THREADS = 4096 };

/* The second table is for `run` and `plan`: job scripts give them these options. */
extern const option SWEEP_OPTIONS[], JOB_OPTIONS[];

/* Free the options either way. */
bool sweep_arguments_read(const arguments *given, sweep_options *options, mbot_error *error);
void sweep_arguments_free(sweep_options *options);

#endif
