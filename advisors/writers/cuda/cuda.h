/* The CUDA target. docs/ports.md describes what it writes. */
#ifndef LW_ADVISORS_WRITERS_CUDA_CUDA_H
#define LW_ADVISORS_WRITERS_CUDA_CUDA_H

#include "advisors/writers/port.h"

extern const lw_target lw_cuda_target;

/* For a target that adds to CUDA's port. */
const char *lw_cu_refusal_on_ranks(lw_arena *arena, const lw_plan *plan, const lw_region *region);
/* How the ranks share out a region that is not refused. */
typedef struct lw_cu_cutting {
    const char *why_whole;       /* null if they do */
    lw_loops loops[LW_MAX_AXES]; /* then, those of each axis that is cut */
} lw_cu_cutting;
lw_cu_cutting lw_cu_cutting_of(lw_arena *arena, const lw_plan *plan, const lw_region *region);
lw_port *lw_cu_write_for(const lw_target *target, lw_arena *arena, const lw_plan *plan, GError **error);

#endif
