/* What a .cu file with a neighbour search includes, after lw_pairs.cuh. A nest and the heart of its port:
 *
 *     for (i = 0; i < n; i++)
 *         for (j = 0; j < n; j++)
 *             if (fabs(x[i] - x[j]) < reach)
 *                 count[i]++;
 *
 * In the launcher, after lw_ready:
 *
 *     static lw_search search;
 *     if (lw_begin_search(run, &search, shape, cut_off, LW_ONE_SIDED))
 *         LW_LAUNCH(run, "f.c:1", f_positions, lw_grid_for(&search), lw_positions_for(&search), x);
 *     lw_neighbours neighbours = lw_find_neighbours(&search);
 *     LW_LAUNCH(run, "f.c:1", f, geometry, trips, n, x, reach, count, neighbours);
 *     lw_end_search(&search);
 *
 * In the kernel, where the loop over j stood:
 *
 *     for (lw_partners partner = lw_partners_of_own(neighbours, nth_i, n); partner.next();) {
 *         int j = partner.number;
 *         if (fabs(x[i] - x[j]) < reach)
 *             count[i]++;
 *     }
 */
#ifndef LW_SEARCH_CUH
#define LW_SEARCH_CUH

/* ---- Positions ---- */

__device__ inline lw_point lw_point_at(double x, double y = 0, double z = 0)
{
    return {{x, y, z}, {0}};
}

/* For a position that the loop reads only under a condition. One that does not exist calls the search off. */
template <class T> __device__ T lw_if_held(const lw_positions &positions, const T *place)
{
    for (int k = 0; k < positions.held_count; k++)
        if ((const char *)place >= positions.held[k].first &&
            (const char *)(place + 1) <= positions.held[k].end)
            return *place;
    return (T)NAN;
}

/* For a number that could make a distant pair's term a NaN, as a mass could by which a zero is multiplied. If
 * it is one itself, or could overflow, the search is called off. */
__device__ inline void lw_needs_finite(lw_point &point, double factor)
{
    if (!(fabs(factor) < 1e37))
        point.at[0] = NAN;
}

/* For a cut-off that depends on the particles. The search takes the greatest of them all. */
__device__ inline void lw_needs_radius(lw_point &point, double square)
{
    lw_needs_finite(point, square);
    point.squared_radius = fmax(point.squared_radius, square);
}

__device__ inline double lw_squared_distance(const lw_cells &cells, const lw_point &a, const lw_point &b)
{
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        double gap = a.at[k] - b.at[k], period = cells.periods[k];
        if (period > 0 && 2 * fabs(gap) > period)
            gap -= period * rint(gap / period);
        sum += gap * gap;
    }
    return sum;
}

struct lw_wider_survey {
    __device__ lw_survey operator()(lw_survey a, const lw_survey &b) const
    {
        for (int k = 0; k < 3; k++) {
            a.low[k] = fmin(a.low[k], b.low[k]);
            a.high[k] = fmax(a.high[k], b.high[k]);
        }
        a.squared_move = fmax(a.squared_move, b.squared_move);
        a.squared_radius = fmax(a.squared_radius, b.squared_radius);
        a.is_lost |= b.is_lost;
        return a;
    }
};

static __global__ void lw_survey_points(const lw_point *points, const lw_point *earlier, long count,
                                        lw_cells cells, lw_survey *result, lw_partials partials)
{
    lw_survey all = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0, 0, false};
    for (long nth = lw_first_x(); nth < count; nth += lw_step_x()) {
        const double *at = points[nth].at;
        double move = earlier ? lw_squared_distance(cells, points[nth], earlier[nth]) : 0;
        all = lw_wider_survey()(all, {{at[0], at[1], at[2]},
                                      {at[0], at[1], at[2]},
                                      move,
                                      points[nth].squared_radius,
                                      !isfinite(at[0] + at[1] + at[2])});
    }
    if (lw_grid_reduce(all, lw_wider_survey(), partials))
        *result = all;
}

/* ---- Cells ---- */

__device__ inline int lw_cell_along(const lw_cells &cells, const lw_point &point, int k)
{
    int cell = (int)((long)floor(point.at[k] * cells.cells_in_unit[k]) % cells.counts[k]);
    return cell < 0 ? cell + cells.counts[k] : cell;
}

/* The number of a cell, or of one that is a step away along some coordinates. */
__device__ inline int lw_cell_beside(const lw_cells &cells, const int home[3], int x, int y, int z)
{
    int at[3] = {home[0] + x, home[1] + y, home[2] + z};
    for (int k = 0; k < 3; k++)
        at[k] = at[k] < 0 ? cells.counts[k] - 1 : at[k] < cells.counts[k] ? at[k] : 0;
    return (at[2] * cells.counts[1] + at[1]) * cells.counts[0] + at[0];
}

__device__ inline int lw_cell_of(const lw_cells &cells, const lw_point &point)
{
    int home[3] = {lw_cell_along(cells, point, 0), lw_cell_along(cells, point, 1),
                   lw_cell_along(cells, point, 2)};
    return lw_cell_beside(cells, home, 0, 0, 0);
}

