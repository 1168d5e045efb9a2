#include "lw_kernel.cuh"

#include "launchers.h"

#define EACH(k, trips) for (long k = lw_first_x(); k < (trips); k += lw_step_x())
#define BEGIN(where, trips)                                                                                  \
    static lw_site site = {where};                                                                           \
    lw_run *run = lw_begin(&site);                                                                           \
    lw_geometry grid = lw_grid(trips, 1, 1);                                                                 \
    lw_trips(run, trips)
#define FINISH(kernel, ...)                                                                                  \
    if (!lw_ready(run))                                                                                      \
        return 0;                                                                                            \
    LW_LAUNCH(run, site.where, kernel, grid, __VA_ARGS__);                                                   \
    return lw_end(run)

enum { UPDATE = LW_READ | LW_WRITE };

double smooth_seconds = -1, bump_seconds = -1;

__global__ void smooth(long trips, const double *from, double *to)
{
    EACH(k, trips) to[k + 1] = (from[k] + from[k + 1] + from[k + 2]) / 3;
}

int lw_smooth(long n, const double *from, double *to, int class_number)
{
    BEGIN("smooth:1", n - 2);
    if (smooth_seconds >= 0)
        lw_expect(run, smooth_seconds, n, 1);
    if (lw_leaves_early(run))
        return 0;
    lw_data *from_data = lw_use(run, "from", from, LW_READ, class_number);
    lw_bounds(from_data, 0, 8 * n, LW_REACHED);
    lw_data *to_data = lw_use(run, "to", to, LW_WRITE, class_number);
    lw_bounds(to_data, 8, 8 * (n - 1), LW_REACHED | LW_OVERWRITTEN);
    lw_guard_disjoint(to_data, from_data, false, "to and from do not overlap");
    FINISH(smooth, n - 2, lw_on_device(from_data), lw_on_device(to_data));
}

__global__ void bump(long low, long high, double *a, const double *extra, int has_extra)
{
    EACH(k, high - low) a[low + k] += 1 + (has_extra ? extra[low + k] : 0);
}

int lw_bump(long low, long high, double *a, const double *extra, int has_extra, unsigned use, int has_bounds,
            int class_number)
{
    BEGIN("bump:2", high - low);
    if (bump_seconds >= 0)
        lw_expect(run, bump_seconds, high - low, 1);
    if (lw_leaves_early(run))
        return 0;
    lw_data *a_data = lw_use(run, "a", a, UPDATE | use, class_number);
    if (has_bounds)
        lw_bounds(a_data, 8 * low, 8 * high, use);
    if (use & LW_BEFORE && low > 1) /* as a port says of a far pointer when it is sure of no access */
        lw_sample(a_data, 1L << 60);
    lw_data *extra_data = lw_use(run, "extra", extra, LW_READ, class_number);
    lw_bounds(extra_data, 8 * low, 8 * high, has_extra ? LW_REACHED : 0);
    lw_guard_disjoint(a_data, extra_data, true, "a and extra are the same, or do not overlap");
    FINISH(bump, low, high, lw_on_device(a_data), lw_on_device(extra_data), has_extra);
}

__global__ void rows_add(long count, long width, double **to, double **from)
{
    for (long i = lw_first_y(); i < count; i += lw_step_y())
        EACH(j, width) to[i][j] += from[i][j];
}

int lw_rows_add(long count, long width, double **to, double **from, int has_bounds)
{
    BEGIN("rows:3", count);
    grid = lw_grid(width, count, 1);
    lw_data *to_data = lw_use(run, "to", to, LW_READ, 1);
    lw_data *from_data = lw_use(run, "from", from, LW_READ, 1);
    lw_data *to_rows = lw_rows<double>(to_data, "to[]", 0, 8, UPDATE, 2);
    lw_data *from_rows = lw_rows<double>(from_data, "from[]", 0, 8, LW_READ, 2);
    if (has_bounds) {
        lw_bounds(to_data, 0, 8 * count, LW_REACHED);
        lw_bounds(from_data, 0, 8 * count, LW_REACHED);
        lw_bounds(to_rows, 0, 8 * width, LW_REACHED);
        lw_bounds(from_rows, 0, 8 * width, LW_REACHED);
        lw_guard_distinct_rows(to_rows, "the rows of to are distinct");
        lw_guard_disjoint(to_rows, from_rows, true, "the rows of to and from do not overlap");
    }
    FINISH(rows_add, count, width, lw_on_device(to_data), lw_on_device(from_data));
}

