/* What keeps a loop's kernels from being faster. The seconds are the cost model's, for one launch. */
#ifndef LW_ADVISORS_LIMITS_H
#define LW_ADVISORS_LIMITS_H

#include "advisors/plan.h"

typedef enum {
    LW_LIMIT_MEMORY,
    LW_LIMIT_ARITHMETIC,
    LW_LIMIT_LAUNCH,
    LW_LIMIT_TRANSFERS,
    /* The steps that one thread takes in turn: where the threads do not fill the device, and where they do.
     */
    LW_LIMIT_FEW_THREADS,
    LW_LIMIT_LATENCY,
    /* The cache's service of accesses: where many are not coalesced, and where they are. */
    LW_LIMIT_SCATTER,
    LW_LIMIT_CACHE,
    LW_LIMIT_ATOMICS,
} lw_limit_kind;

typedef struct {
    lw_limit_kind kind;
    double seconds;
} lw_limit;

typedef struct {
    const lw_kernel *kernel;
    lw_device_cost cost;
    LW_VEC(lw_limit) limits; /* those that take any time, the longest first; never empty */
    /* The branches and loops whose tests may differ between neighbouring threads. The model has no term for
     * them. */
    lw_stmts divergent;
} lw_kernel_limits;

typedef struct {
    const lw_loop *loop;
    const lw_machine *machine;
    bool is_planned; /* otherwise these are the kernels that it would have */
    double runs;
    lw_size_basis basis; /* the least trusted of its sizes */
    LW_VEC(lw_kernel_limits) kernels;
    /* Of one run with all its kernels. Zero if no port was timed; then the transfers are estimated too. */
    double measured_seconds;
    double operations, bytes, estimated_seconds;
} lw_limits;

/* Of the region that `loop` is or is within, or else of `loop`. Null if it can have no kernel. */
const lw_limits *lw_limits_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);

#endif
