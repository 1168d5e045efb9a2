/* The ways in which two partial results become one, and atomic updates by them. */
#ifndef LW_COMBINE_CUH
#define LW_COMBINE_CUH

#define LW_COMBINE(name, result)                                                                             \
    struct name {                                                                                            \
        template <class T> __host__ __device__ T operator()(T a, T b) const                                  \
        {                                                                                                    \
            return (T)(result);                                                                              \
        }                                                                                                    \
    }
LW_COMBINE(lw_sum, a + b);
LW_COMBINE(lw_product, (a * b));
LW_COMBINE(lw_min, b < a || a != a ? b : a); /* a NaN loses, as in fmin */
LW_COMBINE(lw_max, b > a || a != a ? b : a);
LW_COMBINE(lw_and, a == b ? a : (a && b)); /* copies that no iteration touched keep their value */
LW_COMBINE(lw_or, a == b ? a : (a || b));
LW_COMBINE(lw_bit_and, (a & b));
LW_COMBINE(lw_bit_or, a | b);
LW_COMBINE(lw_bit_xor, a ^ b);
#undef LW_COMBINE

/* For a struct of several results, with a member `__device__ void merge(const T &other)`. */
struct lw_merge {
    template <class T> __device__ T operator()(T a, T b) const
    {
        a.merge(b);
        return a;
    }
};

/* A candidate for an extreme, with the scalars that were set beside it. `iteration` is the number of the one
 * that last set it, in the original's order, or -1 for the value from before the loop. */
template <class Key, class Payload = char> struct lw_extreme {
    Key key;
    long iteration;
    Payload payload;
};

template <class Pick, bool last_wins> struct lw_pick_extreme {
    template <class T> __host__ __device__ T operator()(T a, T b) const
    {
        if (a.key == b.key || (a.key != a.key && b.key != b.key))
            return (b.iteration > a.iteration) == last_wins ? b : a;
        return Pick()(a.key, b.key) == a.key ? a : b;
    }
};
typedef lw_pick_extreme<lw_min, false> lw_first_min;
typedef lw_pick_extreme<lw_min, true> lw_last_min;
typedef lw_pick_extreme<lw_max, false> lw_first_max;
typedef lw_pick_extreme<lw_max, true> lw_last_max;

/* A scalar that only some iterations assign, numbered likewise. lw_latest keeps the last assignment. */
template <class T> struct lw_assigned {
    long iteration;
    T value;
};

struct lw_latest {
    template <class T> __host__ __device__ T operator()(T a, T b) const
    {
        return b.iteration > a.iteration ? b : a;
    }
};

/* ---- Atomics ---- */

/* *place = update(*place), as one step, for any number type. `update` may be called more than once. */
#ifdef __CUDACC__
template <size_t size> struct lw_word {
    typedef unsigned type;
};
template <> struct lw_word<8> {
    typedef unsigned long long type;
};

template <class T, class Update> __device__ void lw_atomic_update(T *place, Update update)
{
    typedef typename lw_word<sizeof(T)>::type Word;
    size_t within = (size_t)place % sizeof(Word);
    Word *word = (Word *)((char *)place - within);
    Word mask = ~(Word)0 >> 8 * (sizeof(Word) - sizeof(T)) << 8 * within;
    Word seen = *(volatile Word *)word, expected;
    do {
        expected = seen;
        Word bits = expected >> 8 * within;
        T value;
        memcpy(&value, &bits, sizeof value);
        value = (T)update(value);
        memcpy(&bits, &value, sizeof value);
        Word wanted = (expected & ~mask) | (bits << 8 * within & mask);
        if (wanted == expected)
            return;
        seen = atomicCAS(word, expected, wanted);
    } while (seen != expected);
}
#else
template <class T, class Update> void lw_atomic_update(T *place, Update update)
{
    T value;
    lw_emulated_atomic_copy(&value, place, sizeof value);
    value = (T)update(value);
    lw_emulated_atomic_copy(place, &value, sizeof value);
}
#endif

template <class T, class Combine> __device__ void lw_atomic_same(T *place, Combine combine, T value)
{
    lw_atomic_update(place, [=](T old) { return combine(old, value); });
}

