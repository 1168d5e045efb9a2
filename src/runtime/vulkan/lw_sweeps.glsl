/* Several sweeps of a stencil in one pass over memory; lw_sweeps.h says when. This is the end of a shader, which has
 * defined LW_VALUE, LW_RANK, LW_REACH and LW_HAS_CORNERS, and two kinds of point with their lw_point_at: LW_EARLIER and
 * LW_LATER. Those may be one kind.
 *
 * A group walks through the layers of a tower; in 2-D a row is a layer. For each sweep a thread keeps the last few
 * layers of its cells in registers, and as a layer comes in, each sweep makes one for the next. The threads find each
 * other's cells in shared memory. The cells at a tower's sides come out wrong, more with each sweep, so the towers
 * overlap and store only the rest. */
#include "lw_pass_shapes.glsl"

const int LW_DEPTH = LW_PASS_DEPTH(LW_RANK, LW_REACH, LW_HAS_CORNERS), LW_OWN = LW_PASS_OWN(LW_RANK);
const bool LW_IS_BOX = LW_RANK == 3;
const int LW_WIDE = LW_PASS_THREADS_X(LW_RANK), LW_HIGH = LW_PASS_THREADS_Y(LW_RANK) * LW_OWN;
const int LW_SIDE = 2 * LW_REACH + 1;
/* Without corners, other threads need only the middle layer. Beside a tower's sides is junk. */
const int LW_SHARED_LAYERS = LW_HAS_CORNERS ? LW_SIDE : 1, LW_MARGIN = LW_IS_BOX ? LW_WIDE + 1 : LW_REACH;

struct lw_plane { /* lw_device_plane */
    ulong first;
    long pitch, layer_pitch, low, high;
};
LW_POINTER(lw_value_ptr, LW_VALUE v, LW_VALUE_SIZE);

layout(binding = 0, scalar) uniform lw_arguments {
    int_ptr lw_cut_short;
    lw_plane lw_even, lw_odd; /* what the first sweep may read, and the second */
    ivec2 lw_whole_even, lw_whole_odd; /* lw_whole_layers */
    int lw_layers, lw_rows, lw_columns, lw_length, lw_sweeps;
    bool lw_starts_with_later;
    LW_EARLIER lw_earlier;
    LW_LATER lw_later;
};

shared LW_VALUE lw_shared[LW_DEPTH * LW_SHARED_LAYERS * LW_HIGH * LW_WIDE + 2 * LW_MARGIN];
int lw_turn; /* the place of the oldest layer among those that are shared */

/* These are unrolled here, since a driver that keeps the loops keeps the arrays in memory. */
#define LW_IF_THERE(name, number, count, statement) \
    if (number < count) { \
        const int name = number % count; \
        statement; \
    }
#define LW_UP_TO_4(name, first, count, statement) \
    LW_IF_THERE(name, (first), count, statement) LW_IF_THERE(name, (first + 1), count, statement) \
    LW_IF_THERE(name, (first + 2), count, statement) LW_IF_THERE(name, (first + 3), count, statement)
#define LW_EACH_CELL(statement) LW_UP_TO_4(cell, 0, LW_OWN, statement)
#define LW_EACH_SWEEP(statement) LW_UP_TO_4(sweep, 0, LW_DEPTH, statement) LW_UP_TO_4(sweep, 4, LW_DEPTH, statement)

/* One value for each of a thread's cells. */
struct lw_cells {
    LW_VALUE at[LW_OWN];
};
/* The last layers that a sweep has been given, the oldest first. */
struct lw_window {
    lw_cells layers[LW_SIDE];
};

/* Of the point that is being worked out. */
lw_window lw_around;
int lw_sweep, lw_cell;

/* In the tower. */
int lw_x() { return int(gl_LocalInvocationID.x); }
int lw_y_of(int cell) { return LW_IS_BOX ? int(gl_LocalInvocationID.y) * LW_OWN + cell : 0; }

