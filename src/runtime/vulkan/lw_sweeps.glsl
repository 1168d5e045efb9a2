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
const int LW_THREADS_X = LW_PASS_THREADS_X(LW_RANK, LW_REACH, LW_HAS_CORNERS);
const bool LW_IS_BOX = LW_RANK == 3;
const int LW_WIDE = LW_THREADS_X * (LW_IS_BOX ? 1 : LW_OWN), LW_HIGH = LW_IS_BOX ? LW_PASS_THREADS_Y(3) * LW_OWN : 1;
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
    int lw_layers, lw_rows, lw_columns, lw_length, lw_sweeps;
    bool lw_starts_with_later;
    LW_EARLIER lw_earlier;
    LW_LATER lw_later;
};

shared LW_VALUE lw_shared[LW_DEPTH * LW_SHARED_LAYERS * LW_HIGH * LW_WIDE + 2 * LW_MARGIN];
LW_VALUE lw_kept[LW_DEPTH][LW_SIDE][LW_OWN]; /* the oldest layer first */
int lw_sweep, lw_cell;                       /* of the point that is being worked out */
int lw_turn;                                 /* the place of the oldest layer among those that are shared */

/* In the tower. */
int lw_x_of(int cell) { return int(gl_LocalInvocationID.x) + (LW_IS_BOX ? 0 : cell * LW_THREADS_X); }
int lw_y_of(int cell) { return LW_IS_BOX ? int(gl_LocalInvocationID.y) * LW_OWN + cell : 0; }

int lw_shared_place(int sweep, int deep, int cell)
{
    int layer = sweep * LW_SHARED_LAYERS + (lw_turn + LW_REACH + deep) % LW_SHARED_LAYERS;
    return LW_MARGIN + (layer * LW_HIGH + lw_y_of(cell)) * LW_WIDE + lw_x_of(cell);
}

/* What the last sweep left so far from the point. */
LW_VALUE lw_near(int deep, int down, int across)
{
    int cell = lw_cell + down;
    if (across == 0 && cell >= 0 && cell < LW_OWN)
        return lw_kept[lw_sweep][LW_REACH + deep][cell];
    return lw_shared[lw_shared_place(lw_sweep, deep, cell) + across];
}

bool lw_is_between(int number, int first, int end) { return uint(number - first) < uint(end - first); }
bool lw_has(uint cells, int cell) { return (cells >> cell & 1) != 0; }

long lw_offset_in(lw_plane plane, int layer, ivec2 corner, int cell)
{
    return layer * plane.layer_pitch + ((corner.y + lw_y_of(cell)) * plane.pitch + (corner.x + lw_x_of(cell)));
}

/* Loads the cells that are `wanted` and may be read. */
void lw_load(out LW_VALUE values[LW_OWN], lw_plane plane, int layer, ivec2 corner, uint wanted)
{
    [[unroll]] for (int cell = 0; cell < LW_OWN; cell++) {
        long offset = lw_offset_in(plane, layer, corner, cell);
        values[cell] = LW_VALUE(0);
        if (lw_has(wanted, cell) && ulong(offset - plane.low) < ulong(plane.high - plane.low))
            values[cell] = (lw_value_ptr(plane.first) + ulong(offset)).v;
    }
}

/* A cell that is no point works the nearest one out, and drops the result. */
LW_VALUE lw_work_out(int layer, ivec2 corner)
{
    long i = clamp(layer, 0, lw_layers - 1), j = clamp(corner.y + lw_y_of(lw_cell), 0, lw_rows - 1);
    long k = clamp(corner.x + lw_x_of(lw_cell), 0, lw_columns - 1);
    bool is_later = (lw_sweep % 2 == 1) != (LW_HAS_TWO_KINDS && lw_starts_with_later);
#if LW_RANK == 3
    return is_later ? lw_point_at(lw_later, i, j, k) : lw_point_at(lw_earlier, i, j, k);
#else
    return is_later ? lw_point_at(lw_later, i, k) : lw_point_at(lw_earlier, i, k);
#endif
}

/* Gives each sweep its next layer, the first one `values`, and leaves the last one's there. No sweep writes the cells
 * that are not points. There the first one's values are the `rim`, and each later one's are those of two before. */