#ifdef __CUDACC__
/* Those that the hardware has. */
#define LW_NATIVE(type, combine, function, native)                                                           \
    __device__ inline void lw_atomic_same(type *place, combine, type value)                                  \
    {                                                                                                        \
        function((native *)place, (native)value);                                                            \
    }
#define LW_NATIVE_INTEGER(type, ordered, bits)                                                               \
    LW_NATIVE(type, lw_sum, atomicAdd, bits)                                                                 \
    LW_NATIVE(type, lw_min, atomicMin, ordered)                                                              \
    LW_NATIVE(type, lw_max, atomicMax, ordered)                                                              \
    LW_NATIVE(type, lw_bit_and, atomicAnd, bits)                                                             \
    LW_NATIVE(type, lw_bit_or, atomicOr, bits)                                                               \
    LW_NATIVE(type, lw_bit_xor, atomicXor, bits)
LW_NATIVE_INTEGER(int, int, unsigned)
LW_NATIVE_INTEGER(unsigned, unsigned, unsigned)
LW_NATIVE_INTEGER(long, long long, unsigned long long)
LW_NATIVE_INTEGER(unsigned long, unsigned long long, unsigned long long)
LW_NATIVE_INTEGER(long long, long long, unsigned long long)
LW_NATIVE_INTEGER(unsigned long long, unsigned long long, unsigned long long)
LW_NATIVE(float, lw_sum, atomicAdd, float)
LW_NATIVE(double, lw_sum, atomicAdd, double)
#undef LW_NATIVE_INTEGER
#undef LW_NATIVE
#endif

/* *place = combine(*place, value), with `value` first converted to the place's type. Where that would change
 * the result, as when a double is added to an int, use lw_atomic_update. */
template <class T, class Combine, class U> __device__ void lw_atomic(T *place, Combine combine, U value)
{
    lw_atomic_same(place, combine, (T)value);
}

template <class T, class U> __device__ void lw_atomic(T *place, lw_and, U value)
{
    lw_atomic_update(place, [=](T old) { return old && value; });
}

template <class T, class U> __device__ void lw_atomic(T *place, lw_or, U value)
{
    lw_atomic_update(place, [=](T old) { return old || value; });
}

/* For an extreme whose result depends on the order once there is a NaN; see lw_alarm. */
template <class T> __device__ T lw_watch_for_nan(T value, int *alarm)
{
    if (value != value)
        lw_atomic(alarm, lw_bit_or(), (int)LW_ALARM_NAN);
    return value;
}

/* Returns the subscript. A stray one is what the original would use too, so on a GPU the thread goes on. */
template <class T> __device__ T lw_in_slice(T subscript, long start, long length, int *alarm)
{
    if ((long)subscript < start || (long)subscript - start >= length) {
        lw_atomic(alarm, lw_bit_or(), (int)LW_ALARM_STRAY);
#ifndef __CUDACC__
        lw_emulated_abandon();
#endif
    }
    return subscript;
}

/* In place of code that stops the program. No barrier waits for a thread that has exited. */
static __device__ inline void lw_give_up(int *alarm, int cause = LW_ALARM_EXIT)
{
    lw_atomic(alarm, lw_bit_or(), cause);
#ifdef __CUDACC__
    asm volatile("exit;" ::: "memory");
#else
    lw_emulated_abandon();
#endif
}

/* A temporary that the iteration has not set yet holds these bits, which as a real are a NaN. Data that
 * happen to have them only cost a run of the original loop. */
template <class T> __device__ unsigned long long lw_unset_bits()
{
    return 0x7FFDA5C37FFDA5C3ULL >> (64 - 8 * sizeof(T));
}

template <class T> __device__ void lw_unset(T *elements, long count)
{
    unsigned long long bits = lw_unset_bits<T>();
    T mark;
    memcpy(&mark, &bits, sizeof mark);
    for (long k = 0; k < count; k++)
        elements[k] = mark;
}

template <class T> __device__ T &lw_if_set(T &place, int *alarm)
{
    T value = place;
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    if (bits == lw_unset_bits<T>())
        lw_give_up(alarm, LW_ALARM_UNSET);
    return place;
}

#endif
