/* For the direct sum of a pair loop; lw_pairs.cuh includes it. */
#ifndef LW_DIRECT_SUM_CUH
#define LW_DIRECT_SUM_CUH

/* ---- Tiles. The loop in which a team shares out the other particles becomes:
 *
 *     auto load = [&](long j) { return lw_values<double, 2>{{x[j], mass[j]}}; };
 *     for (auto tile = lw_tiles_of(load, nth_i, i_trips, n); tile.next();)
 *         for (int place = lw_member(); place < tile.length; place += lw_team_size()) {
 *             double x_j = tile.at(0, place), mass_j = tile.at(1, place);
 *
 * and the loop over the own particles is followed by lw_sit_out_tiles(i_trips, n). ---- */

#define LW_TILE_BOUNDS __launch_bounds__(LW_MOST_THREADS_AT_TILE)

enum { LW_PARTICLES_IN_TILE = LW_MOST_THREADS_AT_TILE };

template <class T, int N> struct lw_values {
    T at[N];
};

template <class Load, class Values> struct lw_tiles;

/* Every team of the block must go through all the tiles. The last block's teams do that at two places in the
 * kernel, so they wait as teams abreast do. */
template <class Load, class T, int N> struct lw_tiles<Load, lw_values<T, N>> {
    Load load;
    long trips;
    int loaders; /* the threads whose teams have a particle */
    long first;
    int length;

    __device__ static T &at(int k, int place)
    {
        __shared__ T tile[N][LW_PARTICLES_IN_TILE];
        return tile[k][place];
    }

    __device__ static void put(int place, const lw_values<T, N> &values)
    {
        for (int k = 0; k < N; k++)
            at(k, place) = values.at[k];
    }

    __device__ bool next()
    {
        first += length;
        if (first >= trips)
            return false;
        length = trips - first < LW_PARTICLES_IN_TILE ? (int)(trips - first) : LW_PARTICLES_IN_TILE;
        /* One load is on its way while the slower teams finish the last tile. */
        int place = (int)lw_place_in_block();
        lw_values<T, N> early = load(first + (place < length ? place : 0));
        lw_abreast_wait();
        if (place < length)
            put(place, early);
        for (place += loaders; place < length; place += loaders)
            put(place, load(first + place));
        lw_abreast_wait();
        return true;
    }
};

/* `own` numbers the team's iteration of the outer loop. */
template <class Load>
__device__ auto lw_tiles_of(Load load, long own, long own_trips, long trips)
    -> lw_tiles<Load, decltype(load(0))>
{
    long teams = own_trips - (own - threadIdx.y);
    return {load, trips, (int)((teams < blockDim.y ? teams : blockDim.y) * blockDim.x), 0, 0};
}

/* A team that got no particle, while others of its block did, waits as often as they do. */
__device__ inline void lw_sit_out_tiles(long own_trips, long trips)
{
    long last = (own_trips - 1) % lw_team_count();
    if (last / blockDim.y != blockIdx.x || threadIdx.y <= last % blockDim.y)
        return;
    for (long first = 0; first < trips; first += LW_PARTICLES_IN_TILE) {
        lw_abreast_wait();
        lw_abreast_wait();
    }
}

/* ---- LW_STRICT ---- */

/* Whether what follows is to keep to the source's own arithmetic. On a GPU the build decides, at no cost. */
__device__ inline bool lw_is_exact()
{
#ifndef __CUDACC__
    return lw_is_strict();
#elif defined(LW_STRICT)
    return true;
#else
    return false;
#endif
}

/* The size of a team from lw_teams_at_tiles. */
__device__ inline int lw_warp_unless_exact()
{
    return lw_is_exact() ? lw_team_size() : (int)LW_WARP;
}

/* For the launcher of a kernel that asks that. */
inline void lw_is_exact_only_if_built_so(lw_run *run)
{
#if defined(__CUDACC__) && !defined(LW_STRICT)
    lw_cannot_keep_order(run);
#else
    (void)run;
#endif
}

/* ---- Inverse roots ---- */

#ifdef __CUDACC__
/* dividend / pow(square, 1.5), from the GPU's 20 bits of an inverse root and a series in their error. It has
 * no branch, so several pairs can be worked on at once. Where the root is 0, infinite or a NaN, the series is
 * no number, and is cut down to one that leaves the root's own answer. */
__device__ inline double lw_over_cubed_root(double dividend, double square)
{
    double rough;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(square));
    double squared = rough * rough, error = fma(-square, squared, 1.0);
    double series = fma(error, fma(error, 1.875, 1.5), 1.0);
    series =
        __hiloint2double((int)min((unsigned)__double2hiint(series), 0x40000000U), __double2loint(series));
    return dividend * rough * squared * series;
}
#endif

/* dividend / divisor, where the divisor is pow(sqrt(square), Power) but for rounding. Unless the quotient is
 * to be exact, the compiler leaves the divisor out. */
template <int Power> __device__ double lw_over_root(double dividend, double divisor, double square)
{
    if (lw_is_exact())
        return dividend / divisor;
#ifdef __CUDACC__
    if (Power == 3)
        return lw_over_cubed_root(dividend, square);
    double inverse = rsqrt(square);
#else
    double inverse = 1 / sqrt(square);
#endif
    for (int k = 0; k < Power; k++)
        dividend *= inverse;
    return dividend;
}

/* The same for a call of pow, with the exponent -Power / 2. */
template <int Power> __device__ double lw_inverse_root(double as_written, double square)
{
    return lw_is_exact() ? as_written : lw_over_root<Power>(1, 1, square);
}

/* ---- A member's part of the sums of one particle ---- */

/* Gathers in registers what one statement adds to a few places. The compiler can tell which is meant, as long
 * as a loop over them is unrolled. */
template <class T, int N> struct lw_own_sums {
    T *places[N];
    T sums[N];

    template <class... Places> __device__ explicit lw_own_sums(Places... each) : places{each...}
    {
        for (T &sum : sums)
            sum = (T)-0.0;
    }

    __device__ void add(T *place, T term)
    {
        if (lw_is_exact()) {
            lw_atomic(place, lw_sum(), term);
            return;
        }
        bool is_added = false;
        for (int k = 0; k < N; k++)
            if (!is_added && (k == N - 1 || place == places[k])) {
                sums[k] += term;
                is_added = true;
            }
    }

    /* Every member calls this, with its team's way of reducing. A place that got nothing need not exist. */
    template <class Reduce> __device__ void flush(Reduce reduce, int member)
    {
        for (int k = 0; k < N; k++) {
            T total = reduce(sums[k]);
            if (member == 0 && total != 0)
                lw_atomic(places[k], lw_sum(), total);
        }
    }
};

#endif
