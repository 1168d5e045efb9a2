/* A kernel language other than CUDA's. Its target shares the edits, the launchers and the frame of each
 * kernel with CUDA, and spells types, expressions and definitions in its own way. Each kernel is then a
 * source of its own, whose `language` is set. The frame's text keeps to what C++ and GLSL have in common. */
#ifndef LW_ADVISORS_WRITERS_CUDA_LANGUAGE_H
#define LW_ADVISORS_WRITERS_CUDA_LANGUAGE_H

#include "advisors/writers/cuda/kernel.h"

struct lw_cu_language {
    const char *target, *name;
    const char *header, *suffix; /* that a file of launchers includes, and has */
    const char *search_header;   /* that it includes too if it has a neighbour search */
    const char *sweeps_header;   /* and if it blocks in time */
    bool (*is_reserved)(const char *name);

    /* Each stands in for the lw_cu_ function of its name. */
    const char *(*declaration)(lw_cu_source *source, const lw_type *type, const char *name);
    const char *(*converted)(lw_cu_printer *printer, const lw_expr *value, const lw_type *type);
    lw_cu_code (*cast)(lw_cu_printer *printer, const lw_type *type, const lw_expr *value);
    lw_cu_code (*address_of)(lw_cu_printer *printer, const lw_expr *place);
    const char *(*initializer)(lw_cu_printer *printer, const lw_type *type, const lw_expr *init);
    const char *(*test_text)(lw_cu_printer *printer, const lw_expr *expr);
    const char *(*effect)(lw_cu_printer *printer, const lw_expr *expr);

    /* Any node that neither the frame nor the dialect has taken. */
    lw_cu_code (*node)(lw_cu_printer *printer, const lw_expr *expr);
    /* Likewise for a statement. False if it is to be printed as in C. */
    bool (*stmt)(lw_cu_printer *printer, const lw_stmt *stmt);
    /* Likewise for a variable of the thread's own. */
    bool (*declare)(lw_cu_printer *printer, const lw_var *var);
    /* A test that never fails, with which each iteration of this loop must begin; or null. */
    const char *(*first_test)(lw_cu_printer *printer, const lw_stmt *loop);
    /* The number behind a named pointer; or with `value`, the store there. */
    const char *(*cell)(lw_cu_source *source, const lw_type *type, const char *pointer, const char *value);
    /* An atomic update of `place`: by lw_atomic if there is a `term`, and otherwise to `value`, which reads
     * lw_old. */
    lw_cu_code (*atomic)(lw_cu_printer *printer, const lw_update *update, const char *combiner,
                         const char *term, const char *value);
    /* Opens the loops over a thread's strips along x, y or z. The frame closes them. */
    void (*open_strips)(lw_cu_printer *printer, char axis, const char *trips, const char *number);
    /* Makes the reductions take a bundle, and gives it this language's type, and its size. */
    void (*bundle)(lw_cu_kernel *kernel, lw_cu_bundle *bundle);
    /* Turns the printed kernel into a file, and declares it to the launcher. */
    void (*define)(lw_cu_kernel *kernel, const char *comment);
    /* Likewise for the kernel that runs first, which is printed as a part of the loop's own.
     */
    void (*define_first)(lw_cu_kernel *kernel, const char *comment, const lw_strings *parameters,
                         const char *body);
    /* Before a sweep's point is printed. Returns the type in which its values are stored. */
    const char *(*begin_point)(lw_cu_sweep *sweep);
    /* Turns the printed point into a file of passes, and declares it to the launcher. */
    void (*define_point)(lw_cu_sweep *sweep, const char *comment);
    /* Declares how a team adds up numbers of that type. */
    void (*declare_sum)(lw_cu_source *source, const lw_type *type);
    /* Declares and names its form of lw_own_sums. */
    const char *(*sums_type)(lw_cu_source *source, const lw_type *type, size_t count);
    /* The Makefile, the README and the runtime. */
    void (*add_files)(lw_arena *arena, lw_port *port);
};

/* A target's `refusal` and `write`. Only the first takes a null language, for CUDA. */
const char *lw_cu_refusal_in(const lw_cu_language *language, lw_arena *arena, const lw_plan *plan,
                             const lw_region *region);
const lw_port *lw_cu_write_in(const lw_cu_language *language, lw_arena *arena, const lw_plan *plan,
                              GError **error);

#endif
