/* The shapes of grids and blocks. They depend on sizes alone, so the array engines link this file too. */
#include "geometry.h"

enum {
    TEAMS_IN_BLOCK = 4,
    UNKNOWN_EXTENT = 256,
    BLOCKS_TO_SPREAD = 256, /* with fewer, some multiprocessors would get none */
    TRIPS_PER_MEMBER = 4,
    LONG_TRIPS_PER_MEMBER = 24,
    MOST_FOLDS = 65535 - LW_MOST_UNFOLDED,
    WIDE_BLOCKS_IN_ROW = 8,
    THINNEST_WARP = 4,
    THIN_WARPS_TO_SPREAD = 512,
};

static long usable(long extent)
{
    return extent == LW_UNKNOWN_EXTENT ? UNKNOWN_EXTENT : LW_MAX(extent, 1);
}

lw_geometry lw_grid_in_blocks(long x, long y, long z, unsigned block_x, unsigned block_y, unsigned block_z)
{
    const long extents[3] = {usable(x), usable(y), usable(z)};
    lw_geometry grid = {.threads = {block_x, block_y, block_z}};
    for (int axis = 0; axis < 3; axis++) {
        grid.blocks[axis] = blocks_along(axis, extents[axis], grid.threads[axis]);
        grid.wanted[axis] = (extents[axis] - 1) / grid.threads[axis] + 1;
    }
    return grid;
}

bool lw_give_each_point_a_thread(lw_geometry *grid)
{
    double along_x = (double)grid->wanted[0];
    bool fits = true;
    for (int axis = 1; axis < 3; axis++) {
        unsigned folds = 0;
        while (folds < MOST_FOLDS && grid->wanted[axis] > (long)LW_MOST_UNFOLDED << folds)
            folds++;
        fits = fits && grid->wanted[axis] <= (long)LW_MOST_UNFOLDED << folds;
        grid->blocks[axis] = folds ? LW_MOST_UNFOLDED + folds : grid->blocks[axis];
        along_x *= 1U << folds;
    }
    fits = fits && along_x <= (double)most_blocks[0];
    if (fits)
        grid->blocks[0] = (unsigned)along_x;
    return fits;
}

lw_geometry lw_grid(long x, long y, long z)
{
    long extents[3] = {usable(x), usable(y), usable(z)};
    double iterations = (double)extents[0] * (double)extents[1] * (double)extents[2];
    unsigned block = BLOCK;
    while (block > WARP && iterations < (double)block * BLOCKS_TO_SPREAD)
        block /= 2;

    unsigned threads[3];
    threads[0] = covering(extents[0], WARP);
    threads[1] = covering(extents[1], block / threads[0]);
    threads[2] = covering(extents[2], LW_MIN(block / (threads[0] * threads[1]), 64));
    threads[0] = block / (threads[1] * threads[2]);
    return lw_grid_in_blocks(x, y, z, threads[0], threads[1], threads[2]);
}

lw_geometry lw_grid_of_strips(long x, long y, long z, int axis, int rows)
{
    bool is_large = (double)x * (double)y * (double)z >= (double)rows * THREADS_TO_FILL;
    long extents[3] = {x, y, z};
    if (is_large)
        extents[axis] = (extents[axis] - 1) / rows + 1;
    /* Wide blocks read long runs of a row. In three dimensions they also need rows to share. */
    unsigned width = z > 1 ? BLOCK / 4 : BLOCK / 2;
    if (is_large && extents[0] >= WIDE_BLOCKS_IN_ROW * (long)width && extents[1] >= BLOCK / width)
        return lw_grid_in_blocks(extents[0], extents[1], extents[2], width, BLOCK / width, 1);
    return lw_grid(extents[0], extents[1], extents[2]);
}

lw_geometry lw_thin_grid(long x)
{
    unsigned threads = covering(usable(x) / THIN_WARPS_TO_SPREAD, WARP);
    return threads < WARP ? lw_grid_in_blocks(x, 1, 1, LW_MAX(threads, THINNEST_WARP), 1, 1)
                          : lw_grid(x, 1, 1);
}

