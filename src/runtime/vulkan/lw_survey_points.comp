#version 460
/* The box around all the points, and how far they have moved since the lists were built. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"
#include "lw_reductions.glsl"
#include "lw_search.glsl"

struct lw_survey {
    dvec3 low, high;
    double squared_move, squared_radius;
    long is_lost;
};
LW_POINTER(lw_survey_ptr, lw_survey v, 8);

dvec3 lw_value_in(uint thread, dvec3 own)
{
    return dvec3(lw_value_in(thread, own.x), lw_value_in(thread, own.y), lw_value_in(thread, own.z));
}
lw_survey lw_value_in(uint thread, lw_survey own)
{
    return lw_survey(lw_value_in(thread, own.low), lw_value_in(thread, own.high), lw_value_in(thread, own.squared_move),
                     lw_value_in(thread, own.squared_radius), lw_value_in(thread, own.is_lost));
}
/* With a NaN nothing but is_lost matters. */
lw_survey lw_combine(lw_survey a, lw_survey b, int how)
{
    return lw_survey(min(a.low, b.low), max(a.high, b.high), max(a.squared_move, b.squared_move),
                     max(a.squared_radius, b.squared_radius), a.is_lost | b.is_lost);
}
void lw_note_if_sum(lw_survey value, int how, lw_partials partials) {}
LW_REDUCTION(lw_survey)

layout(binding = 0, scalar) uniform lw_arguments {
    lw_point_ptr points, earlier;
    long count;
    lw_cells cells;
    lw_survey_ptr result;
    lw_partials partials;
    int_ptr lw_cut_short;
};

void main()
{
    lw_survey whole = lw_survey(dvec3(LW_INFINITY), dvec3(-LW_INFINITY), 0.0lf, 0.0lf, 0L);
    for (long nth = lw_first_x(); nth < count; nth += lw_step_x()) {
        dvec3 at = (points + ulong(nth)).v.at;
        double square = int64BitsToDouble((points + ulong(nth)).v.tag);
        double move = ulong(earlier) != 0 ? lw_squared_distance(cells, at, (earlier + ulong(nth)).v.at) : 0;
        whole = lw_combine(whole, lw_survey(at, at, move, square, long(!lw_isfinite(at.x + at.y + at.z))), 0);
    }
    if (lw_grid_reduce(whole, 0, partials))
        result.v = whole;
    lw_check_loops(lw_cut_short);
}
