/* The sweeps that are held back; see lw_sweeps.h. */
#include "lw_sweeps.h"

#include "device.h"
#include "geometry.h"

#include <limits.h>
#include <stdio.h>

enum { LONGEST_SIDE = 1 << 30 };
/* A sweep that is released alone is slower than its own kernel. A loop to which that keeps happening is not
 * held for a while. */
enum { MOST_FRUITLESS_WAITS = 3, RUNS_UNHELD = 500 };
/* A smaller grid stays in the cache, and has too few bands to fill the device. */
static const double least_points = 1 << 20, least_points_in_box = 1 << 21;
/* In a thinner box, most of a tower is halo. */
enum { LEAST_SIDE_OF_BOX = 48 };

/* `count` sweeps are due, the two by turns. */
static struct {
    lw_sweep sweeps[2];
    lw_account *accounts[2];
    lw_pass *passes[2]; /* that start with each; null while there is no second sweep */
    int depth, count, next;
    lw_history *history; /* of the first sweep, until a pass is made */
} held;

/* ---- Whether a sweep can wait ---- */

static bool place_plane(const lw_sweep *sweep, lw_plane plane, lw_device_plane *placed)
{
    const lw_data *data = plane.data;
    long size = (long)sweep->element_size, first = (long)data->base + plane.first;
    if (data->rows || !data->allocation || plane.pitch <= 0 || plane.pitch % size || plane.layer_pitch < 0 ||
        plane.layer_pitch % size)
        return false;
    *placed = (lw_device_plane){(char *)lw_device_base(data) + plane.first, plane.pitch / size,
                                plane.layer_pitch / size, ((long)data->range.low - first) / size,
                                ((long)data->range.high - first) / size};
    return placed->low <= plane.pitch && ((long)data->range.low - first) % size == 0;
}

/* All that this sweep touches of the array, or that the next may write. */
static lw_interval extent_of(const lw_sweep *sweep, lw_plane plane)
{
    uintptr_t first = plane.data->base + (uintptr_t)plane.first;
    uintptr_t end = first +
                    (uintptr_t)((sweep->layers - 1) * plane.layer_pitch + (sweep->rows - 1) * plane.pitch) +
                    (uintptr_t)sweep->columns * sweep->element_size;
    return (lw_interval){LW_MIN(first, plane.data->range.low), LW_MAX(end, plane.data->range.high)};
}

/* The loop's own guards may let an array that it only reads be one of the two. */
static bool are_apart(const lw_run *run, const lw_sweep *sweep, lw_plane from, lw_plane to)
{
    lw_interval read = extent_of(sweep, from), written = extent_of(sweep, to);
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *other = run->arrays.items[k];
        if (other != from.data && other != to.data && lw_goes_to_device(other) &&
            (other->rows || lw_length(lw_overlap(other->range, read)) ||
             lw_length(lw_overlap(other->range, written))))
            return false;
    }
    return !lw_length(lw_overlap(read, written));
}

static bool may_gain(lw_history *history, const lw_sweep *sweep)
{
    if (lw_set.sweeps != LW_SWEEPS_AS_THEY_PAY)
        return lw_set.sweeps == LW_SWEEPS_HELD;
    if (history->runs_unheld) {
        history->runs_unheld--;
        return false;
    }
    double points = (double)sweep->layers * (double)sweep->rows * (double)sweep->columns;
    if (lw_device_is_emulated || sweep->rank == 2)
        return lw_device_is_emulated || points >= least_points;
    return points >= least_points_in_box &&
           LW_MIN(sweep->layers, LW_MIN(sweep->rows, sweep->columns)) >= LEAST_SIDE_OF_BOX;
}

static bool can_wait(const lw_run *run, lw_sweep *sweep, lw_plane from, lw_plane to)
{
    long longest = sweep->rank == 2 ? LONGEST_SIDE : LW_WIDEST_FOR_TOWERS;
    return LW_MIN(sweep->layers, LW_MIN(sweep->rows, sweep->columns)) > 0 &&
           LW_MAX(sweep->layers, LW_MAX(sweep->rows, sweep->columns)) <= longest &&
           place_plane(sweep, from, &sweep->from) && place_plane(sweep, to, &sweep->to) &&
           are_apart(run, sweep, from, to);
}

/* ---- Whether it goes on from those that do ---- */

static bool start_alike(lw_device_plane a, lw_device_plane b)
{
    return a.first == b.first && a.pitch == b.pitch && a.layer_pitch == b.layer_pitch;
}

static bool have_one_size(const lw_sweep *a, const lw_sweep *b)
{
    return a->layers == b->layers && a->rows == b->rows && a->columns == b->columns;
}

static bool are_alike(const lw_sweep *a, const lw_sweep *b)
{
    return a->alone == b->alone && have_one_size(a, b) && start_alike(a->from, b->from) &&
           start_alike(a->to, b->to) && a->from.low == b->from.low && a->from.high == b->from.high &&
           a->is_same_point(a->point, b->point);
}

