/* For a pair loop: who meets whom, and what makes a direct sum fast. The structs are those of lw_neighbours.h, and
 * the functions those of lw_pairs.cuh and lw_direct_sum.cuh. */

const int LW_MEETS_ALL = 0, LW_MEETS_LATER = 1, LW_MEETS_EARLIER = 2;

struct lw_pair_shape {
    int meeting;
    long own_first, own_count, other_first, other_count;
};
struct lw_lists {
    ulong lengths, entries;
    long width, skipped;
};
struct lw_neighbours {
    lw_pair_shape shape;
    lw_lists of_own, of_other;
};

/* The first of the others that a thread has as own particles too, if it takes every `stride`th from `first` on. */
long lw_first_other(lw_neighbours neighbours, long first, long stride)
{
    long other = first - (neighbours.shape.other_first - neighbours.shape.own_first);
    if (other >= stride)
        return other - other / stride * stride;
    return other >= 0 ? other : other + ((-other - 1) / stride + 1) * stride;
}

/* The others that an own particle meets, and the own particles that meet an other. */
lw_part lw_others_of(lw_pair_shape shape, long own)
{
    long missing = shape.meeting == LW_MEETS_EARLIER ? shape.own_count - 1 - own : 0;
    return lw_part(shape.meeting == LW_MEETS_LATER ? own : 0, shape.other_count - missing);
}
lw_part lw_owns_of(lw_pair_shape shape, long other)
{
    long first = shape.meeting == LW_MEETS_EARLIER ? other + shape.own_count - shape.other_count : 0;
    bool is_cut = shape.meeting == LW_MEETS_LATER && other < shape.own_count;
    return lw_part(max(first, 0L), is_cut ? other + 1 : shape.own_count);
}

/* ---- The iterations of a loop that a thread is to run, in order ---- */

struct lw_partners {
    ulong list; /* null for the whole loop */
    long place, end;
    uint member, members;
    long number;
};

bool lw_next(inout lw_partners partners)
{
    if (partners.list == 0) {
        partners.number = partners.place;
        partners.place += partners.members;
        return partners.number < partners.end;
    }
    for (; partners.place < partners.end; partners.place++) {
        partners.number = int_ptr(partners.list)[int(partners.place)].v;
        if (partners.members == 1 || uint(partners.number) % partners.members == partners.member)
            break;
    }
    return partners.place++ < partners.end;
}

lw_partners lw_partners_in(lw_lists lists, long particle, lw_part whole, int member, int members)
{
    ulong row = ulong(particle - lists.skipped);
    int count = lists.lengths != 0 && whole.first < whole.end ? (int_ptr(lists.lengths) + row).v : -1;
    if (count < 0)
        return lw_partners(0UL, whole.first + member, whole.end, uint(member), uint(members), 0L);
    return lw_partners(lists.entries + 4 * row * ulong(lists.width), 0L, long(count), uint(member), uint(members), 0L);
}

/* `trips` are those of the inner loop in this iteration of the outer one. */
lw_partners lw_partners_of_own(lw_neighbours neighbours, long own, long trips, int member, int members)
{
    lw_part others = lw_others_of(neighbours.shape, own);
    if (others.end - others.first != trips)
        neighbours.of_own.lengths = 0;
    return lw_partners_in(neighbours.of_own, own, lw_part(0L, trips), member, members);
}
lw_partners lw_partners_of_own(lw_neighbours neighbours, long own, long trips)
{
    return lw_partners_of_own(neighbours, own, trips, 0, 1);
}
lw_partners lw_partners_of_other(lw_neighbours neighbours, long other)
{
    return lw_partners_in(neighbours.of_other, other, lw_owns_of(neighbours.shape, other), 0, 1);
}

/* ---- The tile. For each 64 of the other particles it has `rows` rows, one for each of their values, so that one
 * address serves for all of a particle's. ---- */

#define lw_in_tile(type, tile, rows, row, place) \
    type##_ptr(tile.base + ulong((uint(place) & ~63U) * (rows - 1) + uint(place)) * lw_size_of_##type)[64 * row].v
