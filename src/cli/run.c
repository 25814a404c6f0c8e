#include "cli/signals.h"
#include "cli/sweep_arguments.h"

static bool perform(const arguments *given, mbot_error *error)
{
    sweep_options options;
    bool ok = sweep_arguments_read(given, &options, error);
    if (ok) {
        options.stop = signals_catch_stop();
        signals_note_crashes();
        *error = (mbot_error){sweep_run(&options)};
        ok = error->status == MBOT_OK;
    }
    sweep_arguments_free(&options);
    return ok;
}

const command command_run = {
    .name = "run",
    .synopsis = SWEEP_SYNOPSIS,
    .summary = "Do the runs that the results file lacks; also under mpirun and srun.",
    .options = {SWEEP_OPTIONS, JOB_OPTIONS},
    .most_files = 1,
    .takes_assignments = true,
    .perform = perform,
};
