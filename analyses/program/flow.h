/* Turning C into the solver's rules. flow.c reads statements and expressions, and flow_calls.c calls.
 * The node of a pointer holds what it points to; that of a struct holds where the struct is stored. */
#ifndef LW_ANALYSES_PROGRAM_FLOW_H
#define LW_ANALYSES_PROGRAM_FLOW_H

#include "analyses/program/facts.h"

enum { LW_POINTER_SIZE = sizeof(void *) };

/* One reading of a function's body, with its own nodes for the locals. */
struct lw_instance {
    lw_program_facts *facts;
    lw_solver *solver;
    const lw_function *function; /* null for the initialisers of globals, and for questions */
    const lw_expr *site;         /* of a clone: the outermost call that it serves */
    lw_node *result;
    GHashTable *locals;
};

typedef struct {
    lw_node *node;
    const lw_type *type;
} lw_value;

lw_node *lw_flow_value(lw_instance *in, const lw_expr *expr);
void lw_flow_body(lw_instance *in);
void lw_flow_globals(lw_instance *in);
/* Gives a value to a variable, whose type may differ as it can without a prototype. */
void lw_flow_into_var(lw_instance *in, const lw_var *var, lw_value value);
/* The value as one of another type. A pointer that becomes an integer escapes. */
lw_node *lw_flow_convert(lw_instance *in, lw_value value, const lw_type *type);
/* Copies the pointers in an object of that type from one address to another. */
void lw_flow_copy(lw_instance *in, lw_node *to, lw_node *from, const lw_type *type);
void lw_flow_store(lw_instance *in, lw_node *address, lw_node *pointer);
void lw_flow_escape(lw_instance *in, lw_node *node);
/* The largest number of bytes known to divide every step of a pointer to the type. */
int64_t lw_step_size(const lw_type *type);

lw_node *lw_flow_call(lw_instance *in, const lw_expr *expr);
lw_node *lw_function_address(lw_program_facts *facts, const lw_function *function);

#endif