int lw_shared_place(int sweep, int deep, int cell)
{
    int layer = sweep * LW_SHARED_LAYERS + (lw_turn + LW_REACH + deep) % LW_SHARED_LAYERS;
    return LW_MARGIN + (layer * LW_HIGH + lw_y_of(cell)) * LW_WIDE + lw_x();
}

/* What the last sweep left so far from the point. */
LW_VALUE lw_near(int deep, int down, int across)
{
    int cell = lw_cell + down;
    if (across == 0 && cell >= 0 && cell < LW_OWN)
        return lw_around.layers[LW_REACH + deep].at[cell];
    return lw_shared[lw_shared_place(lw_sweep, deep, cell) + across];
}

bool lw_is_between(int number, int first, int end) { return uint(number - first) < uint(end - first); }
bool lw_has(uint cells, int cell) { return (cells >> cell & 1) != 0; }

/* `first` is the thread's first cell of a layer. */
lw_value_ptr lw_place_of(lw_value_ptr first, lw_plane plane, int cell)
{
    return first + ulong(cell * plane.pitch);
}

bool lw_may_read(lw_plane plane, lw_value_ptr place)
{
    long offset = long(ulong(place) - plane.first);
    return offset >= plane.low * LW_VALUE_SIZE && offset < plane.high * LW_VALUE_SIZE;
}

/* Loads the cells that are `wanted` and may be read, and leaves the others' values. */
void lw_load(inout lw_cells values, lw_value_ptr first, lw_plane plane, bool is_whole, uint wanted)
{
    [[dont_flatten]] if (!is_whole) {
        LW_EACH_CELL(wanted &= ~(uint(!lw_may_read(plane, lw_place_of(first, plane, cell))) << cell))
    }
    LW_EACH_CELL(if (lw_has(wanted, cell)) values.at[cell] = lw_place_of(first, plane, cell).v)
}

/* A cell that is no point works the nearest one out, and drops the result. */
LW_VALUE lw_work_out(int cell, int layer, ivec2 corner)
{
    long i = clamp(layer, 0, lw_layers - 1), j = clamp(corner.y + lw_y_of(cell), 0, lw_rows - 1);
    long k = clamp(corner.x + lw_x(), 0, lw_columns - 1);
    bool is_later = (lw_sweep % 2 == 1) != (LW_HAS_TWO_KINDS && lw_starts_with_later);
    lw_cell = cell;
#if LW_RANK == 3
    return is_later ? lw_point_at(lw_later, i, j, k) : lw_point_at(lw_earlier, i, j, k);
#else
    return is_later ? lw_point_at(lw_later, i, k) : lw_point_at(lw_earlier, i, k);
#endif
}

void lw_share(int sweep, int deep, lw_cells values)
{
    LW_EACH_CELL(lw_shared[lw_shared_place(sweep, deep, cell)] = values.at[cell])
}

/* Gives a sweep its `newest` layer in `values`, and leaves there the one that it makes. No sweep writes the cells that
 * are not points. There the first one's values are the `rim`, and each later one's are those of two sweeps before. */
void lw_advance(int sweep, inout lw_window kept, inout lw_cells values, inout lw_cells rim, int newest, ivec2 corner,
                uint points)
{
    if (sweep >= lw_sweeps)
        return;
    LW_UP_TO_4(layer, 0, (LW_SIDE - 1), kept.layers[layer] = kept.layers[layer + 1])
    kept.layers[LW_SIDE - 1] = values;
    if (LW_HAS_CORNERS) {
        lw_share(sweep, LW_REACH, values);
        barrier();
    }
    lw_around = kept;
    lw_sweep = sweep;
    int layer = newest - (sweep + 1) * LW_REACH;
    lw_cells made;
    LW_EACH_CELL(made.at[cell] = lw_work_out(cell, layer, corner))
    points = lw_is_between(layer, 0, lw_layers) ? points : 0;
    LW_EACH_CELL(values.at[cell] = lw_has(points, cell) ? made.at[cell] : rim.at[cell])
    rim = kept.layers[0];
}

