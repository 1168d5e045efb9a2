#include "boxes.h"

#include "world.h"

#include <stdio.h>
#include <stdlib.h>

enum { THINNEST_SLAB = 4 };

/* The outermost axis first. False if the user has not said. */
static bool read_grid(int parts[LW_AXES])
{
    const char *text = getenv("LW_RANK_GRID");
    int used = 0;
    if (!text)
        return false;
    parts[0] = parts[1] = parts[2] = 1;
    sscanf(text, "%5d%nx%5d%nx%5d%n", &parts[0], &used, &parts[1], &used, &parts[2], &used);
    if (text[used] || parts[0] < 1 || parts[1] < 1 || (long)parts[0] * parts[1] * parts[2] != lw_world.size)
        lw_fatal(
            "LW_RANK_GRID must be up to three numbers, as in 4x2, whose product is the %d ranks; it is '%s'",
            lw_world.size, text);
    return true;
}

/* A nest with fewer axes than the grid has the remaining cuts along its last. */
static void follow_grid(lw_cuts *cuts, const int asked[LW_AXES])
{
    int last = 0, next = 0;
    for (int axis = LW_AXES - 1; axis >= 0; axis--)
        if (cuts->extents[axis] > 1)
            cuts->parts[last = axis] = asked[next++];
    while (next < LW_AXES)
        cuts->parts[last] *= asked[next++];
}

/* Slabs lie together in memory, and so do their halos. Inner axes are cut only if the slabs would be thin. */
static int axis_to_cut(const lw_cuts *cuts, int factor, bool evenly)
{
    int longest = LW_AXES - 1;
    for (int axis = LW_AXES - 1; axis >= 0; axis--) {
        long length = cuts->extents[axis] / cuts->parts[axis];
        if (!evenly && length >= (long)factor * THINNEST_SLAB)
            return axis;
        longest = length > cuts->extents[longest] / cuts->parts[longest] ? axis : longest;
    }
    return longest;
}

lw_cuts lw_choose_cuts(const long extents[LW_AXES], bool evenly)
{
    lw_cuts cuts = {{extents[0], extents[1], extents[2]}, {1, 1, 1}};
    int asked[LW_AXES];
    if (read_grid(asked)) {
        follow_grid(&cuts, asked);
        return cuts;
    }
    for (int left = lw_world.size, factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            cuts.parts[axis_to_cut(&cuts, factor, evenly)] *= factor;
    return cuts;
}

/* Rounded up, so that the first rank always has work. */
static long start_of_part(long extent, long part, long parts)
{
    return extent / parts * part + (extent % parts * part + parts - 1) / parts;
}

lw_box lw_box_of(const lw_cuts *cuts, int rank)
{
    lw_box box;
    for (int axis = 0; axis < LW_AXES; rank /= cuts->parts[axis++]) {
        int part = rank % cuts->parts[axis];
        box.first[axis] = start_of_part(cuts->extents[axis], part, cuts->parts[axis]);
        box.count[axis] = start_of_part(cuts->extents[axis], part + 1, cuts->parts[axis]) - box.first[axis];
    }
    return box;
}

bool lw_is_empty_box(const lw_box *box)
{
    return box->count[0] <= 0 || box->count[1] <= 0 || box->count[2] <= 0;
}

bool lw_find_interior(const lw_cuts *cuts, const lw_box *box, long margin, lw_box *interior)
{
    *interior = *box;
    for (int axis = 0; axis < LW_AXES; axis++) {
        if (cuts->parts[axis] == 1)
            continue;
        if (box->count[axis] < 4 * margin)
            return false;
        interior->first[axis] += margin;
        interior->count[axis] -= 2 * margin;
    }
    return true;
}

int lw_find_faces(lw_box box, const lw_box *interior, lw_box *faces)
{
    int count = 0;
    for (int axis = LW_AXES - 1; axis >= 0; axis--) {
        long margin = interior->first[axis] - box.first[axis];
        for (int side = 0; margin > 0 && side < 2; side++) {
            faces[count] = box;
            faces[count].first[axis] += side * (box.count[axis] - margin);
            faces[count++].count[axis] = margin;
        }
        box.first[axis] = interior->first[axis];
        box.count[axis] = interior->count[axis];
    }
    return count;
}
