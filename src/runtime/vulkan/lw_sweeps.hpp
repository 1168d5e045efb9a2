/* What a file of launchers includes to block in time, in place of lw_sweeps.cuh. Each sweep has a shader that ends
 * in lw_sweeps.glsl, and holds its own point and its partner's. */
#ifndef LW_SWEEPS_HPP
#define LW_SWEEPS_HPP

#include "../lw_sweep_offers.cuh"
#include "lw_pass_shapes.glsl"

/* The values that a point needs, laid out as its struct in the shader is. The shape is that of the shader. A kind of
 * point derives from this, and adds `shader()`. */
template <class T, int Rank, int Reach, bool HasCorners, class... Types> struct lw_shader_point {
    typedef T value;
    static constexpr int rank = Rank, reach = Reach;
    static constexpr lw_pass_shape shape()
    {
        return {LW_PASS_DEPTH(Rank, Reach, HasCorners), Reach, LW_PASS_OWN(Rank),
                {LW_PASS_THREADS_X(Rank), LW_PASS_THREADS_Y(Rank), 1}};
    }

    char bytes[lw_room_for(sizeof(Types)...)] = {};

    /* A last long gives the struct one size and alignment in both languages. */
    lw_shader_point(Types... values)
    {
        lw_lay_out(bytes, values..., 0L);
    }

    static size_t size()
    {
        char scratch[sizeof bytes];
        return lw_lay_out(scratch, Types()..., 0L);
    }

    bool is_same(const lw_shader_point &other) const
    {
        return memcmp(bytes, other.bytes, sizeof bytes) == 0;
    }
};

template <class Partner, class Point> struct lw_passes_of {
    static bool can_start(const lw_sweep *sweep)
    {
        return lw_can_pass(Point::shader(), Point::shape(), sweep);
    }

    static void start_alone(const lw_sweep *sweep, const lw_sweep *)
    {
        typedef typename Point::partner Other;
        const bool is_later = Other::shader() != Point::shader();
        lw_dispatch_pass(Point::shader(), Point::shape(), sweep, NULL, is_later, Other::size(), Point::size());
    }

    template <bool is_later> static void start(const lw_sweep *first, const lw_sweep *second)
    {
        lw_dispatch_pass(Point::shader(), Point::shape(), first, second, is_later && Partner::shader() != Point::shader(),
                         Partner::size(), Point::size());
    }

    static lw_pass *alone()
    {
        return lw_passes_of<Point, Point>::start_alone;
    }

    static lw_pairing pairing()
    {
        if (Partner::shader() != Point::partner::shader())
            return {};
        return {lw_passes_of<Partner, Partner>::alone(), start<false>, start<true>, Point::shape().depth, Point::reach};
    }
};

#endif
