/* What each operation computes, as IR whose meaning in C is NumPy's: integers wrap round, nothing traps, and
 * a NaN wins an extreme. */
#ifndef LW_ARRAYS_FORMULAS_H
#define LW_ARRAYS_FORMULAS_H

#include "arrays/batch.h"
#include "ir/build.h"

/* A formula may first need statements, which it appends to `statements`. */
typedef struct {
    lw_arena *arena;
    const lw_bc_task_outline *task;
    lw_stmts *statements;
} lw_bc_formula;

const lw_type *lw_bc_c_type(lw_bc_type type);
const lw_expr *lw_bc_convert(const lw_bc_formula *f, const lw_expr *x, const lw_type *type);
/* The inputs, from 1 on, have been converted, and may be evaluated more than once. */
const lw_expr *lw_bc_apply(const lw_bc_formula *f, const lw_expr *const *inputs);
/* The place that an index picks among `extent`; `*is_in_range` gets the test of that. */
const lw_expr *lw_bc_resolve_index(const lw_bc_formula *f, const lw_expr *index, const lw_expr *extent,
                                   const lw_expr **is_in_range);
/* Adds `term` to a place, which an atomic update can do. */
void lw_bc_add_to(const lw_bc_formula *f, const lw_expr *place, const lw_expr *term);

/* The variables in which a reduction, a scan or a matrix product builds up its result. They are written in
 * the forms that the loop analysis knows. */
enum { LW_BC_MOST_TOTALS = 3 };
typedef struct {
    int count;
    const lw_var *vars[LW_BC_MOST_TOTALS]; /* with their initialisers */
} lw_bc_totals;

lw_bc_totals lw_bc_new_totals(const lw_bc_formula *f);
/* `position` counts along the active axes. */
void lw_bc_accumulate(const lw_bc_formula *f, const lw_bc_totals *totals, const lw_expr *const *inputs,
                      const lw_expr *position);
/* Takes the totals of one part of a search for a place into those of the whole. */
void lw_bc_merge_places(const lw_bc_formula *f, const lw_bc_totals *whole, const lw_bc_totals *part);
/* The result, from the values of the totals. */
const lw_expr *lw_bc_conclude(const lw_bc_formula *f, const lw_expr *const *totals);

#endif
