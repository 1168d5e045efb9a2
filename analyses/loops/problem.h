/* Questions for the solver about two runs of a nest's code. Each atom and each product becomes a variable,
 * with what is known of it as a fact, so the true values always satisfy the problem: "no" is certain. The
 * functions that return text give parts of formulas in isl's notation. */
#ifndef LW_ANALYSES_LOOPS_PROBLEM_H
#define LW_ANALYSES_LOOPS_PROBLEM_H

#include "analyses/loops/solver.h"

/* Whatever is no deeper than the problem's shared depth is the same on both sides. */
typedef enum { LW_SHARED, LW_FIRST, LW_SECOND, LW_SIDES } lw_side;

typedef struct {
    const lw_term *term; /* an atom or a product */
    lw_side side;
    const char *name;
    int64_t sample;
} lw_variable;

typedef struct {
    lw_arena *arena;
    lw_solver *solver;
    lw_terms *terms;
    int shared_depth;
    bool needs_true_products;  /* in a sample */
    bool has_full_ranges;      /* state the limits of 32-bit types too */
    bool has_loose_remainders; /* state only the range of a remainder by a size, which spares many cases */
    LW_VEC(lw_variable) variables;
    int names;
    GString *facts[LW_SIDES];
    GString *exact[LW_SIDES]; /* where these hold, the facts fix each variable but the opaque ones */
    bool has_opaque[LW_SIDES];
    int context_choices;
} lw_problem;

lw_problem *lw_problem_new(lw_solver *solver, lw_terms *terms, int shared_depth);
void lw_problem_free(lw_problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lw_problem, lw_problem_free)

const char *lw_value_text(lw_problem *problem, const lw_term *term, lw_side side);
const char *lw_condition_text(lw_problem *problem, const lw_term *condition, lw_side side);
/* That the levels run; that the path's conditions hold; that the subscripts are within their arrays. */
const char *lw_levels_text(lw_problem *problem, const lw_level *level, lw_side side);
const char *lw_path_text(lw_problem *problem, const lw_path *path, lw_side side);
const char *lw_subscripts_text(lw_problem *problem, const lw_subscript *subscripts, lw_side side);
/* That some exact values of the second side's variables satisfy `formula`. They are then forgotten. */
const char *lw_exists_text(lw_problem *problem, const char *formula);

/* Adds the facts of a context, which may be null, that bear on the variables so far. */
void lw_problem_add_context(lw_problem *problem, const lw_context *context);

lw_answer lw_problem_solve(lw_problem *problem, const char *formula);
/* Looks for small exact values that satisfy the formula, and keeps them for lw_problem_sampled. */
bool lw_problem_sample(lw_problem *problem, const char *formula);
bool lw_problem_sampled(const lw_problem *problem, const lw_term *term, lw_side side, int64_t *value);
/* A computable condition under which nothing satisfies `formula`, given that `known` holds; or null. */
const lw_term *lw_problem_exclude(lw_problem *problem, const char *formula, const char *known);

/* Whether a condition holds wherever the levels run and the path is taken. */
bool lw_is_certain(lw_solver *solver, const lw_context *context, const lw_level *level, const lw_path *path,
                   const lw_term *condition);

#endif
