/* What the steps of residency planning share. */
#ifndef LW_ADVISORS_RESIDENCY_KEEPER_H
#define LW_ADVISORS_RESIDENCY_KEEPER_H

#include "advisors/residency.h"
#include "ir/tree.h"

/* What some launches may have done. Classes whose numbers are 64 apart share a bit. */
typedef struct {
    uint64_t copied;  /* the device may hold a copy, which a host write would spoil */
    uint64_t written; /* it may hold the only valid one */
    bool launches;
} lw_traffic;

static const lw_traffic LW_ANY_TRAFFIC = {UINT64_MAX, UINT64_MAX, true};

typedef struct {
    const lw_region *region; /* if it is a region's loop */
    lw_traffic caused;       /* by running it */
    lw_traffic before;       /* by all that may have run when it starts */
    bool is_jumped_into;     /* it, or a part of it, from outside */
} lw_stmt_state;

typedef struct {
    lw_traffic entry;
    bool is_entered; /* by host code, and not only by the original loop of a region */
    bool jumps_back;
    bool is_hot;        /* a host loop that launches nothing calls it */
    bool is_summarized; /* its callers have the hooks for it, and it has none */
} lw_function_state;

typedef struct {
    const lw_stmt *from, *to;
} lw_jump;

typedef struct {
    lw_arena *arena; /* of the result */
    lw_arena *scratch;
    const lw_plan *plan;
    lw_program_facts *facts;
    lw_residency *result;

    lw_stmt_state *stmts;         /* by id */
    lw_function_state *functions; /* likewise */
    LW_VEC(lw_jump) jumps;
    LW_VEC(lw_call_site) calls;
    lw_traffic unseen;       /* of the functions that unseen code may call */
    GHashTable *written;     /* the objects that the device may write */
    GHashTable *copies;      /* from the calls among the result's copies to their lw_traffic */
    GHashTable *macro_names; /* that the user's files define */
    bool has_new_escape;
} lw_keeper;

/* ---- classes.c ---- */

void lw_form_classes(lw_keeper *keeper);
/* Null for an object that no kernel reaches, or whose class has escaped. */
lw_class *lw_tracked_class(const lw_keeper *keeper, const lw_object *object);
uint64_t lw_class_bit(const lw_class *class);
void lw_let_escape(lw_keeper *keeper, lw_class *class, lw_range at, const char *why);
/* The tracked classes that a host access to these objects would need a hook for, after that traffic. */
uint64_t lw_classes_at_risk(const lw_keeper *keeper, const lw_objects *objects, bool writes,
                            lw_traffic traffic);
bool lw_is_at_risk(const lw_keeper *keeper, const lw_object *object, bool writes, lw_traffic traffic);
/* Notes what the device does to these objects. */
void lw_add_traffic(lw_keeper *keeper, lw_traffic *traffic, const lw_objects *objects, bool writes);
lw_traffic lw_region_traffic(lw_keeper *keeper, const lw_region *region);

/* ---- work_arrays.c ---- */

void lw_find_work_arrays(lw_keeper *keeper);

/* ---- launches.c ---- */

/* Finds the jumps and the calls. */
void lw_survey_host(lw_keeper *keeper);
/* Works out the traffic before and within each statement, and chooses the copies. */
void lw_trace_launches(lw_keeper *keeper);
lw_traffic lw_merge_traffic(lw_traffic a, lw_traffic b);
lw_traffic lw_traffic_of_call(const lw_keeper *keeper, const lw_expr *call);
bool lw_is_in_region(const lw_keeper *keeper, const lw_stmt *stmt);
/* A loop that is not `do ... while (0)`. */
bool lw_repeats(const lw_stmt *stmt);

/* ---- needs.c ---- */

/* What one access of the host's needs. */
typedef struct {
    lw_hook hook; /* with no spot, class or sentence yet */
    const lw_objects *objects;
    const lw_expr *access;  /* the place or the pointer; null if a whole function stands behind it */
    const char *by;         /* the function that makes the access, if it is not the code itself */
    const char *allocation; /* an address for a hook on its whole allocation; may be null */
    const char *allocation_condition;
    const lw_var *anchor; /* if that address is always the same: the variable that it is made of */
    bool is_late;         /* a launch within the same code may come first */
} lw_need;
typedef LW_VEC(lw_need) lw_needs;

/* Code that gets its hooks all at once, just before it. */
typedef struct {
    const lw_stmt *stmt;
    const lw_expr *expr; /* one of the statement's own; null for the whole statement */
    lw_traffic before;
} lw_stretch;

/* `*launches` gets the calls and statement expressions in the stretch that launch, and `*within` their
 * traffic. */
lw_needs lw_find_needs(lw_keeper *keeper, lw_stretch stretch, lw_exprs *launches, lw_traffic *within);

/* ---- hooks.c ---- */

void lw_place_hooks(lw_keeper *keeper, const lw_function *function);

#endif
