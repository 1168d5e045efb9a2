/* From a directive's text to its record, for pragmas.c. */
#ifndef LW_FRONT_CLAUSES_H
#define LW_FRONT_CLAUSES_H

#include "ir/directives.h"

/* Where names are looked up. */
typedef struct {
    lw_arena *arena;
    const lw_program *program;
    const lw_directive *directive; /* its unit and its statements are set */
} lw_scope;

/* ---- clauses.c ---- */

/* Whether a pragma that starts so is a directive, or was meant as one. */
bool lw_looks_like_directive(const char *text);
/* `text` is all after the word `pragma`, with macros expanded. */
void lw_parse_directive(lw_arena *arena, const lw_program *program, lw_directive *directive,
                        const char *text);

/* The same two, for `#pragma lw` and `#pragma mint`. */
bool lw_looks_like_steering(const char *text);
void lw_parse_steering(lw_arena *arena, const lw_program *program, lw_directive *directive, const char *text);

/* ---- clause_exprs.c ---- */

const lw_expr *lw_parse_clause_value(const lw_scope *scope, const char *text);
/* Its `var` is null if it does not start with a variable that is in scope. */
lw_item lw_parse_item(const lw_scope *scope, const char *text);

#endif
