/* How threads combine their results. The order depends only on the geometry, so a run gives the same bits each
 * time. Every thread of a group must make the same calls. */

shared ulong lw_board[lw_group_size];

/* The value that another thread of the group passes as its own. */
ulong lw_value_in(uint thread, ulong own)
{
    lw_board[gl_LocalInvocationIndex] = own;
    barrier();
    ulong other = lw_board[thread];
    barrier();
    return other;
}
long lw_value_in(uint thread, long own) { return long(lw_value_in(thread, ulong(own))); }
uint lw_value_in(uint thread, uint own) { return uint(lw_value_in(thread, ulong(own))); }
int lw_value_in(uint thread, int own) { return int(lw_value_in(thread, ulong(own))); }
float lw_value_in(uint thread, float own) { return uintBitsToFloat(lw_value_in(thread, floatBitsToUint(own))); }
double lw_value_in(uint thread, double own)
{
    return uint64BitsToDouble(lw_value_in(thread, doubleBitsToUint64(own)));
}

/* One thread of each group calls this. It is true in the last to do so, which sees the others' stores. */
bool lw_arrives_last(lw_partials partials, uint groups)
{
    uint_ptr arrivals = uint_ptr(partials.arrivals);
    memoryBarrierBuffer();
    bool is_last = atomicAdd(arrivals.v, 1U) == groups - 1;
    if (is_last)
        atomicExchange(arrivals.v, 0U);
    memoryBarrierBuffer();
    return is_last;
}

/* Tells LW_CHECK how large the group's terms of a real sum are, so that it can allow for those that cancel. The
 * double there gets only its upper word, from a float, which asks nothing more of the device. */
void lw_note_terms(float size, lw_partials partials)
{
    const uint rebias = (1023 - 127) << 20;
    /* All take part: after a loop of one thread's here, Mesa 22.3's lavapipe loses a team's result. */
    for (uint reach = 1; reach < lw_group_size; reach *= 2) {
        uint other = gl_LocalInvocationIndex + reach;
        float more = lw_value_in(min(other, lw_group_size - 1), size);
        size += other < lw_group_size ? more : 0;
    }
    float total = gl_LocalInvocationIndex == 0 ? size : 0;
    uint_ptr upper = uint_ptr(partials.magnitude + 4);
    for (uint old = 0, seen = 0; total > 0; old = seen) {
        float sum = min(total + (old == 0 ? 0 : uintBitsToFloat(old - rebias << 3)), 3e38);
        seen = atomicCompSwap(upper.v, old, (floatBitsToUint(sum) >> 3) + rebias);
        total = seen == old ? 0 : total;
    }
}

#define LW_NOTES(type, is_real) \
    void lw_note_if_sum(type value, int how, lw_partials partials) \
    { \
        if (is_real && how == lw_sum() && partials.magnitude != 0) \
            lw_note_terms(abs(float(value)), partials); \
    }
LW_NOTES(int, false)
LW_NOTES(uint, false)
LW_NOTES(long, false)
LW_NOTES(ulong, false)
LW_NOTES(float, true)
LW_NOTES(double, true)

#define LW_REDUCTION(type) \
    layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer lw_partials_of_##type { \
        type of_group[]; \
    }; \
    /* The group's first thread gets the combination of the first `count` threads' values. */ \
    type lw_gather(type value, int how, uint count) \
    { \
        uint place = gl_LocalInvocationIndex; \
        for (uint reach = 1; reach < lw_group_size; reach *= 2) { \
            type other = lw_value_in(min(place + reach, lw_group_size - 1), value); \
            if (place + reach < count) \
                value = lw_combine(value, other, how); \
        } \
        return value; \
    } \
    /* Every member gets the combination of the team's values. */ \
    type lw_team_reduce(type value, int how) \
    { \
        lw_team_wait(); \
        return lw_value_in(0U, lw_gather(value, how, lw_group_size)); \
    } \
    /* True in one thread of the grid, once all have called it. There it leaves the result in `value`. */ \
    bool lw_grid_reduce(inout type value, int how, lw_partials partials) \
    { \
        uint groups = gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z; \
        uint place = gl_LocalInvocationIndex, is_last = 0; \
        lw_partials_of_##type totals = lw_partials_of_##type(partials.values); \
        lw_note_if_sum(value, how, partials); \
        type total = lw_gather(value, how, lw_group_size); \
        if (place == 0) { \
            totals.of_group[uint(lw_group_number())] = total; \
            is_last = uint(lw_arrives_last(partials, groups)); \
        } \
        if (lw_value_in(0U, is_last) == 0) \
            return false; \
        if (place < groups) \
            total = totals.of_group[place]; \
        for (uint group = place + lw_group_size; group < groups; group += lw_group_size) \
            total = lw_combine(total, totals.of_group[group], how); \
        total = lw_gather(total, how, min(groups, lw_group_size)); \
        if (place == 0) \
            value = total; \
        return place == 0; \
    }

/* A scalar that only some iterations assign, with the number of the last that did, or -1. */
#define lw_latest() 0
#define LW_ASSIGNED(type, value_type) \
    struct type { long iteration; value_type value; }; \
    type lw_value_in(uint thread, type own) \
    { \
        return type(lw_value_in(thread, own.iteration), lw_value_in(thread, own.value)); \
    } \
    type lw_combine(type a, type b, int how) { return b.iteration > a.iteration ? b : a; } \
    void lw_note_if_sum(type value, int how, lw_partials partials) {} \
    LW_REDUCTION(type)

/* A candidate for an extreme, numbered likewise, with the scalars that were set beside it. */
#define lw_first_min() 0
#define lw_first_max() 1
#define lw_last_min() 2
#define lw_last_max() 3
#define LW_EXTREME(type, key_type, payload_type) \
    struct type { key_type key; long iteration; payload_type payload; }; \
    type lw_value_in(uint thread, type own) \
    { \
        return type(lw_value_in(thread, own.key), lw_value_in(thread, own.iteration), \
                    lw_value_in(thread, own.payload)); \
    } \
    type lw_combine(type a, type b, int how) \
    { \
        if (a.key == b.key || (a.key != a.key && b.key != b.key)) \
            return (b.iteration > a.iteration) == (how >= lw_last_min()) ? b : a; \
        return lw_combine(a.key, b.key, how % 2 == 0 ? lw_min() : lw_max()) == a.key ? a : b; \
    } \
    void lw_note_if_sum(type value, int how, lw_partials partials) {} \
    LW_REDUCTION(type)