lw_geometry lw_teams_of(long iterations, unsigned members)
{
    iterations = usable(iterations);
    unsigned teams = members == WARP ? covering(iterations / BLOCKS_TO_SPREAD, TEAMS_IN_BLOCK) : 1;
    return (lw_geometry){.blocks = {blocks_along(0, iterations, teams), 1, 1},
                         .threads = {members, teams, 1},
                         .has_teams = true};
}

lw_geometry lw_teams(long iterations, long inner_trips)
{
    iterations = usable(iterations);
    unsigned team = WARP;
    while (team < BLOCK && iterations < THREADS_TO_FILL / team && inner_trips >= 2L * team * TRIPS_PER_MEMBER)
        team *= 2;
    return lw_teams_of(iterations, team);
}

lw_geometry lw_teams_abreast(long iterations, long inner_trips)
{
    unsigned members = WARP / LW_TEAMS_ABREAST;
    while (members < LW_MOST_MEMBERS_ABREAST / 2 && usable(iterations) < 2 * THREADS_TO_FILL / members &&
           usable(inner_trips) >= 2L * members * TRIPS_PER_MEMBER)
        members *= 2;
    /* A member that waits for memory so many times in turn outlasts the rest of the grid. */
    if (inner_trips >= (long)LW_MOST_MEMBERS_ABREAST * LONG_TRIPS_PER_MEMBER &&
        iterations < 8 * THREADS_TO_FILL / LW_MOST_MEMBERS_ABREAST)
        members = LW_MOST_MEMBERS_ABREAST;
    return lw_grid_in_blocks(iterations, 1, 1, LW_TEAMS_ABREAST, members, 1);
}

lw_geometry lw_teams_at_tiles(long iterations)
{
    iterations = usable(iterations);
    unsigned teams = covering(iterations / BLOCKS_TO_SPREAD, LW_MOST_THREADS_AT_TILE / WARP);
    return (lw_geometry){
        .blocks = {blocks_along(0, iterations, teams), 1, 1}, .threads = {WARP, teams, 1}, .has_teams = true};
}

lw_geometry lw_single(void)
{
    return (lw_geometry){.blocks = {1, 1, 1}, .threads = {1, 1, 1}};
}

lw_part lw_part_of_wave(long wave, long trips, long delay, long span)
{
    if (delay == 0)
        return (lw_part){0, wave < span ? trips : 0};
    return (lw_part){wave < span ? 0 : (wave - span) / delay + 1, LW_MIN(wave / delay + 1, trips)};
}

lw_part lw_part_around(long pivot, long trips, long which)
{
    long at = LW_MIN(LW_MAX(pivot, 0), trips), after = pivot < 0 ? 0 : LW_MIN(at + 1, trips);
    const long bounds[] = {0, at, after, trips};
    return (lw_part){bounds[which], bounds[which + 1]};
}

bool lw_cut_to(lw_geometry *geometry, int axis, lw_part part)
{
    if (part.first >= part.end)
        return false;
    unsigned needed =
        blocks_along(axis, part.end - part.first, geometry->threads[geometry->has_teams ? 1 : axis]);
    geometry->blocks[axis] = LW_MIN(geometry->blocks[axis], needed);
    /* Teams of more than a warp have long loops, and the fewer they are, the more members each can have. */
    unsigned *members = &geometry->threads[0];
    while (geometry->has_teams && *members > WARP && *members < BLOCK &&
           geometry->blocks[0] < 2 * THREADS_TO_FILL / *members)
        *members *= 2;
    return true;
}

size_t lw_block_count(const lw_geometry *geometry)
{
    return (size_t)geometry->blocks[0] * geometry->blocks[1] * geometry->blocks[2];
}

size_t lw_owners_in_block(const lw_geometry *geometry)
{
    return (size_t)(geometry->has_teams ? 1 : geometry->threads[0]) * geometry->threads[1] *
           geometry->threads[2];
}

void lw_limit_blocks(lw_geometry *geometry, size_t most)
{
    unsigned *blocks = geometry->blocks;
    if (blocks[1] == 1 && blocks[2] == 1)
        blocks[0] = (unsigned)LW_MIN(blocks[0], most);
    while (lw_block_count(geometry) > most) {
        int widest = blocks[1] >= blocks[0];
        widest = blocks[2] >= blocks[widest] ? 2 : widest;
        blocks[widest] = (blocks[widest] + 1) / 2;
    }
}
