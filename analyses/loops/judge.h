/* The steps from a nest's model to its verdict. */
#ifndef LW_ANALYSES_LOOPS_JUDGE_H
#define LW_ANALYSES_LOOPS_JUDGE_H

#include "analyses/loops/dependence.h"

typedef LW_VEC(lw_reason) lw_reasons;

typedef struct {
    lw_nest *nest;
    lw_loop *loop;
    lw_reasons serial, unknown, reductions;
    lw_needs needs;
    int pairs_tested;
    bool trusts_subscripts;    /* a pair that cannot be decided counts as independent */
    bool could_watch, watches; /* see unset.c */
} lw_judgement;

/* A new model with its facts, in an arena of its own. */
lw_nest *lw_model_and_judge(const struct lw_recipe *recipe);
void lw_add_reason(lw_judgement *j, lw_reasons *list, const char *id, lw_range at, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

void lw_tidy_subscripts(lw_nest *nest);
/* A short or unsigned subscript could wrap round. It is taken not to, by proof or under a guard. */
void lw_drop_conversions(lw_nest *nest, lw_touch *touch, lw_needs *needs);

/* Marks the touches that are updates only because two pointers are equal. */
void lw_find_aliased_updates(lw_nest *nest);
/* Adds the guards that extremes joined by `else` need, or else makes near misses of them. */
void lw_judge_rivals(lw_judgement *j);
/* Fills in the loop's scalars and inputs, and marks the touches of cells. */
void lw_judge_scalars(lw_judgement *j);
void lw_note_nan_risks(lw_judgement *j, const lw_update_form *form); /* which may be null */
/* Tests each written array against itself, and fills in the loop's updates. */
void lw_judge_arrays(lw_judgement *j);
/* Tests the arrays against each other and against the variables, and adds the guards that keep them apart.
 * False if there are two that no guard can. */
bool lw_judge_overlaps(lw_judgement *j);
/* Marks the separations in which the second array is only read, and only where the first is touched too, as
 * in `r[i][j] = v[i][j] - ...`. If the two are one array, that adds no pair of touches to those already
 * tested. */
void lw_find_mirrors(lw_judgement *j);

/* Whether each iteration uses the array afresh: yes, no, or LW_GAVE_UP for "perhaps". If yes, sets its role,
 * and adds to the separations what sizes that needs. If it `is_trusted`, a read that may follow a write does.
 */
lw_answer lw_try_scratch(lw_nest *nest, lw_memory *memory, bool is_trusted);
/* Whether it would be a work array, but for elements that the loop only reads. */
bool lw_is_partly_preset(lw_nest *nest, const lw_touches *touches);

/* The slices to which subscripts that follow the data seem meant to keep. If there are any, replaces the
 * touches by copies that do. */
lw_slices lw_confine_touches(const lw_nest *nest, lw_touches *touches);

/* If the judgement `watches`, these make a variable private under a check in the kernel, and return true. If
 * not, they only note that it could. */
bool lw_watch_scalar(lw_judgement *j, const lw_usage *usage);
bool lw_watch_array(lw_judgement *j, lw_memory *memory);

/* The touches of a memory in the loop, less those that repeat an earlier one. */
lw_touches lw_distinct_touches(lw_nest *nest, const lw_memory *memory);
bool lw_touch_same_cell(const lw_touch *a, const lw_touch *b);
/* Whether two touches of one memory can overlap at all, in any iterations. */
bool lw_may_meet(lw_nest *nest, const lw_touch *a, const lw_touch *b);

/* Appends the guards for `needs` that are not there yet. Fails if one cannot be computed before the loop. */
bool lw_make_guards(const lw_nest *nest, const lw_needs *needs, lw_guards *guards);
void lw_add_guard(lw_arena *arena, lw_guards *guards, lw_guard guard);
/* Explains each of the judgement's needs in the loop's reasons. */
void lw_explain_needs(lw_judgement *j, lw_reasons *reasons);

/* Whether `body` holds a goto, or a break or continue of `loop`. */
bool lw_has_jump(const lw_stmt *body, const lw_stmt *loop);

/* Whether two touches are independent in `relation`, given the needs that this appends. */
bool lw_are_independent(lw_nest *nest, lw_relation relation, const lw_touch *a, const lw_touch *b,
                        lw_needs *needs);
/* Appends the lasting guards for `needs`, and for all that keeps the root's arrays apart when its iterations
 * are regrouped. Fails if they cannot be kept apart. */
bool lw_finish_guards(const lw_loop *root, lw_needs *needs, bool allows_mirrors, lw_guards *guards);

#endif
