/* Unified diffs, made by diff(1). */
#ifndef LW_REWRITE_DIFF_H
#define LW_REWRITE_DIFF_H

#include "base/arena.h"

/* From a/LABEL to b/LABEL, in the texts' own bytes; empty if they are the same. Null on failure. */
const char *lw_unified_diff(lw_arena *arena, const char *label, const char *before, size_t before_size,
                            const char *after, size_t after_size, GError **error);

#endif
