/* Where the runtime hands over to ranks/, in a port for several GPUs. Every rank runs the whole program and
 * makes the same calls in the same order, so each of these may communicate. The rest of the runtime keeps its
 * books as if there were one device, whose memory the ranks hold between them. */
#ifndef LW_RANK_HOOKS_H
#define LW_RANK_HOOKS_H

#include "allocations.h"
#include "lw_launch.h"

typedef struct {
    /* In place of lw_queue_upload and lw_queue_download. */
    void (*upload)(lw_allocation *allocation, lw_interval range);
    void (*download)(lw_allocation *allocation, lw_interval range, void *to);
    /* In place of lw_device_copy and lw_device_fill. */
    void (*copy)(lw_allocation *target, uintptr_t to, lw_allocation *source, lw_interval from);
    void (*fill)(lw_allocation *target, lw_interval range, int byte);
    void (*forget)(lw_allocation *allocation);

    /* Shares out a run whose guards hold, and gives its arrays their mirrors. False if it has failed. */
    bool (*share_out)(lw_run *run);
    void (*before_kernels)(lw_run *run); /* after lw_arrays_to_device */
    void (*after_kernels)(lw_run *run);  /* after lw_fetch_cells, unless the run is taken back */
    double (*total_of)(double value);
} lw_rank_hooks;

/* Null unless there are several ranks. */
extern const lw_rank_hooks *lw_ranks;

/* Only a port for several GPUs has it. It comes just after lw_read_settings. */
__attribute__((weak)) void lw_join_ranks(char **arguments);

#endif