__global__ void cube(long n, int ***cells)
{
    EACH(k, n * n * n) cells[k / n / n][k / n % n][k % n] += (int)k;
}

int lw_cube(long n, int ***cells)
{
    BEGIN("cube:4", n * n * n);
    lw_data *data = lw_use(run, "cube", cells, LW_READ, 3);
    lw_data *planes = lw_rows<int *>(data, "cube[]", 0, 8, LW_READ, 4);
    lw_data *rows = lw_rows<int>(planes, "cube[][]", 0, 8, UPDATE, 5);
    lw_guard_distinct_rows(rows, "the rows are distinct");
    FINISH(cube, n, lw_on_device(data));
}

__global__ void move_bodies(long n, body *bodies)
{
    EACH(k, n)
    {
        bodies[k].mass *= 1.5;
        if (bodies[k].trail)
            bodies[k].trail[bodies[k].steps] = bodies[k].mass;
        bodies[k].steps++;
    }
}

int lw_bodies(long n, body *bodies)
{
    static const lw_field fields[] = {LW_FIELD(body, mass), LW_FIELD(body, steps)};
    BEGIN("bodies:5", n);
    lw_data *data = lw_use(run, "bodies", bodies, UPDATE, 6);
    lw_bounds(data, 0, n * (long)sizeof(body), LW_REACHED);
    lw_fields(data, fields, 2);
    lw_data *trails =
        lw_rows<double>(data, "bodies[].trail", offsetof(body, trail), sizeof(body), LW_WRITE, 7);
    lw_guard_distinct_rows(trails, "the trails are distinct");
    FINISH(move_bodies, n, lw_on_device(data));
}

__global__ void through(long trips, struct grid *g)
{
    EACH(k, trips)
    {
        g->u[k] += k;
        if (k == trips - 1)
            g->last = g->u[k];
    }
}

int lw_through(struct grid **holder, int divisor, int *i)
{
    static lw_site site = {"through:6"};
    lw_run *run = lw_begin(&site);
    struct grid *g = lw_peek(run, holder);
    long trips = lw_divide(run, lw_peek(run, &g->n), divisor);
    lw_trips(run, trips);
    lw_data *data = lw_use(run, "g", g, UPDATE, 8);
    lw_rows<double>(data, "g->u", offsetof(struct grid, u), 0, UPDATE, 0);
    lw_final(run, "i", i, trips);
    lw_geometry grid = lw_grid(trips, 1, 1);
    FINISH(through, trips, lw_on_device(data));
}

__global__ void scatter(long n, const int *index, double *a)
{
    EACH(k, n) a[index[k]] += k;
}

int lw_scatter(long n, const int *index, double *a, int is_ascending)
{
    BEGIN("scatter:7", n);
    lw_data *index_data = lw_use(run, "index", index, LW_READ, 9);
    lw_bounds(index_data, 0, 4 * n, LW_REACHED);
    lw_data *a_data = lw_use(run, "a", a, UPDATE, 0);
    lw_guard_no_repeats(index_data, "index has no repeats");
    if (is_ascending)
        lw_guard_ascending(index_data, "index ascends");
    FINISH(scatter, n, lw_on_device(index_data), lw_on_device(a_data));
}

struct counted {
    long count;
    unsigned char bits;
    __device__ void merge(const counted &other)
    {
        count += other.count;
        bits ^= other.bits;
    }
};

