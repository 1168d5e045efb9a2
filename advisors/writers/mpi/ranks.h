/* The part of a CUDA launcher that shares its loop out among MPI's ranks; see src/runtime/ranks/lw_ranks.h.
 * All of this does nothing unless the source `spans_ranks`. */
#ifndef LW_ADVISORS_WRITERS_MPI_RANKS_H
#define LW_ADVISORS_WRITERS_MPI_RANKS_H

#include "advisors/writers/cuda/kernel.h"

/* Decides whether the kernel can be shared out. If so it gets a `box`, and its cut axes run over that. */
void lw_cu_prepare_ranks(lw_cu_kernel *kernel);
/* After its arrays and its results have been described. */
void lw_cu_describe_to_ranks(const lw_cu_kernel *kernel);

/* In touches.c. */
bool lw_cu_is_summed_by_ranks(const lw_loop *loop, const lw_array *array);
void lw_cu_write_touches(const lw_cu_kernel *kernel);

#endif
