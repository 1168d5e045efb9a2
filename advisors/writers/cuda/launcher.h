/* A launcher is the function that the host calls in place of a region's loop. It describes the loop's data to
 * the runtime and starts its kernels, or returns 0 so that the original runs. */
#ifndef LW_ADVISORS_WRITERS_CUDA_LAUNCHER_H
#define LW_ADVISORS_WRITERS_CUDA_LAUNCHER_H

#include "advisors/residency.h"
#include "advisors/writers/cuda/printer.h"

/* What the host passes for one parameter. */
typedef struct {
    const lw_var *var;
    const char *type; /* in C that needs none of the user's types */
    bool by_address;
    bool is_result;
    bool is_hidden; /* the loop cannot name it: it is in another file, or a local hides it */
    /* If not null, the flat length of this type is passed. It is `length_depth` stars from `var`. */
    const lw_type *array;
    int length_depth;
} lw_cu_argument;

typedef struct {
    const lw_expr *load;
    const char *name;
} lw_cu_named_load;

typedef struct {
    const char *name;
    const char *where; /* "heat.c:31" */
    const lw_region *region;
    lw_guards guards;              /* all that the kernels may rely on, whether checked or assumed */
    const lw_residency *residency; /* null if all memory counts as escaped */
    LW_VEC(lw_cu_argument) arguments;
    const char
        *tiny_estimate; /* of a run's time, in C on the arguments a1, a2...; null if it is always called */
    bool hands_over;    /* the original loop may call it again, to run the iterations that are left */

    lw_cu_printer *printer;
    lw_strings parameters;
    const char *note, *why_whole; /* on several ranks: how it is shared out, and if it is not, why */
    const char *trips;            /* the variable */
    GHashTable *data;             /* from each lw_array that has been described to the name of its lw_data */
    GHashTable *gathers;          /* the arrays for which lw_gathered_by has been written */
    LW_VEC(lw_cu_named_load) loads; /* that the launcher keeps in variables */
    const lw_expr *condition;       /* the outermost ?:, && or || that is being printed, or null */
} lw_cu_launcher;

/* One that has no lines yet. */
lw_cu_launcher *lw_cu_new_launcher(lw_cu_source *source, const lw_region *region, const char *name,
                                   const lw_residency *residency);
/* Adds the region's kernels and launcher to the source. `name` must be unique in the program. */
const lw_cu_launcher *lw_cu_write_region(lw_cu_source *source, const lw_region *region, const char *name,
                                         const lw_residency *residency);

/* Whether the launcher is given the variable's address and not its value. */
bool lw_cu_is_in_memory(const lw_cu_launcher *launcher, const lw_var *var);
/* The `expr` of a launcher's dialect. It may add lines that must come before the expression's own. */
lw_cu_code lw_cu_print_entry(lw_cu_printer *printer, const lw_expr *expr);
/* Once the size test has been printed. Null if the loop runs once, or the estimate might fault. */
const char *lw_cu_tiny_estimate(const lw_cu_launcher *launcher);
/* Keeps an entry expression's value in a variable of the launcher, and returns its name. */
const char *lw_cu_evaluate(lw_cu_launcher *launcher, const char *name, const lw_expr *expr);
/* Whether a static variable is declared where the host cannot reach it from before the loop. */
bool lw_cu_is_enclosed(const lw_loop *loop, const lw_var *var);

#endif
