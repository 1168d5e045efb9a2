/* Predicts the time of a program's ported loops on many GPUs. docs/mpi.md gives the model. */
#ifndef LW_ADVISORS_WRITERS_MPI_SCALING_H
#define LW_ADVISORS_WRITERS_MPI_SCALING_H

#include "advisors/plan.h"
#include "analyses/cost/halos.h"

enum { LW_MOST_DOUBLINGS = 10 };

typedef struct {
    const char *index;
    double extent;
    double layers;      /* of the widest halo, on both sides together */
    double point_bytes; /* sent in a mean run, for each point of a box's face */
} lw_cut_axis;

/* One region. Its figures are for a mean run. */
typedef struct {
    const lw_loop *loop;
    const char *why_whole;        /* null if the ranks share it out */
    LW_VEC(lw_cut_axis) axes;     /* the outermost first */
    lw_halos halos;               /* of the arrays that ported loops write, and that reach beyond a box */
    double runs, kernel_seconds;  /* on one GPU, without the launch */
    double least_seconds;         /* which one thread takes */
    double gathered_bytes;        /* that every rank is sent */
    bool is_all_to_all, combines; /* the latter, a reduction's parts */
} lw_shared_loop;

typedef struct {
    int gpus;
    int grid[LW_MAX_AXES]; /* the cuts that do best for `strong_seconds`, as LW_RANK_GRID has them */
    double strong_seconds; /* for the same problem */
    double weak_seconds;   /* for one that is `gpus` times as long on its outermost axis, in slabs */
} lw_scaling_step;

typedef struct {
    const lw_machine *machine;
    lw_size_basis basis;
    LW_VEC(lw_shared_loop) loops; /* the longest first */
    double host_seconds;          /* the rest of the program, which every rank runs */
    lw_scaling_step steps[LW_MOST_DOUBLINGS + 1];
} lw_scaling;

/* `plan` may be for any target. */
const lw_scaling *lw_predict_scaling(lw_arena *arena, const lw_plan *plan);
/* Into how many parts the grid cuts one of the loop's axes. */
int lw_parts_along(const lw_shared_loop *loop, const int grid[LW_MAX_AXES], size_t axis);

#endif
