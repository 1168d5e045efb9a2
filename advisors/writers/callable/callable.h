/* A port as a shared library, whose functions Python calls on arrays of its own.
 *
 * The caller is not among the files, so a model of it is added to them: a wrapper for each function, and a
 * `main`, never run, that calls those again and again. The program is then whole, and is planned as any
 * other.
 */
#ifndef LW_ADVISORS_WRITERS_CALLABLE_CALLABLE_H
#define LW_ADVISORS_WRITERS_CALLABLE_CALLABLE_H

#include "advisors/writers/port.h"

/* The flag that moves the program's own `main` out of the model's way. */
#define LW_MAIN_RENAMED "-Dmain=lw_unused_main"

typedef LW_VEC(const lw_file *) lw_modelled_files;

/* The files that define the functions, each with the model after its text. None, with an error, if a function
 * is missing or has a type that Python cannot pass. */
lw_modelled_files lw_add_caller_model(lw_arena *arena, const lw_program *program, const lw_strings *names,
                                      GError **error);

typedef struct {
    const lw_function *function, *wrapper;
    const lw_object **objects; /* for each parameter, the array that only it is given; null for a number */
} lw_callable;

typedef struct lw_callables {
    LW_VEC(lw_callable) functions;
    lw_loan loan;
    const lw_object *any_array; /* which each of the pointers may point to */
} lw_callables;

/* Finds the model in a program that was read with it. Fails if a function may keep or free an argument. */
const lw_callables *lw_find_callables(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                                      const lw_strings *names, GError **error);

/* Adds to a CUDA port what builds it as a library, and interface.json, which describes that. */
const lw_port *lw_as_library(lw_arena *arena, const lw_port *port, const lw_plan *plan,
                             const lw_callables *callables);

/* In model.c. The type in which a wrapper takes a parameter. */
const char *lw_passed_type(const lw_type *type);
/* In keeping.c. */
bool lw_check_arguments_are_let_go(const lw_program *program, lw_program_facts *whole,
                                   const lw_callables *callables, GError **error);
/* In interface.c. */
const char *lw_interface_text(lw_arena *arena, const lw_plan *plan, const lw_callables *callables);

#endif