/* What a row reads beyond its ends must belong to no other row, and likewise for a layer. The loops may have
 * given those two each other's names. */
static bool has_rim(const lw_sweep *sweep, lw_device_plane plane, int reach)
{
    long row = sweep->columns + reach;
    if (sweep->rank == 2)
        return plane.pitch >= row;
    return (plane.pitch >= row && plane.layer_pitch / plane.pitch >= sweep->rows + reach) ||
           (plane.layer_pitch >= row && plane.pitch / plane.layer_pitch >= sweep->layers + reach);
}

static bool goes_back(const lw_sweep *earlier, const lw_sweep *later, int reach)
{
    return have_one_size(earlier, later) && start_alike(earlier->to, later->from) &&
           start_alike(earlier->from, later->to) && has_rim(later, later->from, reach) &&
           has_rim(later, later->to, reach);
}

static bool joins_held(const lw_run *run, const lw_sweep *sweep, const lw_pairing pairings[2])
{
    if (!held.count)
        return false;
    if (held.passes[0])
        return are_alike(&held.sweeps[(held.next + held.count) % 2], sweep);
    for (const lw_pairing *pairing = pairings; pairing < pairings + 2; pairing++)
        if (pairing->earlier == held.sweeps[0].alone && goes_back(&held.sweeps[0], sweep, pairing->reach)) {
            held.sweeps[1] = *sweep;
            held.accounts[1] = run->history->account;
            held.passes[0] = pairing->earlier_first;
            held.passes[1] = pairing->later_first;
            held.depth = pairing->depth;
            return true;
        }
    return false;
}

/* ---- Starting them ---- */

lw_whole_layers lw_whole_layers_of(const lw_sweep *sweep, lw_device_plane plane, int reach)
{
    bool is_box = sweep->rank == 3;
    long step = is_box ? plane.layer_pitch : plane.pitch, row = is_box ? plane.pitch : 0;
    long least = -reach * (row + 1), most = (sweep->rows - 1 + reach) * row + sweep->columns - 1 + reach;
    long first = -reach, end = (is_box ? sweep->layers : sweep->rows) + reach;
    while (first < end && first * step + least < plane.low)
        first++;
    while (first < end && (end - 1) * step + most >= plane.high)
        end--;
    return (lw_whole_layers){(int)first, (int)end};
}

int lw_tower_length(long length, long towers, int halo, int at_once)
{
    enum { LONGEST = 256, SHORTEST = 8, MOST_PARTS = 65535 };
    long room = (long)at_once * PROCESSORS;
    long fewest = LW_MIN((length - 1) / LONGEST + 1, MOST_PARTS), best = 0, least_steps = LONG_MAX;
    long most = LW_MIN(LW_MIN(length / SHORTEST, fewest + room), MOST_PARTS);
    for (long parts = fewest; parts == fewest || parts <= most; parts++) {
        long each = (length - 1) / parts + 1, steps = ((towers * parts - 1) / room + 1) * (each + 2L * halo);
        if (steps < least_steps) {
            least_steps = steps;
            best = each;
        }
    }
    return (int)best;
}

static void start_pass(lw_pass *pass, int depth)
{
    const lw_sweep *first = &held.sweeps[held.next];
    if (lw_set.trace && depth > 1)
        fprintf(stderr, "lw: sweeps %s %d\n", first->where, depth);
    lw_count_launch_for(held.accounts[held.next], first->where, first->name);
    lw_device_before_kernel(first->where, lw_set.events);
    pass(first, depth > 1 ? &held.sweeps[!held.next] : first);
    lw_count_kernel_seconds(lw_device_after_kernel(lw_set.events));
    held.next = !held.next;
}

static void release_sweeps(void)
{
    if (held.history && ++held.history->fruitless_waits == MOST_FRUITLESS_WAITS) {
        held.history->fruitless_waits--;
        held.history->runs_unheld = RUNS_UNHELD;
    }
    held.history = NULL;
    for (; held.count > 0; held.count--)
        start_pass(held.sweeps[held.next].alone, 1);
}

bool lw_hold_sweep(lw_run *run, lw_sweep *sweep, lw_plane from, lw_plane to, const lw_pairing pairings[2])
{
    if (!may_gain(run->history, sweep) || !can_wait(run, sweep, from, to) || !sweep->can_start(sweep))
        return false;
    lw_hold_with(release_sweeps);
    if (!joins_held(run, sweep, pairings)) {
        release_sweeps();
        held.sweeps[0] = *sweep;
        held.accounts[0] = run->history->account;
        held.passes[0] = NULL;
        held.next = 0;
        held.history = run->history;
    }
    if (++held.count > held.depth && held.passes[0]) {
        start_pass(held.passes[held.next], held.depth);
        held.count = 1;
        if (held.history)
            held.history->fruitless_waits = 0;
        held.history = NULL;
    }
    return true;
}