void lw_advance(inout LW_VALUE values[LW_OWN], LW_VALUE rim[LW_OWN], int layer, ivec2 corner, uint points)
{
    barrier();
    lw_turn = (lw_turn + 1) % LW_SHARED_LAYERS;
    if (!LW_HAS_CORNERS) {
        [[unroll]] for (int k = 0; k < LW_DEPTH * LW_OWN; k++)
            lw_shared[lw_shared_place(k / LW_OWN, 0, k % LW_OWN)] = lw_kept[k / LW_OWN][LW_REACH + 1][k % LW_OWN];
        barrier();
    }
    [[unroll]] for (int sweep = 0; sweep < LW_DEPTH; sweep++) {
        if (sweep >= lw_sweeps)
            break;
        [[unroll]] for (int cell = 0; cell < LW_OWN; cell++) {
            [[unroll]] for (int k = 1; k < LW_SIDE; k++)
                lw_kept[sweep][k - 1][cell] = lw_kept[sweep][k][cell];
            lw_kept[sweep][LW_SIDE - 1][cell] = values[cell];
            if (LW_HAS_CORNERS)
                lw_shared[lw_shared_place(sweep, LW_REACH, cell)] = values[cell];
        }
        if (LW_HAS_CORNERS)
            barrier();
        layer -= LW_REACH;
        [[unroll]] for (int cell = 0; cell < LW_OWN; cell++) {
            lw_sweep = sweep;
            lw_cell = cell;
            LW_VALUE made = lw_work_out(layer, corner);
            values[cell] = lw_is_between(layer, 0, lw_layers) && lw_has(points, cell) ? made : rim[cell];
            rim[cell] = lw_kept[sweep][0][cell];
        }
    }
}

void main()
{
    const int halo = lw_sweeps * LW_REACH, front = int(gl_WorkGroupID.z) * lw_length;
    const ivec2 sides = ivec2(halo, LW_IS_BOX ? halo : 0);
    const ivec2 corner = ivec2(gl_WorkGroupID.xy) * (ivec2(LW_WIDE, LW_HIGH) - 2 * sides) - sides;

    /* A bit for each of the thread's cells. */
    uint points = 0, cells = 0, stores = 0;
    [[unroll]] for (int cell = 0; cell < LW_OWN; cell++) {
        int x = lw_x_of(cell), y = lw_y_of(cell), column = corner.x + x, row = corner.y + y;
        points |= uint(lw_is_between(row, 0, lw_rows) && lw_is_between(column, 0, lw_columns)) << cell;
        cells |= uint(lw_is_between(row, -LW_REACH, lw_rows + LW_REACH) &&
                      lw_is_between(column, -LW_REACH, lw_columns + LW_REACH)) << cell;
        stores |= uint(lw_is_between(y, sides.y, LW_HIGH - sides.y) && lw_is_between(x, halo, LW_WIDE - halo)) << cell;
    }

    /* Each layer is asked for one step before its turn. */
    LW_VALUE coming[LW_OWN], coming_rim[LW_OWN];
    lw_load(coming, lw_even, front - halo, corner, front - halo >= -LW_REACH ? cells : 0);
    lw_load(coming_rim, lw_odd, 0, corner, 0);
    lw_turn = 0;
    const int end = min(front + lw_length, lw_layers) + halo;
    [[dont_unroll]] for (int newest = front - halo; newest < end; newest++) {
        LW_VALUE values[LW_OWN] = coming, rim[LW_OWN] = coming_rim;
        int next = newest + 1, next_made = next - LW_REACH;
        lw_load(coming, lw_even, next, corner, lw_is_between(next, -LW_REACH, lw_layers + LW_REACH) ? cells : 0);
        uint rims = cells & ~(lw_is_between(next_made, 0, lw_layers) ? points : 0);
        if (lw_sweeps > 1 && rims != 0 && lw_is_between(next_made, -LW_REACH, lw_layers + LW_REACH))
            lw_load(coming_rim, lw_odd, next_made, corner, rims);
        lw_advance(values, rim, newest, corner, points);
        [[unroll]] for (int cell = 0; cell < LW_OWN; cell++)
            if (newest - halo >= front && lw_has(stores & points, cell))
                (lw_value_ptr(lw_odd.first) + ulong(lw_offset_in(lw_odd, newest - halo, corner, cell))).v = values[cell];
    }
    lw_check_loops(lw_cut_short);
}
