/* What a launcher calls, beside lw_launch.h, to share its loop out among MPI's ranks. It says which bytes
 * each iteration touches. From that the runtime works out what each rank must hold, and what must pass
 * between them. All but lw_next_box come before lw_ready. */
#ifndef LW_RANKS_H
#define LW_RANKS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LW_AXES = 3, LW_MOST_DIMENSIONS = 6 };
enum { LW_X, LW_Y, LW_Z, LW_UNSHARED };

/* Each rank runs a box of the iterations. Pass 1 for an axis that may not be cut. */
void lw_share_out(lw_run *run, long x, long y, long z);
/* After that: all the axes are to be cut, into boxes whose sides are as nearly equal as can be. */
void lw_cut_evenly(lw_run *run);
/* Every rank runs all of them, as it does if the launcher says nothing. */
void lw_runs_whole(lw_run *run, const char *why);
/* After that, for a kernel whose atomics may round differently on each rank. Only the first rank's results
 * count. */
void lw_may_differ(lw_run *run);

/* Offsets in bytes, both included. */
typedef struct {
    long least, most;
} lw_offsets;

/* How one loop moves an access: by a fixed step, or as a function of its iteration's number says. */
typedef struct {
    int axis;
    long trips, step;
    lw_offsets (*curve)(const void *closure, long nth);
    const void *closure;
} lw_dimension;

/* An access to the bytes from `low` to before `high`, moved by all the dimensions together. `how` is LW_READ,
 * LW_WRITE or both. An array with no access described is read all over. */
void lw_touches(lw_data *data, unsigned how, long low, long high, const lw_dimension *dimensions, int count);
/* The loop only adds to this array of numbers, so several ranks may touch one element. */
void lw_only_adds_to(lw_data *data);
/* A read, or such an addition, that is moved by `scale` times each integer that the same rank reads of
 * `indices`. */
void lw_touches_through(lw_data *data, lw_data *indices, long scale, long low, long high);
/* What a curve's values rest on. They are worked out again only if one of these has changed. */
void lw_depends_on_bytes(lw_run *run, const void *value, size_t size);
void lw_depends_on_contents(lw_data *data);

typedef enum {
    LW_RANKS_SUM,
    LW_RANKS_PRODUCT,
    LW_RANKS_MIN,
    LW_RANKS_MAX,
    LW_RANKS_AND,
    LW_RANKS_OR,
    LW_RANKS_BIT_AND,
    LW_RANKS_BIT_OR,
    LW_RANKS_BIT_XOR,
} lw_combination;

/* How the ranks' results become one. The kernel must start from the cell's value. */
void lw_combines(lw_cell *cell, lw_combination how);

typedef struct {
    long first[LW_AXES], count[LW_AXES];
} lw_box;

/* The iterations to launch next, until there are none. The interior comes first, while the halos travel. */
bool lw_next_box(lw_run *run, lw_box *box);

#ifdef __cplusplus
}
#endif

#endif
