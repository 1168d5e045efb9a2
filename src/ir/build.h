/* Programs that no parser made. A front end or a transformation puts statements together from shared parts,
 * copies them so that no node stands twice, and links the copy. */
#ifndef LW_IR_BUILD_H
#define LW_IR_BUILD_H

#include "ir/tree.h"

/* ---- Making. As in tree.h, nothing is converted unless a comment says so. ---- */

const lw_expr *lw_make_value(lw_arena *arena, const lw_var *var); /* a load of it */
const lw_expr *lw_make_integer(lw_arena *arena, const lw_type *type, int64_t value);
const lw_expr *lw_make_real(lw_arena *arena, const lw_type *type, double value);
const lw_expr *lw_make_unary(lw_arena *arena, lw_op op, const lw_expr *operand);
/* `array` is a pointer's value, or a place that is an array. */
const lw_expr *lw_make_element(lw_arena *arena, const lw_expr *array, const lw_expr *subscript);
/* Of the C library. `second` may be null. */
const lw_expr *lw_make_library_call(lw_arena *arena, const char *name, const lw_type *result,
                                    const lw_expr *first, const lw_expr *second);
const lw_type *lw_variable_array_of(lw_arena *arena, const lw_type *element, const lw_expr *length);

const lw_stmt *lw_make_block(lw_arena *arena, lw_stmts children);
const lw_stmt *lw_make_declaration(lw_arena *arena, const lw_var *var);
/* With an `op`, a compound assignment. The value is converted to the place's type. */
const lw_stmt *lw_make_assignment(lw_arena *arena, const lw_expr *place, lw_op op, const lw_expr *value);
const lw_stmt *lw_make_if(lw_arena *arena, const lw_expr *test, const lw_stmt *body);
/* for (long index = 0; index < bound; index++), which gives the index its initialiser. */
const lw_stmt *lw_make_counting_loop(lw_arena *arena, lw_var *index, const lw_expr *bound, lw_stmts body);

/* ---- Copying. The statements must have no labels and no jumps. ---- */

typedef struct lw_copier {
    lw_arena *arena;
    /* May be null. Returns what is to stand for a node, or null if that is to be copied. */
    const lw_expr *(*replace)(struct lw_copier *copier, const lw_expr *expr);
    /* If null, only variables that the copied statements declare get copies. Otherwise all do, and this may
     * change each one as it is made. */
    void (*adapt)(struct lw_copier *copier, const lw_var *original, lw_var *copy, bool is_declared);
    void *data;
    GHashTable *copies; /* of variables and of lengths, made when first needed */
} lw_copier;

const lw_stmt *lw_copy_stmt(lw_copier *copier, const lw_stmt *stmt);
const lw_expr *lw_copy_expr(lw_copier *copier, const lw_expr *expr);
/* From now on `copy` stands for `original`. */
void lw_substitute(lw_copier *copier, const lw_var *original, const lw_var *copy);

/* ---- Linking ---- */

/* A program with one function, whose parameters are the variables that `body` uses and does not declare.
 * It takes over the nodes, which must be fresh from a copier that has `adapt`. Each statement gets a line of
 * its own in a file called `name`. */
const lw_program *lw_link_body(lw_arena *arena, const char *name, const lw_stmt *body);

#endif
