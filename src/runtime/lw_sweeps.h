/* Sweeps of a stencil that go back and forth between two arrays. A launcher hands its sweep over instead
 * of starting it. Once enough are held, one pass over memory makes an odd number of them, so that its results
 * land in the array that the last of them writes. The other array is then out of date, but one sweep is
 * always still held, and that overwrites it. Whatever else is asked of the device first releases the held
 * sweeps. */
#ifndef LW_SWEEPS_H
#define LW_SWEEPS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The element of an array that belongs to a sweep's first point, and the steps to the next row's and the next
 * layer's, in bytes. A 2-D sweep has no layers. */
typedef struct {
    const lw_data *data;
    long first, pitch, layer_pitch;
} lw_plane;

/* A plane on the device, counted in elements from `first`. Those from `low` to before `high` may be touched.
 */
typedef struct {
    void *first;
    long pitch, layer_pitch, low, high;
} lw_device_plane;

enum { LW_MOST_POINT_BYTES = 512 };

typedef struct lw_sweep lw_sweep;
/* Starts a kernel that makes sweeps, these two by turns. */
typedef void lw_pass(const lw_sweep *first, const lw_sweep *second);

struct lw_sweep {
    const char *where, *name;
    lw_pass *alone;                           /* makes just this one, and so tells its loop from others */
    bool (*can_start)(const lw_sweep *sweep); /* its passes, on this device */
    bool (*is_same_point)(const void *a, const void *b);
    char point[LW_MOST_POINT_BYTES] __attribute__((aligned(16)));
    int rank;
    long layers, rows, columns; /* one layer in 2-D */
    size_t element_size;
    lw_device_plane from, to; /* set by lw_hold_sweep */
};

/* How a sweep can share passes with one that comes just before it. */
typedef struct {
    lw_pass *earlier; /* its `alone` */
    lw_pass *earlier_first, *later_first;
    int depth, reach;
} lw_pairing;

/* For a pass in which each of `towers` blocks walks through `length` layers, or through rows in 2-D, and
 * `halo` more at each end. Returns how many a block should store, so as to fill a device whose
 * multiprocessors hold `at_once` blocks each. */
int lw_tower_length(long length, long towers, int halo, int at_once);
/* The layers, or in 2-D the rows, of which every cell within `reach` of a point may be touched. */
typedef struct {
    int first, end;
} lw_whole_layers;
lw_whole_layers lw_whole_layers_of(const lw_sweep *sweep, lw_device_plane plane, int reach);
enum { LW_WIDEST_FOR_TOWERS = 1 << 20 };

/* After lw_ready. False if the launcher must start its own kernel. */
bool lw_hold_sweep(lw_run *run, lw_sweep *sweep, lw_plane from, lw_plane to, const lw_pairing pairings[2]);

#ifdef __cplusplus
}
#endif

#endif
