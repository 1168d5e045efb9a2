/* Neighbour search, as far as the host is concerned. lw_search.cuh has the kernels' side and an example.
 *
 * The outer loop's particles are the "own" ones, and the inner loop's the "other" ones. A search gives each a
 * list that holds at least its partners within the cut-off, in the order in which its loop meets them. So a
 * kernel gives the same bits with a list as without one. */
#ifndef LW_NEIGHBOURS_H
#define LW_NEIGHBOURS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* From one own particle to the next, the first of the later others drops out, or one more earlier one comes
 * at the end. */
typedef enum { LW_MEETS_ALL, LW_MEETS_LATER, LW_MEETS_EARLIER } lw_meeting;

/* The two loops' indices. The others are those of the inner loop's longest run. */
typedef struct {
    lw_meeting meeting;
    long own_first, own_count, other_first, other_count;
} lw_pair_shape;

lw_pair_shape lw_pair_shape_of(lw_meeting meeting, long own_first, long own_count, long other_first,
                               long other_count);

/* ---- The cut-off ---- */

typedef struct {
    int rank;
    size_t real_size; /* of the coarsest type in which the loop works out a distance */
    double radius;
    double periods[3]; /* 0 where space is open */
    bool is_void;      /* nothing can be concluded from it */
} lw_cut_off;

lw_cut_off lw_cut_off_in(int rank, size_t real_size);
/* The greatest of the limits counts. */
void lw_limit(lw_cut_off *cut_off, double distance);
void lw_squared_limit(lw_cut_off *cut_off, double square);
void lw_period(lw_cut_off *cut_off, int coordinate, double period);
/* The proof of the cut-off takes this to be finite and not negative. */
void lw_needs_size(lw_cut_off *cut_off, double size);

/* ---- What the kernels are given ---- */

typedef struct {
    double at[3];
    union {
        double squared_radius; /* at first: of a cut-off that is the particle's own, or 0 */
        long tag; /* once counted, its place in its cell; of a sorted copy, its number in its crowd */
    };
} lw_point;

typedef struct {
    lw_point *points;
    long first, count; /* of the indices. Own particles that meet no other are left out. */
} lw_crowd;

enum { LW_MOST_HELD_RANGES = 24 };

/* For the kernel that fills in the points. */
typedef struct {
    lw_crowd own, other;
    int held_count;
    struct {
        const char *first, *end;
    } held[LW_MOST_HELD_RANGES]; /* the device memory of the run's arrays */
} lw_positions;

/* A row of `width` entries for each particle from number `skipped` on. */
typedef struct {
    int *lengths; /* null if there are no lists; -1 for a particle that has none */
    int *entries;
    long width, skipped;
} lw_lists;

typedef struct {
    lw_pair_shape shape;
    lw_lists of_own;   /* of iterations of the inner loop */
    lw_lists of_other; /* of iterations of the outer loop; only for LW_MUTUAL */
} lw_neighbours;

lw_neighbours lw_everyone(lw_pair_shape shape);

/* ---- The runtime's own kernels ---- */

typedef struct {
    double low[3], high[3];
    double squared_move;   /* the farthest, since the lists were built */
    double squared_radius; /* the greatest */
    bool is_lost;          /* a position is not finite */
} lw_survey;

/* Cells repeat along every coordinate, so that far-flung particles need no more of them. */
typedef struct {
    int counts[3]; /* 1, or at least 3 */
    double cells_in_unit[3], periods[3];
    double squared_radius;
} lw_cells;

typedef struct {
    int first, length;
} lw_cell_part;

/* A copy of a crowd in which the points of a cell stand together, in no fixed order. */
typedef struct {
    lw_crowd crowd;
    lw_cell_part *parts; /* one for each cell, and then one whose length counts the places given out */
} lw_sorted_crowd;

typedef struct {
    double listed, examined;
    int longest;
} lw_tally;

enum { LW_LONGEST_LIST = 1024 };

/* These launch them. `earlier` may be null, and the sorted crowd's parts start at zero. */
typedef struct {
    void (*survey)(lw_run *run, const char *where, lw_geometry geometry, const lw_point *points,
                   const lw_point *earlier, long count, lw_cells cells, lw_survey *result,
                   lw_partials partials);
    void (*sort)(lw_run *run, const char *where, lw_crowd crowd, lw_cells cells, lw_sorted_crowd sorted);
    void (*list)(lw_run *run, const char *where, lw_geometry geometry, lw_crowd centres,
                 lw_sorted_crowd around, lw_cells cells, lw_neighbours neighbours, bool of_other,
                 lw_tally *result, lw_partials partials);
} lw_search_kernels;

/* ---- A search. These come after lw_ready, in this order. ---- */

/* Make it static, and leave it zero. */
typedef struct {
    struct lw_search_state *state;
} lw_search;

typedef enum { LW_ONE_SIDED, LW_MUTUAL } lw_sides;

/* Chooses the way. False if that is the direct sum, which needs no positions. */
bool lw_begin_search(lw_run *run, lw_search *search, lw_pair_shape shape, lw_cut_off cut_off, lw_sides sides);
lw_positions lw_positions_for(const lw_search *search);
lw_neighbours lw_finish_lists(lw_search *search, const lw_search_kernels *kernels);
/* After the launch of the loop's own kernel. */
void lw_end_search(lw_search *search);

#ifdef __cplusplus
}
#endif

#endif
