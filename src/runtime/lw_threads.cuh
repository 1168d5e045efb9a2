/* Which iterations a thread runs, and how threads combine their results. The order of combining depends only
 * on the geometry, so a run gives the same bits each time. A block that reduces is one thread, or whole
 * warps.
 *
 * Every thread of the team, block or grid must make the same calls of the functions that wait or reduce, so a
 * kernel that has them must not return early. The values may be of any plain type, structs included. */
#ifndef LW_THREADS_CUH
#define LW_THREADS_CUH

enum { LW_WARP = 32 };

/* Stands before loops that run once in a block. Unrolling them takes most of the time to compile a sum. */
#ifndef LW_SELDOM
#define LW_SELDOM
#endif

/* ---- lw_grid:  for (long k = lw_first_x(); k < trips; k += lw_step_x()) ---- */

#define LW_AXIS(axis)                                                                                        \
    __device__ inline long lw_first_##axis()                                                                 \
    {                                                                                                        \
        return (long)blockIdx.axis * blockDim.axis + threadIdx.axis;                                         \
    }                                                                                                        \
    __device__ inline long lw_step_##axis()                                                                  \
    {                                                                                                        \
        return (long)gridDim.axis * blockDim.axis;                                                           \
    }
LW_AXIS(x)
LW_AXIS(y)
LW_AXIS(z)
#undef LW_AXIS

__device__ inline unsigned lw_block_size()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

