/* The rows of a port's check/variants, from which `make tune` builds its variants with no loopwright.
 * src/runtime/check/variants.h gives the format. */
#ifndef LW_ADVISORS_WRITERS_CUDA_TUNING_H
#define LW_ADVISORS_WRITERS_CUDA_TUNING_H

#include "advisors/writers/port.h"

/* A row of the fields up to a null, with '?' for each control character. */
void lw_add_variants_row(GString *out, const char *kind, ...) G_GNUC_NULL_TERMINATED;

/* Appends at most `most` variants of a region's kernels, and then the one that drops them, unless the user
 * has asked for the region. `port` is the plan's. Returns how many plans it made. */
size_t lw_cu_add_variants(GString *out, const lw_plan *plan, const lw_port *port, const lw_loop *loop,
                          size_t most);

#endif
