/* What a port did, where no runtime of ours is in it to say: one with directives, or one given as a command.
 * The evidence is CUPTI's records, and those of preload_launches.c. */
#ifndef LW_CHECK_OBSERVED_H
#define LW_CHECK_OBSERVED_H

#include "activity.h"
#include "trial.h"

/* `program` is the one in the port's folder that the trial ran, unless the port is a command. */
lw_activity lw_observe(const lw_bench *bench, const char *program, const lw_trial *trial);

#endif
