#version 460
/* Lists each centre's neighbours, in the order in which its loop meets them. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"
#include "lw_pairs.glsl"
#include "lw_reductions.glsl"
#include "lw_search.glsl"

const int LW_LONGEST_LIST = 1024;

struct lw_tally {
    double listed, examined;
    int longest, padding;
};
LW_POINTER(lw_tally_ptr, lw_tally v, 8);

lw_tally lw_value_in(uint thread, lw_tally own)
{
    return lw_tally(lw_value_in(thread, own.listed), lw_value_in(thread, own.examined), lw_value_in(thread, own.longest), 0);
}
lw_tally lw_combine(lw_tally a, lw_tally b, int how)
{
    return lw_tally(a.listed + b.listed, a.examined + b.examined, max(a.longest, b.longest), 0);
}
void lw_note_if_sum(lw_tally value, int how, lw_partials partials) {}
LW_REDUCTION(lw_tally)

layout(binding = 0, scalar) uniform lw_arguments {
    lw_crowd centres;
    lw_sorted_crowd around;
    lw_cells cells;
    lw_neighbours neighbours;
    int of_other;
    lw_tally_ptr result;
    lw_partials partials;
    int_ptr lw_cut_short;
};

/* Shell's sort, which needs no more room. */
void sort(int_ptr list, int count)
{
    int gap = 1;
    while (gap < count / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int end = gap; end < count; end++) {
            int entry = list[end].v, place = end;
            for (; place >= gap && list[place - gap].v > entry; place -= gap)
                list[place].v = list[place - gap].v;
            list[place].v = entry;
        }
}

/* Lists the points among `wanted` that are near the centre, less `origin`, as far as there is room. Returns how many
 * there are, or more than the longest list if they are too many to go on counting. */
int collect(lw_point centre, lw_part wanted, long origin, int_ptr list, long room, inout double examined)
{
    ivec3 home = lw_home_of(cells, centre), reach = ivec3(greaterThan(cells.counts, ivec3(1)));
    int count = 0, looks = 0;
    for (int z = -reach.z; z <= reach.z; z++)
        for (int y = -reach.y; y <= reach.y; y++)
            for (int x = -reach.x; x <= reach.x; x++) {
                lw_cell_part part = around.parts[lw_number_of(cells, home + ivec3(x, y, z))].v;
                for (int k = 0; k < part.count && count <= LW_LONGEST_LIST; k++, looks++) {
                    lw_point point = around.crowd.points[part.first + k].v;
                    if (point.tag < wanted.first || point.tag >= wanted.end ||
                        lw_squared_distance(cells, centre.at, point.at) > cells.squared_radius)
                        continue;
                    if (count < room)
                        list[count].v = int(point.tag - origin);
                    count++;
                }
            }
    examined += looks;
    return count;
}

void main()
{
    lw_lists lists = neighbours.of_own;
    if (of_other != 0)
        lists = neighbours.of_other;
    long skipped = of_other != 0 ? around.crowd.first - neighbours.shape.own_first : 0;
    lw_tally tally = lw_tally(0.0lf, 0.0lf, 0, 0);
    for (long nth = lw_first_x(); nth < centres.count; nth += lw_step_x()) {
        lw_point centre = (centres.points + ulong(nth)).v;
        lw_part met = of_other != 0 ? lw_owns_of(neighbours.shape, centre.tag)
                                    : lw_others_of(neighbours.shape, lists.skipped + centre.tag);
        int_ptr list = int_ptr(lists.entries) + ulong(centre.tag * lists.width);
        int count = collect(centre, lw_part(met.first - skipped, met.end - skipped), of_other != 0 ? -skipped : met.first,
                            list, lists.width, tally.examined);
        bool fits = count <= lists.width;
        if (fits)
            sort(list, count);
        (int_ptr(lists.lengths) + ulong(centre.tag)).v = fits ? count : -1;
        tally.listed += double(fits ? long(count) : met.end - met.first);
        if (count <= LW_LONGEST_LIST)
            tally.longest = max(tally.longest, count);
    }
    if (lw_grid_reduce(tally, 0, partials))
        result.v = tally;
    lw_check_loops(lw_cut_short);
}
