/* The variants of a port, which `loopwright port` lists in check/variants. Each is another legal way to run
 * one loop, given as edits to the port's files, so that it can be tried where there is no loopwright. The
 * rows are
 *
 *     program  ANCHOR                                 as the store names it
 *     loop     ID SITE FILE FUNCTION LINE MARKS       the last four are how the store knows the loop
 *     variant  KIND SETTINGS MEANING                  of the loop above
 *     edit     PATH BEFORE OLD NEW                    of the variant above; \n, \t and \\ are escapes
 *
 * The kind is "layout" for other kernels, "block" for other blocks in the layout above it, or in the port's
 * own if there is none, and "drop" for the original loop. */
#ifndef LW_CHECK_VARIANTS_H
#define LW_CHECK_VARIANTS_H

#include "support.h"

enum { LW_LOOP_ID = 1, LW_LOOP_SITE, LW_LOOP_FILE, LW_LOOP_FUNCTION, LW_LOOP_LINE, LW_LOOP_MARKS };

typedef struct lw_variant {
    size_t loop;
    const char *settings, *meaning;
    enum { LW_LAYOUT, LW_BLOCK, LW_DROP } kind;
    const struct lw_variant *layout; /* that it is, or has other blocks for; null for the port's own */
    lw_rows edits;
} lw_variant;

typedef struct {
    const char *anchor;
    lw_rows loops;
    lw_variant *items;
    size_t count;
} lw_variants;

/* A variant for each loop, or null where the loop is as the port has it. */
typedef const lw_variant *const *lw_selection;

/* `anchor` is null if there is no such file. */
lw_variants lw_read_variants(const char *path);

/* Makes the files in `copy` those of the port in `folder` with the selection's edits. Returns null, or a
 * sentence on why that cannot be done. The port itself is only read. */
const char *lw_apply_selection(const lw_variants *variants, lw_selection selection, const char *folder,
                               const char *copy);

#endif
