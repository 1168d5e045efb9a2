/* What the parts of the checker share. */
#ifndef LW_ANALYSES_DIRECTIVES_CHECKER_H
#define LW_ANALYSES_DIRECTIVES_CHECKER_H

#include "analyses/directives/check.h"
#include "analyses/directives/ids.h"

typedef struct {
    lw_check_input input;
    lw_findings findings;
    GHashTable
        *overlaps; /* from a loop's directive that the trace has met to itself if its arrays may overlap */
    GHashTable *protectors; /* from a place to the directive that keeps other threads from it */
} lw_checker;

/* ---- check.c ---- */

/* A directive has one finding on each subject, the gravest. One that loses is returned all the same. */
lw_finding *lw_report(lw_checker *c, const lw_directive *directive, const void *subject, lw_severity severity,
                      const char *id, const char *format, ...) G_GNUC_PRINTF(6, 7);
void lw_add_clue(lw_checker *c, lw_finding *finding, lw_range at, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* ---- fixes.c ---- */

lw_fix lw_fix_by_adding(lw_arena *arena, const lw_directive *directive, const char *opening,
                        const char *item);
/* Moves an item out of its clause and into a new one, which starts with `opening`: "copy(". */
lw_fix lw_fix_by_moving(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                        const lw_item *item, const char *opening);
lw_fix lw_fix_by_lengthening(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                             const lw_item *item, int64_t elements);
/* Gives a directive a line of its own, before the text at `start`. */
lw_fix lw_fix_by_inserting(lw_arena *arena, const char *pragma, const lw_range *start);
/* The item as the user wrote it; null if a macro did. */
const char *lw_spelling_of(lw_arena *arena, const lw_directive *directive, const lw_clause *clause,
                           const lw_item *item);
lw_fix lw_fix_by_atomic(lw_arena *arena, const lw_directive *directive, const lw_stmt *stmt);

/* ---- teams.c ---- */

/* The threads, gangs or lanes that share out one directive's iterations. */
typedef struct {
    const lw_directive *directive;
    const lw_directive *creator; /* that starts them; null if a caller does */
    lw_stmts loops;              /* its own, and those collapsed with it */
    bool is_simd;                /* lanes in step, which keep the order of the statements */
    int64_t safe_length;         /* of those; 0 for any */
    lw_vars varying;             /* private variables in which the threads may differ as the loop starts */
    bool asks_thread;            /* its region asks which thread it is */
} lw_team;

/* False if the directive lets no two iterations run at once. */
bool lw_team_of(lw_checker *c, const lw_directive *directive, lw_team *team);
/* The same for the code of a parallel region, which every thread runs. It has no loops. */
bool lw_team_of_region(lw_checker *c, const lw_directive *directive, lw_team *team);
lw_stmts lw_associated_loops(lw_checker *c, const lw_directive *directive);
const lw_var *lw_index_of(const lw_stmt *loop); /* may be null */
bool lw_clause_constant(lw_checker *c, const lw_directive *directive, const char *name, int64_t *value);

/* Why each of a team has a variable to itself. The clause is null if that goes without saying. */
typedef struct {
    bool is_private;
    const lw_directive *directive;
    const lw_clause *clause;
    const lw_item *item;
} lw_privacy;
lw_privacy lw_privacy_in(lw_checker *c, const lw_team *team, const lw_var *var);
/* Whether a directive within the team's, around `stmt`, has a copy of its own that it does not hand back. */
bool lw_is_private_further_in(lw_checker *c, const lw_team *team, const lw_var *var, const lw_stmt *stmt);
/* Whether a data clause names the variable, on the directive or on a data region around it. */
bool lw_is_visibly_mapped(const lw_directive *directive, const lw_var *var);
bool lw_is_among(const lw_vars *vars, const lw_var *var);

void lw_find_protectors(lw_checker *c);
/* Whether the two places are never used at once by two of the team. */
bool lw_exclude_each_other(const lw_checker *c, const lw_expr *a, const lw_expr *b);

/* ---- uses.c ---- */

/* One read or write of a named variable, or of an element or member of it. */
typedef struct {
    const lw_var *var;
    const lw_expr *place;
    const lw_expr *assignment; /* the ASSIGN or STEP that writes it; null for a read */
    const lw_stmt *stmt;
    bool is_conditional; /* loops apart */
    bool in_callee;
} lw_use;
typedef LW_VEC(lw_use) lw_uses;

/* In the order of evaluation. With `follows_calls`, also the called functions' uses of static storage, and in
 * a loop what they write through a scalar's address. */
lw_uses lw_uses_in(lw_checker *c, const lw_stmt *stmt, bool follows_calls);
/* A read that gets what `var` holds when `stmt` ends, with no write anywhere between; or null. */
const lw_expr *lw_sure_read_after(lw_checker *c, const lw_stmt *stmt, const lw_var *var);
/* The first call in the statement, or in what it calls, of a function whose name `pattern` matches. */
const lw_expr *lw_find_call(const lw_stmt *stmt, const char *pattern);
bool lw_expr_names(const lw_expr *expr, const lw_var *var);
bool lw_stores_constant(const lw_expr *expr); /* as `x = 1` does */

/* ---- The checks ---- */

void lw_check_scalars(lw_checker *c, const lw_team *team);    /* scalars.c */
void lw_check_arrays(lw_checker *c, const lw_team *team);     /* races.c */
void lw_check_region(lw_checker *c, const lw_team *team);     /* regions.c */
void lw_check_coalescing(lw_checker *c, const lw_team *team); /* regions.c */
void lw_check_data(lw_checker *c);                            /* trace_statements.c */

/* In scalars.c: "reduction(+:", or null if no clause combines so. */
const char *lw_reduction_opening(lw_arena *arena, lw_combine combine);
/* Reports a reduction clause whose operator is not the way in which `update` combines. */
void lw_check_operator(lw_checker *c, lw_privacy privacy, lw_combine combine, const lw_expr *update);

#endif