struct summary_cells {
    double *sum, *most, *latest;
    long *where, *count;
    unsigned char *bits;
    float *least;
    lw_partials partials[5];
};

__global__ void summarise(long n, const double *a, summary_cells out)
{
    double sum = lw_is_first_thread() ? *out.sum : 0;
    float least = *out.least;
    lw_extreme<double, long> most = {*out.most, -1, *out.where};
    lw_assigned<double> latest = {-1, *out.latest};
    counted small = {0, 0};
    EACH(k, n)
    {
        sum += a[k];
        least = a[k] < least ? (float)a[k] : least;
        if (a[k] > most.key)
            most = {a[k], k, k};
        if (a[k] < 3) {
            latest = {k, a[k] + k};
            small.merge({1, (unsigned char)k});
        }
    }
    if (lw_grid_reduce(sum, lw_sum(), out.partials[0]))
        *out.sum = sum;
    if (lw_grid_reduce(least, lw_min(), out.partials[1]))
        *out.least = least;
    if (lw_grid_reduce(most, lw_first_max(), out.partials[2]))
        *out.most = most.key, *out.where = most.payload;
    if (lw_grid_reduce(latest, lw_latest(), out.partials[3]))
        *out.latest = latest.value;
    if (lw_grid_reduce(small, lw_merge(), out.partials[4]))
        *out.count += small.count, *out.bits ^= small.bits;
}

int lw_summarise(long n, const double *a, summary *out)
{
    BEGIN("summarise:8", n);
    lw_data *data = lw_use(run, "a", a, LW_READ, 0);
    lw_cell *cells[] = {lw_result(run, "sum", &out->sum),       lw_result(run, "most", &out->most),
                        lw_result(run, "latest", &out->latest), lw_result(run, "where", &out->where),
                        lw_result(run, "count", &out->count),   lw_result(run, "bits", &out->bits),
                        lw_result(run, "least", &out->least)};
    lw_reorders(run, &grid);
    const lw_partials *partials[5];
    for (const lw_partials *&each : partials)
        each = lw_partials_for(run, sizeof(lw_extreme<double, long>), &grid);
    FINISH(summarise, n, lw_on_device(data),
           summary_cells{lw_on_device(cells[0]),
                         lw_on_device(cells[1]),
                         lw_on_device(cells[2]),
                         lw_on_device(cells[3]),
                         lw_on_device(cells[4]),
                         lw_on_device(cells[5]),
                         lw_on_device(cells[6]),
                         {*partials[0], *partials[1], *partials[2], *partials[3], *partials[4]}});
}

__global__ void float_sum(long n, const float *a, float *total, lw_partials partials)
{
    float sum = lw_is_first_thread() ? *total : 0;
    EACH(k, n) sum += a[k];
    if (lw_grid_reduce(sum, lw_sum(), partials))
        *total = sum;
}

int lw_float_sum(long n, const float *a, float *sum)
{
    BEGIN("float_sum:9", n);
    lw_data *data = lw_use(run, "a", a, LW_READ, 10);
    lw_cell *total = lw_result(run, "sum", sum);
    lw_reorders(run, &grid);
    const lw_partials *partials = lw_partials_for(run, sizeof *sum, &grid);
    FINISH(float_sum, n, lw_on_device(data), lw_on_device(total), *partials);
}

__global__ void bin(long n, const double *a, bins *out)
{
    EACH(k, n)
    {
        int b = (int)a[k] % 7;
        lw_atomic(&out->counts[b], lw_sum(), 1);
        lw_atomic(&out->weights[b], lw_sum(), a[k]);
        lw_atomic(&out->bytes[b], lw_sum(), 3);
        lw_atomic(&out->least[b], lw_min(), -k % 1000);
        lw_atomic(&out->most[b], lw_max(), a[k]);
        lw_atomic(&out->bits[b], lw_bit_xor(), k * k);
    }
}

