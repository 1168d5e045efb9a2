/* What the shaders of a neighbour search share. The structs are those of lw_neighbours.h, and lw_search.cuh has an
 * example. */

struct lw_point {
    dvec3 at;
    long tag; /* at first, the bits of the square of a cut-off that is the particle's own */
};
LW_POINTER(lw_point_ptr, lw_point v, 8);

struct lw_crowd {
    lw_point_ptr points;
    long first, count;
};

/* ---- Positions ---- */

struct lw_positions {
    lw_crowd own, other;
    int held_count;
    u64vec2 held[24];
};

lw_point lw_point_at(double x, double y, double z) { return lw_point(dvec3(x, y, z), 0L); }
lw_point lw_point_at(double x, double y) { return lw_point_at(x, y, 0); }
lw_point lw_point_at(double x) { return lw_point_at(x, 0, 0); }

/* For a position that the loop reads only under a condition. One that does not exist calls the search off. */
#define lw_is_held(positions, place, size) lw_holds(positions, ulong(place), size)
bool lw_holds(lw_positions positions, ulong place, int size)
{
    bool holds = false;
    [[unroll]] for (int k = 0; k < positions.held.length(); k++)
        holds = holds || (k < positions.held_count && place >= positions.held[k].x && place + size <= positions.held[k].y);
    return holds;
}

/* For a number that could make a distant pair's term a NaN. If it is one, or could overflow, the search is off. */
void lw_needs_finite(inout lw_point point, double factor)
{
    if (isnan(factor) || abs(factor) >= 1e37lf)
        point.at.x = LW_NAN;
}

/* For a cut-off that depends on the particles. The search takes the greatest of them all. */
void lw_needs_radius(inout lw_point point, double square)
{
    lw_needs_finite(point, square);
    point.tag = doubleBitsToInt64(lw_fmax(int64BitsToDouble(point.tag), square));
}

/* ---- Cells ---- */

struct lw_cells {
    ivec3 counts;
    dvec3 cells_in_unit, periods;
    double squared_radius;
};

struct lw_cell_part {
    int first, count;
};
LW_POINTER(lw_cell_part_ptr, lw_cell_part v, 4);

struct lw_sorted_crowd {
    lw_crowd crowd;
    lw_cell_part_ptr parts;
};

double lw_squared_distance(lw_cells cells, dvec3 a, dvec3 b)
{
    double sum = 0;
    [[unroll]] for (int k = 0; k < 3; k++) {
        double gap = a[k] - b[k], period = cells.periods[k];
        if (period > 0 && 2 * abs(gap) > period)
            gap -= period * lw_rint(gap / period);
        sum += gap * gap;
    }
    return sum;
}

/* NVIDIA's driver 580 crashes on loops over the parts of an ivec3, so these have none. */
int lw_home_along(double place, int count)
{
    int home = int(lw_remainder(long(floor(place)), long(count)));
    return home < 0 ? home + count : home;
}
ivec3 lw_home_of(lw_cells cells, lw_point point)
{
    dvec3 place = point.at * cells.cells_in_unit;
    return ivec3(lw_home_along(place.x, cells.counts.x), lw_home_along(place.y, cells.counts.y),
                 lw_home_along(place.z, cells.counts.z));
}

int lw_wrapped(int at, int count) { return at < 0 ? count - 1 : at < count ? at : 0; }

/* The number of a cell, which may be one step beyond the last. */
int lw_number_of(lw_cells cells, ivec3 at)
{
    int row = lw_wrapped(at.z, cells.counts.z) * cells.counts.y + lw_wrapped(at.y, cells.counts.y);
    return row * cells.counts.x + lw_wrapped(at.x, cells.counts.x);
}