const uint lw_size_of_float = 4, lw_size_of_double = 8;

/* ---- Inverse roots ---- */

/* Vulkan's own need be no better for a double than for a float. So a float gives 20 bits, from x scaled by a power of
 * four, and one step triples them. */
double lw_inverse_sqrt(double x)
{
    uint high = unpackDouble2x32(x).y, exponent = high >> 20;
    if (exponent - 64 >= 1920)
        return 1 / sqrt(x);
    uint guess = floatBitsToUint(inversesqrt(uintBitsToFloat((high << 3 & 0xffffffU) + 0x3f000000U)));
    double y = packDouble2x32(uvec2(0, (guess >> 3) + (1407 - (exponent >> 1) << 20))), error = 1 - x * (y * y);
    return y + y * error * (0.5lf + 0.375lf * error);
}

/* The same for dividend / pow(x, 1.5), with no branch. The error of the float's root is mended in the cube. Where x
 * is 0, tiny, infinite, negative or a NaN, the root is replaced, and the series is cut down to a number. */
double lw_over_cubed_root(double dividend, double x)
{
    uint high = unpackDouble2x32(x).y;
    uint guess = floatBitsToUint(inversesqrt(uintBitsToFloat((high << 3 & 0xffffffU) + 0x3f000000U)));
    uint root = (guess >> 3) + (1407 - (high >> 21) << 20);
    uint odd = (high & 0x7ff00000U) == 0 ? 0x7ff00000U : high == 0x7ff00000U ? 0U : 0x7ff80000U;
    double y = packDouble2x32(uvec2(0, high - 0x100000U < 0x7fe00000U ? root : odd));
    double squared = y * y, error = 1 - x * squared;
    uvec2 series = unpackDouble2x32(1 + error * (1.5lf + 1.875lf * error));
    return dividend * y * squared * packDouble2x32(uvec2(series.x, min(series.y, 0x40000000U)));
}

/* dividend / divisor, where the divisor is pow(sqrt(square), power) but for rounding. Unless the quotient is to be
 * exact, the driver leaves the divisor out. */
double lw_over_root(int power, double dividend, double divisor, double square)
{
    if (lw_is_exact)
        return dividend / divisor;
    if (power == 3)
        return lw_over_cubed_root(dividend, square);
    double factor = lw_inverse_sqrt(square);
    [[unroll]] for (int k = 0; k < power; k++)
        dividend *= factor;
    return dividend;
}

/* The same for a call of pow, with the exponent -power / 2. */
double lw_inverse_root(int power, double as_written, double square)
{
    return lw_is_exact ? as_written : lw_over_root(power, 1, 1, square);
}

/* ---- A member's part of what one statement adds to a few places of one particle ---- */

#define LW_OWN_SUMS(name, type, count) \
    struct name { ulong places[count]; type sums[count]; }; \
    name lw_##type##_sums_at(ulong places[count]) \
    { \
        name own; \
        own.places = places; \
        [[unroll]] for (int k = 0; k < count; k++) \
            own.sums[k] = type(0); \
        return own; \
    } \
    void lw_add_to(inout name own, ulong place, type term) \
    { \
        bool is_added = lw_is_exact; \
        if (lw_is_exact) \
            lw_atomic_add(type##_ptr(place), term); \
        [[unroll]] for (int k = 0; k < count; k++) \
            if (!is_added && (k == count - 1 || place == own.places[k])) { \
                own.sums[k] += term; \
                is_added = true; \
            } \
    } \
    /* Every member calls this. A place that got nothing need not exist. */ \
    void lw_flush(name own) \
    { \
        [[unroll]] for (int k = 0; k < count; k++) { \
            type total = lw_team_reduce(own.sums[k], lw_sum()); \
            if (lw_member() == 0 && total != 0) \
                lw_atomic_add(type##_ptr(own.places[k]), total); \
        } \
    }