/* Adds to a count, as one step, and returns what it was. */
__device__ inline int lw_take_places(int *taken, int more)
{
#ifdef __CUDACC__
    return atomicAdd(taken, more);
#else
    int first = 0;
    lw_atomic_update(taken, [&](int old) { return (first = old) + more; });
    return first;
#endif
}

static __global__ void lw_count_in_cells(lw_crowd crowd, lw_cells cells, lw_cell_part *parts)
{
    for (long nth = lw_first_x(); nth < crowd.count; nth += lw_step_x())
        crowd.points[nth].tag = lw_take_places(&parts[lw_cell_of(cells, crowd.points[nth])].length, 1);
}

static __global__ void lw_place_cells(lw_cell_part *parts, long count)
{
    for (long cell = lw_first_x(); cell < count; cell += lw_step_x())
        if (parts[cell].length)
            parts[cell].first = lw_take_places(&parts[count].length, parts[cell].length);
}

static __global__ void lw_fill_cells(lw_crowd crowd, lw_cells cells, lw_sorted_crowd sorted)
{
    for (long nth = lw_first_x(); nth < crowd.count; nth += lw_step_x()) {
        lw_point point = crowd.points[nth];
        long place = sorted.parts[lw_cell_of(cells, point)].first + point.tag;
        point.tag = nth;
        sorted.crowd.points[place] = point;
    }
}

/* ---- Lists ---- */

/* Shell's sort, which needs no more room. */
__device__ inline void lw_sort_list(int *list, int length)
{
    int gap = 1;
    while (gap < length / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int end = gap; end < length; end++) {
            int entry = list[end], place = end;
            for (; place >= gap && list[place - gap] > entry; place -= gap)
                list[place] = list[place - gap];
            list[place] = entry;
        }
}

/* Lists the points among `wanted` that are near the centre, less `origin`, as far as there is room. Returns
 * how many there are, or more than the longest list if they are too many to go on counting. */
__device__ inline int lw_collect(const lw_cells &cells, lw_point centre, const lw_sorted_crowd &around,
                                 lw_part wanted, long origin, int *list, long room, double *examined)
{
    int home[3] = {lw_cell_along(cells, centre, 0), lw_cell_along(cells, centre, 1),
                   lw_cell_along(cells, centre, 2)};
    int reach[3] = {cells.counts[0] > 1, cells.counts[1] > 1, cells.counts[2] > 1}, length = 0, looks = 0;
    for (int z = -reach[2]; z <= reach[2]; z++)
        for (int y = -reach[1]; y <= reach[1]; y++)
            for (int x = -reach[0]; x <= reach[0]; x++) {
                lw_cell_part part = around.parts[lw_cell_beside(cells, home, x, y, z)];
                for (int k = 0; k < part.length && length <= LW_LONGEST_LIST; k++, looks++) {
                    lw_point point = around.crowd.points[part.first + k];
                    if (point.tag < wanted.first || point.tag >= wanted.end ||
                        lw_squared_distance(cells, centre, point) > cells.squared_radius)
                        continue;
                    if (length < room)
                        list[length] = (int)(point.tag - origin);
                    length++;
                }
            }
    *examined += looks;
    return length;
}

struct lw_added_tally {
    __device__ lw_tally operator()(const lw_tally &a, const lw_tally &b) const
    {
        return {a.listed + b.listed, a.examined + b.examined, lw_max()(a.longest, b.longest)};
    }
};

/* The centres are sorted too, so that the threads of a warp mostly read the same points. */
static __global__ void lw_list_neighbours(lw_crowd centres, lw_sorted_crowd around, lw_cells cells,
                                          lw_neighbours neighbours, bool of_other, lw_tally *result,
                                          lw_partials partials)
{
    const lw_lists lists = of_other ? neighbours.of_other : neighbours.of_own;
    long skipped = of_other ? around.crowd.first - neighbours.shape.own_first : 0;
    lw_tally tally = {0, 0, 0};
    for (long nth = lw_first_x(); nth < centres.count; nth += lw_step_x()) {
        long row = centres.points[nth].tag;
        lw_part met = of_other ? lw_owns_of(neighbours.shape, row)
                               : lw_others_of(neighbours.shape, lists.skipped + row);
        int *list = lists.entries + row * lists.width;
        int length = lw_collect(cells, centres.points[nth], around, {met.first - skipped, met.end - skipped},
                                of_other ? -skipped : met.first, list, lists.width, &tally.examined);
        bool fits = length <= lists.width;
        if (fits)
            lw_sort_list(list, length);
        lists.lengths[row] = fits ? length : -1;
        tally.listed += fits ? length : met.end - met.first;
        if (length <= LW_LONGEST_LIST && length > tally.longest)
            tally.longest = length;
    }
    if (lw_grid_reduce(tally, lw_added_tally(), partials))
        *result = tally;
}

#include "lw_search_launches.cuh"

#endif
