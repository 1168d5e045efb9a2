#version 460
/* Copies each point to its cell's part, tagged with its number. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"
#include "lw_search.glsl"

layout(binding = 0, scalar) uniform lw_arguments {
    lw_crowd crowd;
    lw_cells cells;
    lw_sorted_crowd sorted;
    int_ptr lw_cut_short;
};

void main()
{
    for (long nth = lw_first_x(); nth < crowd.count; nth += lw_step_x()) {
        lw_point point = (crowd.points + ulong(nth)).v;
        long place = sorted.parts[lw_number_of(cells, lw_home_of(cells, point))].v.first + point.tag;
        (sorted.crowd.points + ulong(place)).v = lw_point(point.at, nth);
    }
    lw_check_loops(lw_cut_short);
}
