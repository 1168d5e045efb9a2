/* Fits a geometry to a run: to its data, its settings and the user's blocks. */
#include "device.h"
#include "geometry.h"
#include "ranks.h"

#include <stdio.h>

enum {
    ENTRIES_PER_MEMBER = 8,
    SLOWNESS_OF_MEMBER = 25000, /* the entries that the device gets through while one member takes one */
    ENTRIES_IN_LAUNCH = 2500000,
};

lw_geometry lw_one_point_each(lw_run *run, lw_geometry grid)
{
    if (!lw_give_each_point_a_thread(&grid))
        lw_fail(run, LW_GUARD, "a grid can have a thread for every point");
    return grid;
}

/* Rows that are much longer than the mean hold up the others in their warp, and the longest may outlast the
 * whole grid. So this is the mean with each row weighed by its length, or what the longest calls for. */
static double length_to_serve(lw_rises rises, double entries)
{
    double outlasting = rises.greatest * SLOWNESS_OF_MEMBER / (entries + ENTRIES_IN_LAUNCH);
    return LW_MAX(rises.sum_of_squares / LW_MAX(entries, 1), ENTRIES_PER_MEMBER * outlasting);
}

void lw_narrow_teams(lw_geometry *geometry, long rows, const lw_data *entries, size_t size,
                     const lw_data *limits)
{
    lw_history *history = entries->run->history;
    double count = (double)lw_length(entries->range) / (double)size, length = count / (double)rows;
    if (!geometry->has_teams)
        return;
    /* A stale answer costs only time, so the limits are looked at again only if the rows have doubled. */
    if (limits && !lw_ranks && rows > 2 * history->rows_seen) {
        history->rows_seen = rows;
        history->unevenness = length_to_serve(lw_rises_in(limits), count);
    }
    length = LW_MAX(length, history->unevenness);
    unsigned members = covering((long)LW_MIN((length - 0.5) / ENTRIES_PER_MEMBER + 1, WARP), WARP);
    while (members < WARP && members < length && rows * members < THREADS_TO_FILL / 2)
        members *= 2;
    if (members == WARP)
        return;
    *geometry = (lw_geometry){.blocks = {blocks_along(0, rows, BLOCK / members), 1, 1},
                              .threads = {members, BLOCK / members, 1},
                              .has_teams = true};
    if (lw_set.trace)
        fprintf(stderr, "lw: teams %s %u\n", entries->name, members);
}

void lw_reorders(lw_run *run, lw_geometry *geometry)
{
    run->reorders = !lw_set.strict;
    if (lw_set.strict)
        *geometry = lw_single();
}

bool lw_is_strict(void)
{
    return lw_set.strict;
}

void lw_cannot_keep_order(lw_run *run)
{
    run->reorders = !lw_set.strict;
    if (lw_set.strict)
        lw_fail(run, LW_GUARD, "sums may be regrouped, which LW_STRICT forbids");
}

static const char *fault_in_shape(const lw_geometry *old, const unsigned threads[3])
{
    double size = (double)threads[0] * threads[1] * threads[2];
    if (size < WARP || size > 1024 || (unsigned)size % WARP || threads[2] > 64)
        return "a block is whole warps of 32 threads, with at most 1024 in all and 64 along z";
    if (old->has_teams && (threads[0] < WARP || threads[0] & (threads[0] - 1) || threads[2] > 1 ||
                           (threads[0] > WARP && threads[1] > 1)))
        return "x counts a team's members and y a block's teams: give 32xTEAMS, or one team of 64, 128, 256, "
               "512 or 1024";
    for (int axis = 0; axis < 3 && !old->has_teams; axis++)
        if (threads[axis] > 1 && old->threads[axis] == 1 && old->blocks[axis] == 1)
            return "the grid does not use one of those axes";
    return NULL;
}

const char *lw_change_blocks(const lw_run *run, lw_geometry *geometry, const unsigned threads[3])
{
    const char *fault = fault_in_shape(geometry, threads);
    if (fault)
        return fault;
    lw_geometry changed = *geometry;
    for (int axis = 0; axis < 3; axis++) {
        int counted = geometry->has_teams && axis == 0 ? 1 : axis;
        long extent = (long)geometry->blocks[axis] * geometry->threads[counted];
        long blocks = geometry->has_teams && axis ? 1 : (extent - 1) / threads[counted] + 1;
        if (LW_MAX(blocks, (long)geometry->blocks[axis]) > (axis ? LW_MOST_UNFOLDED : most_blocks[0]))
            return "the grid would have too many blocks along one axis";
        changed.threads[axis] = threads[axis];
        changed.blocks[axis] = (unsigned)blocks;
    }
    for (size_t k = 0; k < run->works.count; k++) {
        size_t most = lw_block_count(geometry);
        if (run->works.items[k]->is_slab)
            most = most * lw_owners_in_block(geometry) / lw_owners_in_block(&changed);
        if (!most)
            return "the work arrays have too few copies for one such block";
        lw_limit_blocks(&changed, most);
    }
    *geometry = changed;
    return NULL;
}

lw_geometry lw_in_blocks(const lw_run *run, lw_geometry geometry, unsigned x, unsigned y, unsigned z)
{
    lw_change_blocks(run, &geometry, (const unsigned[]){x, y, z});
    return geometry;
}
