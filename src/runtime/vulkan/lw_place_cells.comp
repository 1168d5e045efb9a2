#version 460
/* Gives each cell its part of the sorted copy. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"
#include "lw_search.glsl"

layout(push_constant, scalar) uniform lw_arguments {
    lw_cell_part_ptr parts;
    long count;
    int_ptr lw_cut_short;
};

void main()
{
    for (long cell = lw_first_x(); cell < count; cell += lw_step_x()) {
        lw_cell_part_ptr part = parts + ulong(cell);
        if (part.v.count != 0)
            part.v.first = atomicAdd((parts + ulong(count)).v.count, part.v.count);
    }
    lw_check_loops(lw_cut_short);
}