int lw_bin(long n, const double *a, bins *out)
{
    static const lw_field fields[] = {LW_FIELD(bins, counts), LW_FIELD(bins, weights), LW_FIELD(bins, bytes),
                                      LW_FIELD(bins, least),  LW_FIELD(bins, most),    LW_FIELD(bins, bits)};
    BEGIN("bin:10", n);
    lw_data *data = lw_use(run, "a", a, LW_READ, 0);
    lw_data *out_data = lw_use(run, "bins", out, UPDATE, LW_ESCAPED);
    lw_bounds(out_data, 0, sizeof *out, LW_REACHED);
    lw_fields(out_data, fields, 6);
    lw_reorders(run, &grid);
    FINISH(bin, n, lw_on_device(data), lw_on_device(out_data));
}

__global__ void normalise(long rows, long width, double *a, fault planted)
{
    for (long i = lw_team_number(); i < rows; i += lw_team_count()) {
        double *row = a + i * width, sum = 0;
        for (long j = lw_member(); j < width; j += lw_team_size())
            sum += row[j];
        sum = lw_team_reduce(sum, lw_sum());
        for (long j = lw_member(); j < width; j += lw_team_size())
            row[j] /= sum;
        if (planted != MISSING_BARRIER)
            lw_team_wait();
        if (lw_member() == 0)
            row[0] += row[width - 1];
    }
}

int lw_normalise(long rows, long width, double *a, fault planted)
{
    BEGIN("normalise:11", rows);
    grid = lw_teams(rows, width);
    lw_reorders(run, &grid);
    lw_data *data = lw_use(run, "a", a, UPDATE, 0);
    FINISH(normalise, rows, width, lw_on_device(data), planted);
}

__global__ void reverse(long rows, long width, double *a, lw_slab slab)
{
    double *scratch = lw_copy_in(slab, lw_thread_number());
    EACH(i, rows)
    {
        for (long j = 0; j < width; j++)
            scratch[j] = a[i * width + j];
        for (long j = 0; j < width; j++)
            a[i * width + j] = scratch[width - 1 - j];
    }
}

int lw_reverse(long rows, long width, double *a, double *scratch)
{
    BEGIN("reverse:12", rows);
    lw_data *data = lw_use(run, "a", a, UPDATE, 0);
    const lw_slab *slab = lw_private(lw_use(run, "scratch", scratch, UPDATE | LW_SCRATCH, 11), &grid);
    FINISH(reverse, rows, width, lw_on_device(data), *slab);
}

__global__ void number(long x, long y, long z, int *a)
{
    for (long k = lw_first_z(); k < z; k += lw_step_z())
        for (long j = lw_first_y(); j < y; j += lw_step_y())
            EACH(i, x) a[(k * y + j) * x + i] += (int)(i + 3 * j + 5 * k);
}

int lw_number(long x, long y, long z, int *a)
{
    BEGIN("number:13", z);
    grid = lw_grid(x, y, z);
    lw_data *data = lw_use(run, "a", a, UPDATE, 12);
    FINISH(number, x, y, z, lw_on_device(data));
}

__global__ void faulty(long n, double *a, double *host, fault planted)
{
    __shared__ double passed[32];
    if (planted == SHARED_RACE) {
        passed[threadIdx.x % 32] = 1;
        a[lw_thread_number() % n] = passed[(threadIdx.x + 1) % 32];
        return;
    }
    EACH(k, n)
    {
        if (planted == SUM_RACE)
            a[0] += k;
        else if (planted == NEIGHBOUR_RACE)
            a[k] = a[(k + 1) % n] + 1;
        else
            (planted == HOST_POINTER ? host : a)[k] = planted == WRONG_INDEX && k == 17 ? 0 : 2 * k;
    }
}

int lw_faulty(long n, double *a, fault planted)
{
    BEGIN("faulty:14", n);
    lw_data *data = lw_use(run, "a", a, UPDATE, 0);
    FINISH(faulty, n, lw_on_device(data), a, planted);
}