__device__ inline unsigned lw_place_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline long lw_block_number()
{
    return ((long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ inline long lw_thread_number()
{
    return lw_block_number() * lw_block_size() + lw_place_in_block();
}

__device__ inline bool lw_is_first_thread()
{
    return lw_thread_number() == 0;
}

/* The geometry's shared_bytes, which start as junk. */
__device__ inline char *lw_shared_memory()
{
#ifdef __CUDACC__
    extern __shared__ __align__(16) char lw_shared_bytes[];
#endif
    return lw_shared_bytes;
}

/* The places that a loop takes in a wave's row. */
__device__ inline long lw_places(long trips)
{
    return trips > 0 ? trips : 0;
}

/* ---- lw_teams:  for (long k = lw_team_number(); k < trips; k += lw_team_count())
 *                     for (long j = lw_member(); j < inner_trips; j += lw_team_size()) ---- */

__device__ inline long lw_team_number()
{
    return (long)blockIdx.x * blockDim.y + threadIdx.y;
}

__device__ inline long lw_team_count()
{
    return (long)gridDim.x * blockDim.y;
}

__device__ inline int lw_member()
{
    return (int)threadIdx.x;
}

__device__ inline int lw_team_size()
{
    return (int)blockDim.x;
}

/* What a member stored or read before this comes before what the others do after it. */
__device__ inline void lw_team_wait()
{
    if (blockDim.x > LW_WARP)
        __syncthreads();
    else if (blockDim.x == LW_WARP)
        __syncwarp();
}

/* ---- Reductions ---- */

#ifdef __CUDACC__
/* The value of the lane whose number differs from this one's by `bits`. */
template <class T> __device__ T lw_exchange(T value, int bits, unsigned taking_part = ~0U)
{
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned &word : words)
        word = __shfl_xor_sync(taking_part, word, bits);
    memcpy(&value, words, sizeof value);
    return value;
}

/* Reads what another block stored, past this multiprocessor's cache. */
template <class T> __device__ T lw_fetch(const T *place)
{
    typedef typename lw_word<sizeof(T) % 8 ? 4 : 8>::type Word;
    T value;
    if (alignof(T) >= sizeof(Word)) {
        for (size_t k = 0; k < sizeof(T) / sizeof(Word); k++) {
            Word word = ((const volatile Word *)place)[k];
            memcpy((char *)&value + k * sizeof word, &word, sizeof word);
        }
    } else {
        for (size_t k = 0; k < sizeof(T); k++)
            ((char *)&value)[k] = ((const volatile char *)place)[k];
    }
    return value;
}

/* One thread of each block calls this. It is true in the last to do so, which sees the others' stores. */
__device__ inline bool lw_arrives_last(unsigned *arrivals, unsigned blocks)
{
    __threadfence();
    bool is_last = atomicInc(arrivals, blocks - 1) == blocks - 1;
    __threadfence();
    return is_last;
}
#endif

/* Every lane gets the combination of the warp's values. `lanes` is 1 in a block of one thread. */
template <class T, class Combine>
__device__ T lw_warp_reduce(T value, Combine combine, unsigned lanes = LW_WARP, unsigned taking_part = ~0U)
{
    unsigned lane = lw_place_in_block() % LW_WARP;
    for (unsigned bit = 1; bit < lanes; bit *= 2) {
        T other = lw_exchange(value, (int)bit, taking_part);
        value = lane & bit ? combine(other, value) : combine(value, other);
    }
    return value;
}

/* For shared memory. g++ gives a bare static array of some classes a flag that its first user sets, which the
 * emulation would take for a race. */
template <class T, int count> struct lw_array_of {
    T items[count];
    __device__ T &operator[](unsigned k)
    {
        return items[k];
    }
};

/* Every thread gets the combination of the block's values. */
template <class T, class Combine> __device__ T lw_block_reduce(T value, Combine combine)
{
    __shared__ lw_array_of<T, LW_WARP> of_warp;
    if (lw_block_size() == 1)
        return value;
    value = lw_warp_reduce(value, combine);
    if (lw_place_in_block() % LW_WARP == 0)
        of_warp[lw_place_in_block() / LW_WARP] = value;
    __syncthreads();
    value = of_warp[0];
    LW_SELDOM
    for (unsigned warp = 1; warp < lw_block_size() / LW_WARP; warp++)
        value = combine(value, of_warp[warp]);
    __syncthreads();
    return value;
}

/* Every member gets the combination of the team's values. It also waits, as lw_team_wait does. */
template <class T, class Combine> __device__ T lw_team_reduce(T value, Combine combine)
{
    if (blockDim.x > LW_WARP)
        return lw_block_reduce(value, combine);
    value = lw_warp_reduce(value, combine, blockDim.x);
    lw_team_wait();
    return value;
}

/* Tells LW_CHECK how large a thread's share of a floating-point sum is, so that it can allow for terms that
 * cancel. lw_grid_reduce does this for a plain sum; call it for each sum in a struct. */
__device__ inline void lw_note_term(double term, lw_partials partials)
{
    if (partials.magnitude)
        lw_atomic(partials.magnitude, lw_sum(), fabs(term));
}

template <class T, class Combine> __device__ void lw_note_if_sum(T, Combine, lw_partials)
{
}

template <class T> __device__ void lw_note_if_sum(T value, lw_sum, lw_partials partials)
{
    if ((T)0.5 == 0.5)
        lw_note_term((double)value, partials);
}

template <class T> struct lw_complex;
template <class T> __device__ void lw_note_if_sum(lw_complex<T> value, lw_sum, lw_partials partials)
{
    lw_note_term(lw_cabs(value), partials);
}

template <class T> struct lw_maybe {
    T value;
    bool is_present;
};

template <class Combine> struct lw_if_present {
    template <class T> __device__ lw_maybe<T> operator()(lw_maybe<T> a, lw_maybe<T> b) const
    {
        if (a.is_present && b.is_present)
            return {Combine()(a.value, b.value), true};
        return a.is_present ? a : b;
    }
};

/* Combines the values of the whole grid. Returns true in one thread, once all the others have called it, and
 * there leaves the result in `value`. */
template <class T, class Combine>
__device__ bool lw_grid_reduce(T &value, Combine combine, lw_partials partials)
{
    __shared__ bool is_last;
    unsigned blocks = gridDim.x * gridDim.y * gridDim.z, place = lw_place_in_block();
    T *values = (T *)partials.values;

    lw_note_if_sum(value, combine, partials);
    T total = lw_block_reduce(value, combine);
    if (blocks > 1) {
        if (place == 0) {
            values[lw_block_number()] = total;
            is_last = lw_arrives_last(partials.arrivals, blocks);
        }
        __syncthreads();
        if (!is_last)
            return false;

        /* A combination need have no identity, so the threads that get no block's value say so. */
        lw_maybe<T> part = {total, false};
        LW_SELDOM
        for (unsigned block = place; block < blocks; block += lw_block_size())
            part = lw_if_present<Combine>()(part, {lw_fetch(values + block), true});
        total = lw_block_reduce(part, lw_if_present<Combine>()).value;
    }
    if (place == 0)
        value = total;
    return place == 0;
}

#endif
