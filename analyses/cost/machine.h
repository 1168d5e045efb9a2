/* The machine that estimates are made for: a host and one device. Times are in seconds, sizes in bytes and
 * rates per second. */
#ifndef LW_ANALYSES_COST_MACHINE_H
#define LW_ANALYSES_COST_MACHINE_H

#include <stdbool.h>

typedef struct {
    const char *name;

    double host_cores;
    double host_clock;
    double host_add_seconds;      /* an addition of doubles that waits for the one before */
    double host_cache_bytes;      /* one core's own */
    double host_shared_bytes;     /* what one program can count on of the last level */
    double host_shared_bandwidth; /* one core, from that level */
    double host_bandwidth;        /* one core, from memory */
    double host_total_bandwidth;  /* all cores, from memory */
    double host_fork_seconds;     /* starting and joining a parallel loop */

    double startup_seconds; /* the driver and the context */
    double launch_seconds;  /* a launch that nobody waits for */
    double sync_seconds;    /* a launch and the wait for its end */
    double copy_seconds;    /* the smallest transfer */
    double upload_bandwidth;
    double download_bandwidth;
    double device_processors;
    double device_clock;
    double device_threads; /* that can be resident at once */
    double device_cache_bytes;
    double device_bandwidth;
    double device_double_flops; /* a fused multiply-add counts as two */
    double device_float_flops;
    double device_atomic_seconds; /* each of many atomic additions to one address */

    /* Between two GPUs of a cluster. `calibrate` does not measure these. */
    double network_seconds; /* the smallest message */
    double network_bandwidth;

    /* What one multiprocessor shares out among its blocks. */
    double processor_blocks;
    double processor_registers;
    double processor_schedulers; /* each has its own part of the registers */
    double processor_shared_bytes;
    double register_grain;     /* a warp's registers come in multiples of this */
    double shared_grain_bytes; /* likewise, a block's shared memory */
    double least_shared_bytes; /* one grain, and what the driver takes for each block */
} lw_machine;

/* What `loopwright calibrate` measured on an H200 with a 16-core Xeon. */
extern const lw_machine lw_default_machine;

/* Sets the figure whose field has this name. False if there is none, or if `value` is not positive. */
bool lw_machine_set(lw_machine *machine, const char *name, double value);

#endif
