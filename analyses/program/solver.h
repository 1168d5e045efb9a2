/* The solver of the points-to analysis. It knows nothing of C: nodes hold sets of locations, and rules move
 * locations between nodes until nothing changes.
 *
 * Fields are told apart by byte offset, so casts and unions need no care. A set that grows too large is
 * replaced by the outside, and its members escape; that keeps the work linear in the size of the program. */
#ifndef LW_ANALYSES_PROGRAM_SOLVER_H
#define LW_ANALYSES_PROGRAM_SOLVER_H

#include "analyses/program/program.h"

typedef struct lw_node lw_node;
typedef struct lw_location lw_location;
typedef struct lw_cell lw_cell;

/* A piece of memory. The local of a cloned function has one in each clone, all with the same object. */
typedef struct {
    lw_object *object; /* null for a struct on its way out of a function */
    bool escapes;
    lw_node *address;
    bool would_escape; /* if code that never runs did */
    LW_VEC(lw_location *) locations;
    LW_VEC(lw_cell *) cells;
} lw_storage_area;

/* The byte offsets `offset + k * stride`, or if `width` is not 0 anywhere in as many bytes from each. */
struct lw_location {
    lw_storage_area *area;
    int64_t offset, stride, width;
    bool moved_back;
    uint32_t id;
};

typedef enum {
    LW_RULE_COPY,      /* `other` gets the location */
    LW_RULE_MEMBER,    /* it gets the location `amount` bytes further on */
    LW_RULE_STEP,      /* it gets those any multiple of `amount` bytes away */
    LW_RULE_STEP_BACK, /* likewise, for a pointer that is moved backwards */
    LW_RULE_ARRAY,     /* it gets the `amount` bytes from there, which arithmetic will not leave */
    LW_RULE_LOAD,      /* it gets the pointers in the `amount` bytes there */
    LW_RULE_STORE,     /* those bytes get what it holds */
    LW_RULE_CALL,      /* the client is told of the callee */
} lw_rule_kind;

typedef struct {
    lw_rule_kind kind;
    bool exact_only; /* it ignores locations whose offset is vague */
    lw_node *other;
    union {
        int64_t amount;
        void *call;
    };
} lw_rule;

struct lw_node {
    LW_VEC(lw_location *) locations;
    LW_VEC(lw_rule) rules;
    uint32_t id, locations_done, rules_done;
    bool is_queued, is_full, has_outside;
};

typedef struct {
    lw_arena *arena;
    /* `callee` is a function, or the outside. */
    void (*on_call)(void *client, void *call, const lw_object *callee);
    void (*on_escape)(void *client, const lw_function *function);
    void *client;

    lw_storage_area *outside;
    /* Set while code that never runs is read. It takes the outside's place, so that such code lets nothing
     * escape that the rest of the program uses. */
    lw_storage_area *stand_in;
    lw_node *escaped; /* whatever flows here escapes */
    int64_t budget;   /* of steps; once it is spent, sets are kept small */
    bool is_settled;  /* only questions are asked from now on, so nothing more may escape */

    LW_VEC(lw_node *) queue;
    LW_VEC(lw_storage_area *) escaping;
    GHashTable *members, *edges;
    uint32_t node_count, location_count;
} lw_solver;

/* The caller has set the fields down to `client`, and `budget`. */
void lw_solver_start(lw_solver *solver, lw_object *outside);
void lw_solve(lw_solver *solver);

/* Whether a caller that the program lacks could name the object, so that the stand-in covers it. */
bool lw_may_be_passed(const lw_object *object);

lw_node *lw_new_node(lw_solver *solver);
lw_storage_area *lw_new_area(lw_solver *solver, lw_object *object);
/* An area with no fields, whose pointers all lead back to it. */
lw_storage_area *lw_new_closed_area(lw_solver *solver, lw_object *object);

/* A null node holds nothing, and each of these accepts one. */
void lw_add_rule(lw_solver *solver, lw_node *node, lw_rule rule);
void lw_flow(lw_solver *solver, lw_node *from, lw_node *to);
/* A new node, fed from `from` by one rule. */
lw_node *lw_derive(lw_solver *solver, lw_node *from, lw_rule_kind kind, int64_t amount);
lw_node *lw_either(lw_solver *solver, lw_node *a, lw_node *b);

#endif
