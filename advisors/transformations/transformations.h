/* Transformations that free a serial loop, or join two ported ones. Each tests whether it is legal and would
 * help, and if so offers C to stand in the loop's place. The new code is plain serial C with the same
 * results, which is then analysed like any other. */
#ifndef LW_ADVISORS_TRANSFORMATIONS_TRANSFORMATIONS_H
#define LW_ADVISORS_TRANSFORMATIONS_TRANSFORMATIONS_H

#include "advisors/advice.h"
#include "advisors/ids.h"
#include "analyses/distances/distances.h"
#include "rewrite/edits.h"

/* One transformation of one loop, while it is worked out. */
typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    const lw_loop *loop;
    const lw_plain_loop *plain;

    const char *id;
    const lw_stmt *last; /* that the code replaces; null if that is just the loop */
    const char *message;
    const char *proviso;  /* what it rests on that is not proven */
    const char *obstacle; /* why else it cannot be applied */
    GString *code;
    int depth;
} lw_draft;

/* Each returns false if it has nothing to offer. */
bool lw_try_interchange(lw_draft *draft);
bool lw_try_wavefront(lw_draft *draft);
bool lw_try_peeling(lw_draft *draft);
bool lw_try_distribution(lw_draft *draft);
bool lw_try_carried_scalars(lw_draft *draft); /* scalar expansion, or a scan */
bool lw_try_array_scan(lw_draft *draft);
bool lw_try_array_expansion(lw_draft *draft);
bool lw_try_fusion(lw_draft *draft);
bool lw_try_copying_members(lw_draft *draft); /* of any loop, so the draft needs no `plain` */

/* ---- drafts.c: questions ---- */

/* The meeting of two references, at least one of them a write; otherwise they "never" meet. A proviso is
 * noted in the draft. */
lw_meeting lw_conflict(lw_draft *draft, const lw_reference *first, const lw_reference *second,
                       const lw_var *inner);
bool lw_is_local_storage(const lw_plain_loop *plain,
                         const lw_reference *reference); /* declared in the body */
bool lw_has_ordered_effect(const lw_plain_loop *plain, size_t first, size_t end);
const lw_scalar *lw_scalar_of(const lw_loop *loop, const lw_var *var); /* null if the facts lack it */
/* Whether no iteration of some statements passes anything to another, as far as can be seen. Variables in
 * `given`, and reads in `saved`, are taken to have been dealt with. Both may be null. */
bool lw_statements_are_free(lw_draft *draft, size_t first, size_t end, const lw_vars *given,
                            const lw_exprs *saved);
/* Whether an expression is a signed integer before any conversion, and so compares as an index does. */
bool lw_is_signed_as_written(const lw_expr *expr);
/* Whether evaluating an expression where the original did not could stop the program. */
bool lw_may_trap(const lw_expr *expr);
bool lw_vars_include(const lw_vars *vars, const lw_var *var);

/* ---- code.c: writing C ---- */

/* Why the loop has no text of its own to edit, or null. */
const char *lw_macro_obstacle(const lw_draft *draft);
/* Why the loop's text cannot be taken apart, or null. */
const char *lw_textual_obstacle(const lw_draft *draft);

/* A line at the current depth. One that ends with "{" opens a level, and one that starts with "}" closes it.
 */
void lw_emit(lw_draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A statement of a loop's body as the user wrote it, with its comments. `edits` may be null. */
void lw_emit_statement(lw_draft *draft, const lw_plain_loop *loop, size_t index, const lw_edits *edits);
void lw_emit_statements(lw_draft *draft, const lw_plain_loop *loop, size_t first, size_t end);
/* Opens a for over the header's index. Null bounds are its own; `end` is excluded. */
void lw_emit_for(lw_draft *draft, const lw_plain_header *header, const char *start, const char *end);

const char *lw_text_of(const lw_draft *draft, const lw_expr *expr);
const char *lw_operand_of(const lw_draft *draft,
                          const lw_expr *expr); /* in parentheses if a sum would need them */
const char *lw_end_of(const lw_draft *draft,
                      const lw_plain_header *header); /* one past the last, counting up */
const char *lw_count_of(const lw_draft *draft,
                        const lw_plain_header *header); /* a long; it may be negative */
const char *lw_position_of(const lw_draft *draft,
                           const lw_plain_header *header); /* of the iteration, from 0 */
const char *lw_grouped(lw_arena *arena, const char *text); /* in parentheses, unless it is one word */
const char *lw_fresh_name(const lw_draft *draft, const char *stem, const char *suffix);

/* An array on the heap that lasts as long as the new code. */
typedef struct {
    const char *name;
    const lw_type *element;
    const char *length;
} lw_temporary;
typedef LW_VEC(lw_temporary) lw_temporaries;

/* Declares a long named `count` that holds the loop's trips, and then the arrays. */
void lw_emit_temporaries(lw_draft *draft, const char *count, const lw_temporaries *arrays);
void lw_emit_frees(lw_draft *draft, const lw_temporaries *arrays);
bool lw_fits_in_temporary(const lw_type *type);

/* ---- scan.c ---- */

/* The arrays and names of a prefix sum in blocks. */
typedef struct {
    const char *count, *steps, *bases, *block, *item, *sum;
    const lw_type *type;
    lw_temporaries arrays;
} lw_scan;

/* Opens the new code. The caller then stores each iteration's increment in `steps`, at its position. */
lw_scan lw_begin_scan(lw_draft *draft, const char *name, const lw_type *type, const char *start);
void lw_emit_scan(lw_draft *draft, const lw_scan *scan);
/* The total before the iteration at a position, which may be `count`. */
const char *lw_scan_total(const lw_draft *draft, const lw_scan *scan, const char *position);

#endif
