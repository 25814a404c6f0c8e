/* Job scripts: directives and settings, then the templates of slurm/. */
#ifndef MBOT_SLURM_SCRIPT_H
#define MBOT_SLURM_SCRIPT_H

#include "slurm/settings.h"

typedef enum { SCRIPT_SWEEP, SCRIPT_MERGE } script_kind;

/* The paths are absolute. */
typedef struct {
    const slurm_settings *settings;
    const char *folder, *output;
    const text_list *arguments; /* of `mbot run`, but for the output, the frozen files and: */
    bool retries_errors;
} job_description;

/* The caller frees it. */
char *script_write(const job_description *job, script_kind kind);

#endif
