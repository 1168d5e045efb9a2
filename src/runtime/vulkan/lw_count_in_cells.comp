#version 460
/* Counts the points of each cell, and tags each with its place there. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"
#include "lw_search.glsl"

layout(push_constant, scalar) uniform lw_arguments {
    lw_crowd crowd;
    lw_cells cells;
    lw_cell_part_ptr parts;
    int_ptr lw_cut_short;
};

void main()
{
    for (long nth = lw_first_x(); nth < crowd.count; nth += lw_step_x()) {
        lw_point_ptr point = crowd.points + ulong(nth);
        point.v.tag = atomicAdd(parts[lw_number_of(cells, lw_home_of(cells, point.v))].v.count, 1);
    }
    lw_check_loops(lw_cut_short);
}