lw_value_ptr lw_first_cell_in(lw_plane plane, int layer, ivec2 corner)
{
    return lw_value_ptr(plane.first) +
           ulong(layer * plane.layer_pitch + (corner.y + lw_y_of(0)) * plane.pitch + corner.x + lw_x());
}

void main()
{
    const int halo = lw_sweeps * LW_REACH, front = int(gl_WorkGroupID.z) * lw_length;
    const int start = front - halo - 1, end = min(front + lw_length, lw_layers) + halo;
    const ivec2 sides = ivec2(halo, LW_IS_BOX ? halo : 0);
    const ivec2 corner = ivec2(gl_WorkGroupID.xy) * (ivec2(LW_WIDE, LW_HIGH) - 2 * sides) - sides;

    /* A bit for each of the thread's cells. */
    uint points = 0, cells = 0, stores = 0;
    for (int cell = 0; cell < LW_OWN; cell++) {
        int x = lw_x(), y = lw_y_of(cell), column = corner.x + x, row = corner.y + y;
        points |= uint(lw_is_between(row, 0, lw_rows) && lw_is_between(column, 0, lw_columns)) << cell;
        cells |= uint(lw_is_between(row, -LW_REACH, lw_rows + LW_REACH) &&
                      lw_is_between(column, -LW_REACH, lw_columns + LW_REACH)) << cell;
        stores |= uint(lw_is_between(y, sides.y, LW_HIGH - sides.y) && lw_is_between(x, halo, LW_WIDE - halo)) << cell;
    }

    /* Each layer is asked for one step before its turn. */
    lw_value_ptr even = lw_first_cell_in(lw_even, start + 1, corner);
    lw_value_ptr odd = lw_first_cell_in(lw_odd, start + 1 - LW_REACH, corner);
    lw_value_ptr target = lw_first_cell_in(lw_odd, start - halo, corner);
    lw_cells coming, coming_rim;
    LW_EACH_CELL(coming.at[cell] = coming_rim.at[cell] = LW_VALUE(0))
    lw_window kept[LW_DEPTH];
    lw_turn = 0;
    [[dont_unroll]] for (int newest = start; newest < end; newest++) {
        lw_cells values = coming, rim = coming_rim;
        int next = newest + 1, made = next - LW_REACH;
        lw_load(coming, even, lw_even, lw_is_between(next, lw_whole_even.x, lw_whole_even.y),
                lw_is_between(next, -LW_REACH, lw_layers + LW_REACH) ? cells : 0);
        uint rims = cells & ~(lw_is_between(made, 0, lw_layers) ? points : 0);
        if (lw_sweeps > 1 && rims != 0 && lw_is_between(made, -LW_REACH, lw_layers + LW_REACH))
            lw_load(coming_rim, odd, lw_odd, lw_is_between(made, lw_whole_odd.x, lw_whole_odd.y), rims);
        barrier();
        lw_turn = (lw_turn + 1) % LW_SHARED_LAYERS;
        if (!LW_HAS_CORNERS) {
            LW_EACH_SWEEP(lw_share(sweep, 0, kept[sweep].layers[LW_REACH + 1]))
            barrier();
        }
        LW_EACH_SWEEP(lw_advance(sweep, kept[sweep], values, rim, newest, corner, points))
        uint due = newest - halo >= front ? stores & points : 0;
        LW_EACH_CELL(if (lw_has(due, cell)) lw_place_of(target, lw_odd, cell).v = values.at[cell])
        even += ulong(lw_even.layer_pitch);
        odd += ulong(lw_odd.layer_pitch);
        target += ulong(lw_odd.layer_pitch);
    }
    lw_check_loops(lw_cut_short);
}
