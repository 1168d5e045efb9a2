/* Kernels with an lw_method. The runtime's lw_search.cuh, lw_direct_sum.cuh and lw_colours.cuh show the text.
 */
#ifndef LW_ADVISORS_WRITERS_CUDA_METHODS_H
#define LW_ADVISORS_WRITERS_CUDA_METHODS_H

#include "advisors/methods.h"
#include "advisors/writers/cuda/kernel.h"

/* A statement whose terms go to an lw_own_sums of the runtime's. */
typedef struct {
    const lw_pair_sum *sum;
    const char *name;
} lw_cu_sum;

struct lw_cu_pairs {
    const char *shape, *cut_off, *search, *host_neighbours; /* in the launcher */
    const char *neighbours;                                 /* the parameter */
    const char *first_kernel, *first_arguments;             /* that finds the positions, or fills the tile */
    const char *positions, *tile, *tile_length;             /* its parameters */
    const char *packing_grid;
    bool is_in_nest, is_for_other, has_named_own;
    LW_VEC(lw_cu_sum) sums; /* of the loop that is being printed */
    lw_exprs local_places;  /* likewise, those of its lw_local_sums */
};

static inline const lw_pairs *lw_cu_pairs_of(const lw_cu_kernel *kernel)
{
    return kernel->plan->method->pairs;
}

/* These do nothing for a kernel without the method. */

/* ---- pairs.c ---- */

/* Just before the nest is printed. */
void lw_cu_prepare_pairs(lw_cu_kernel *kernel);
/* Defines a kernel that runs before the loop's own. `print` writes its body as a part of that one, some of
 * whose parameters it therefore takes. `argument` is for the parameter `positions`, and null if it has none.
 */
void lw_cu_define_first_kernel(lw_cu_kernel *kernel, const char *suffix, const char *comment,
                               void (*print)(lw_cu_kernel *kernel), const char *argument);
/* Declares a variable in the open block, whatever it was bound to before. */
void lw_cu_declare_index(lw_cu_printer *printer, const lw_var *index, const char *value);
void lw_cu_declare_index_as(lw_cu_printer *printer, const lw_var *index, const char *name, const char *value);
/* These two are false unless they print in their own way. The second opens the loops over those iterations of
 * the inner loop that a thread runs. */
bool lw_cu_print_pairs(lw_cu_kernel *kernel, const lw_stmt *stmt);
bool lw_cu_open_partners(lw_cu_kernel *kernel, const char *number, const char *trips);
/* The launcher's lines on each side of the launch. */
void lw_cu_start_pairs(const lw_cu_kernel *kernel, const char *where);
void lw_cu_end_pairs(const lw_cu_kernel *kernel);

/* ---- direct_sum.c ---- */

void lw_cu_prepare_direct_sum(lw_cu_kernel *kernel);
bool lw_cu_is_exact_only_if_built_so(const lw_cu_kernel *kernel);
void lw_cu_name_own_particle(lw_cu_kernel *kernel);
lw_cu_code lw_cu_print_quotient(lw_cu_kernel *kernel,
                                const lw_expr *expr); /* null text if it is no lw_root */
/* Whether each member of a team has its own copy of a work array from outside the team's loop. */
bool lw_cu_is_members_array(const lw_cu_kernel *kernel, const lw_var *var);
/* Around a team's loop over the partners of its own particle, or of the other one with that index. */
void lw_cu_start_own_sums(lw_cu_kernel *kernel);
void lw_cu_start_other_sums(lw_cu_kernel *kernel, const char *index);
void lw_cu_flush_sums(lw_cu_kernel *kernel);
bool lw_cu_print_sum(lw_cu_kernel *kernel, const lw_stmt *stmt);
bool lw_cu_is_summed_apart(const lw_cu_kernel *kernel, const lw_scalar *cell); /* by all its writes */

/* ---- tiles.c ---- */

void lw_cu_prepare_packing(lw_cu_kernel *kernel);
void lw_cu_open_tiles(lw_cu_kernel *kernel, const char *number, const char *trips);
void lw_cu_sit_out_tiles(lw_cu_kernel *kernel); /* after the nest */

/* ---- colours.c ---- */

void lw_cu_prepare_colours(lw_cu_kernel *kernel);
bool lw_cu_open_colour(lw_cu_kernel *kernel, const char *number); /* in place of the loop over the axis */
void lw_cu_end_dry_run(const lw_cu_kernel *kernel);               /* after the nest */
/* Opens the launcher's loop over the colours, and returns the geometry for each. */
const char *lw_cu_open_colours(const lw_cu_kernel *kernel);

#endif
