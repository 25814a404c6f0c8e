/* Slurm's own commands. What they say on standard error goes to the user as it is. */
#ifndef MBOT_SLURM_CLIENT_H
#define MBOT_SLURM_CLIENT_H

#include <mbot/error.h>

#include "base/memory.h"

#include <stdint.h>

/* Runs sbatch with these arguments. `job` is set, even on failure, if a job was queued. */
bool client_submit(const text_list *arguments, uint64_t *job, mbot_error *error);

void client_cancel(uint64_t job);

/* The most tasks that an array may have; UINT64_MAX if Slurm does not say. */
uint64_t client_largest_array(void);

#endif
