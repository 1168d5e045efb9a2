/* Keeping data on the device: which memory may stay there between kernels, and what the host code must
 * announce so that it never meets a stale copy. Host code is C whatever the target, so operands are C text,
 * valid where they stand and free of side effects. docs/residency.md has the rules. */
#ifndef LW_ADVISORS_RESIDENCY_H
#define LW_ADVISORS_RESIDENCY_H

#include "advisors/plan.h"

enum { LW_ESCAPED_CLASS = -1 };

/* Objects that one of a kernel's pointers may reach are in one class. */
typedef struct {
    int number;       /* its index */
    const char *name; /* "u, next" */
    lw_objects objects;
    /* Null if it is tracked. Otherwise a sentence on why it must move at every launch. */
    const char *escape;
    lw_range escape_at; /* its file may be null */
} lw_class;

typedef enum {
    LW_HOOK_RANGE,      /* `bytes` bytes from `address`; none if that is not positive */
    LW_HOOK_ALLOCATION, /* all of the allocation that `address` points into */
    LW_HOOK_CLASS,      /* every allocation of a class */
    LW_HOOK_TIMER,      /* a clock is about to be read */
} lw_hook_kind;

typedef enum { LW_HOST_READS, LW_HOST_WRITES, LW_HOST_OVERWRITES } lw_host_use;

typedef struct {
    lw_hook_kind kind;
    lw_host_use use;
    /* The hook runs just before this statement, which starts its own text. It needs braces around both unless
     * the parent is a block, a label or a case within one. The statement is never a region's loop. */
    const lw_stmt *stmt;
    /* If not null, the hook goes before this test or step of the loop `stmt` instead, with a comma. Such a
     * hook has no condition. */
    const lw_expr *expr;
    /* If not null, it goes just after this call within the statement or that expression, and again has no
     * condition. The call launches, and has a value. */
    const lw_expr *launch;
    const char *condition; /* if not null, the hook may only be evaluated when this holds */
    const char *address, *bytes;
    int class_number;          /* CLASS */
    const lw_objects *objects; /* that the access may reach; null for a timer */
    lw_range at;               /* the access that it is for, which may be in a called function */
    const char *why;           /* a sentence for the user */
} lw_hook;

/* A memcpy or memset to be done on whichever side holds the data. The callee's name and the closing
 * parenthesis are written out in the file, at the two ends of the call's range. */
typedef struct {
    const lw_expr *call;
    bool is_fill;     /* memset */
    int class_number; /* of the target */
} lw_device_copy;

typedef struct {
    LW_VEC(lw_class) classes;
    LW_VEC(lw_hook) hooks; /* those at one spot are together, in the order in which they must run */
    LW_VEC(lw_device_copy) copies;
    /* To be registered: a parameter at the start of its function's body, a variable with a `declaration` just
     * after that, and any other at the end of its unit's file. */
    lw_vars variables;
    GHashTable *class_of;  /* from an object to its lw_class */
    GHashTable *region_of; /* from an object to the lw_region that has most to do with it */
    /* Local arrays of which kernels use only copies of their own. They are in no class, and need not be
     * passed. */
    GHashTable *work_arrays;
} lw_residency;

const lw_residency *lw_plan_residency(lw_arena *arena, const lw_plan *plan);
/* The region that a hook on these objects is chiefly for: the busiest that writes one, or else that reads
 * one.
 */
const lw_region *lw_region_behind(const lw_residency *residency, const lw_objects *objects);
/* The number of the class of an array of a region's loop or of one of its kernels', or LW_ESCAPED_CLASS. */
int lw_class_of_array(const lw_residency *residency, const lw_array *array);

#endif
