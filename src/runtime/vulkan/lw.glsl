/* What every shader includes: pointers, the thread's place in the grid, and C's meaning where GLSL has another.
 * The names are those of lw_threads.cuh, so that a shader reads like its CUDA kernel. */
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#ifdef LW_ADDING
#extension GL_EXT_shader_atomic_float : require
#endif
#ifdef LW_HAS_TEAMS
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif

#define long int64_t
#define ulong uint64_t

/* The launcher chooses the size of a group. */
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
/* LW_STRICT */
layout(constant_id = 3) const bool lw_is_exact = false;
layout(constant_id = 4) const bool lw_is_on_cpu = false;
/* On a processor without AVX-512, lavapipe's trunc and roundEven treat doubles as if they had a float's digits. */
const bool lw_trusts_only_floor = lw_is_on_cpu;

/* ---- Pointers: C's *p is p.v, and p[i] is p[i].v, or (p + ulong(i)).v if i has 64 bits ---- */

/* A team's members see each other's stores after lw_team_wait. `coherent` would keep every load out of the cache. */
#ifdef LW_HAS_TEAMS
#define LW_SHARING nonprivate
#else
#define LW_SHARING
#endif
#define LW_POINTER(name, member, bytes) \
    layout(buffer_reference, scalar, buffer_reference_align = bytes) LW_SHARING buffer name { member; }

LW_POINTER(void_ptr, uint v, 4);
LW_POINTER(int8_t_ptr, int8_t v, 1);
LW_POINTER(uint8_t_ptr, uint8_t v, 1);
LW_POINTER(int16_t_ptr, int16_t v, 2);
LW_POINTER(uint16_t_ptr, uint16_t v, 2);
LW_POINTER(int_ptr, int v, 4);
LW_POINTER(uint_ptr, uint v, 4);
LW_POINTER(long_ptr, long v, 8);
LW_POINTER(ulong_ptr, ulong v, 8);
LW_POINTER(float_ptr, float v, 4);
LW_POINTER(double_ptr, double v, 8);

/* As in lw_launch.h. */
struct lw_part {
    long first, end;
};
struct lw_slab {
    ulong base, stride;
};
struct lw_partials {
    ulong values, arrivals, magnitude;
};

ulong lw_copy_in(lw_slab slab, long owner) { return slab.base + ulong(owner) * slab.stride; }

/* ---- The grid ---- */

long lw_first_x() { return long(gl_GlobalInvocationID.x); }
long lw_first_y() { return long(gl_GlobalInvocationID.y); }
long lw_first_z() { return long(gl_GlobalInvocationID.z); }
long lw_step_x() { return long(gl_NumWorkGroups.x * gl_WorkGroupSize.x); }
long lw_step_y() { return long(gl_NumWorkGroups.y * gl_WorkGroupSize.y); }
long lw_step_z() { return long(gl_NumWorkGroups.z * gl_WorkGroupSize.z); }

const uint lw_group_size = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;

long lw_group_number()
{
    return (long(gl_WorkGroupID.z) * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}
long lw_thread_number() { return lw_group_number() * lw_group_size + gl_LocalInvocationIndex; }
bool lw_is_first_thread() { return gl_GlobalInvocationID == uvec3(0); }
long lw_places(long trips) { return max(trips, 0L); }

/* A thread's neighbouring iterations along one axis. A grid with a thread for every row gives each just one. */
const int LW_STRIP_ROWS = 4;
struct lw_strip {
    int rows, first, step;
};
lw_strip lw_first_strip(long thread, long threads, long trips)
{
    int rows = trips > threads ? LW_STRIP_ROWS : 1;
    return lw_strip(rows, rows * int(thread), rows * int(threads));
}

/* A team is a whole group, since all of a group's threads must wait at the same place. But a team of one need not
 * wait, so a group may have many of those, along y. */
long lw_team_number() { return long(gl_WorkGroupID.x) * gl_WorkGroupSize.y + gl_LocalInvocationID.y; }
long lw_team_count() { return long(gl_NumWorkGroups.x) * gl_WorkGroupSize.y; }
int lw_member() { return int(gl_LocalInvocationID.x); }
int lw_team_size() { return int(gl_WorkGroupSize.x); }
#ifdef LW_HAS_TEAMS
void lw_team_wait()
{
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
}
#else
void lw_team_wait() { barrier(); }
#endif
/* For the teams of lw_narrow_teams, which may be so. */
void lw_narrow_wait()
{
    if (gl_WorkGroupSize.x > 1)
        lw_team_wait();
}
#define lw_narrow_reduce(value, how) (gl_WorkGroupSize.x > 1 ? lw_team_reduce(value, how) : (value))

/* ---- C's integers ---- */

int lw_char(int x) { return bitfieldExtract(x, 0, 8); }
int lw_uchar(int x) { return x & 0xff; }
int lw_short(int x) { return bitfieldExtract(x, 0, 16); }
int lw_ushort(int x) { return x & 0xffff; }
int lw_remainder(int a, int b) { return a - a / b * b; }
long lw_remainder(long a, long b) { return a - a / b * b; }
int lw_popcount(uint x) { return bitCount(x); }
int lw_popcount(ulong x) { return bitCount(uint(x)) + bitCount(uint(x >> 32)); }
int lw_clz(uint x) { return 31 - findMSB(x); }
int lw_clz(ulong x) { return x >> 32 == 0 ? 32 + lw_clz(uint(x)) : lw_clz(uint(x >> 32)); }
int lw_ctz(uint x) { return findLSB(x); }
int lw_ctz(ulong x) { return lw_popcount(~x & (x - 1)); }
/* The compiler rejects a constant subscript that is out of range, even where it is never used. */
int lw_subscript(int index) { return index; }

/* ---- C's reals ---- */

#define LW_INFINITY uint64BitsToDouble(0x7ff0000000000000UL)
#define LW_NAN uint64BitsToDouble(0x7ff8000000000000UL)
#define LW_INFINITYF uintBitsToFloat(0x7f800000U)
#define LW_NANF uintBitsToFloat(0x7fc00000U)

bool lw_signbit(float x) { return floatBitsToInt(x) < 0; }
bool lw_signbit(double x) { return doubleBitsToInt64(x) < 0; }

/* lw_copysign does not mask the bits, because lavapipe on LLVM 15 miscompiles that within lw_pow. */
#define LW_FOR_REALS(real) \
    real lw_copysign(real x, real y) { return lw_signbit(x) == lw_signbit(y) ? x : -x; } \
    real lw_fmin(real a, real b) { return b < a || isnan(a) ? b : a; } \
    real lw_fmax(real a, real b) { return b > a || isnan(a) ? b : a; } \
    real lw_fdim(real a, real b) { return a <= b ? real(0) : a - b; } \
    real lw_trunc(real x) { return lw_trusts_only_floor ? lw_copysign(floor(abs(x)), x) : trunc(x); } \
    real lw_round(real x) { return lw_copysign(lw_trunc(abs(x)) + real(abs(x - lw_trunc(x)) >= 0.5), x); } \
    real lw_rint(real x) \
    { \
        if (!lw_trusts_only_floor) \
            return roundEven(x); \
        real below = floor(abs(x)), rest = abs(x) - below; \
        return lw_copysign(below + real(rest > 0.5 || rest == 0.5 && 2 * floor(below / 2) != below), x); \
    } \
    int lw_isinf(real x) { return isinf(x) ? (x < 0 ? -1 : 1) : 0; } \
    bool lw_isfinite(real x) { return !isinf(x) && !isnan(x); }
LW_FOR_REALS(float)
LW_FOR_REALS(double)

/* ---- Quotients and roots of floats. Vulkan lets them be some units in the last place out, so that 6 / 3 need
 * not be 2. These take the device's as a guess, and correct it in integers, which needs no doubles. ---- */

bool lw_is_ordinary(float x) { return (floatBitsToUint(x) << 1) - 1 < 0xfeffffffU; } /* finite, and not 0 */

/* The size of an ordinary x is the result, of 24 bits, times two to the `exponent` - 23. */
uint lw_mantissa_of_float(float x, out int exponent)
{
    uint bits = floatBitsToUint(x) & 0x7fffffffU;
    int shift = max(23 - findMSB(bits), 0);
    exponent = max(int(bits >> 23), 1) - shift - 127;
    return bits << shift & 0x7fffffU | 0x800000U;
}

/* The float nearest to a number of 25 bits, or with `has_rest` a little more, times two to the `exponent` - 24. */
float lw_nearest_float(uint bits, bool has_rest, int exponent)
{
    int shift = 1 + clamp(-126 - exponent, 0, 25);
    uint kept = bits + (1U << shift - 1) - 1 + (uint(has_rest) | bits >> shift & 1) >> shift;
    return exponent > 127 ? LW_INFINITYF : uintBitsToFloat((uint(max(exponent + 126, 0)) << 23) + kept);
}

float lw_divide(float a, float b)
{
    if (!lw_is_ordinary(a) || !lw_is_ordinary(b))
        return (lw_is_ordinary(a) ? lw_copysign(1.0, a) : a) / (lw_is_ordinary(b) ? lw_copysign(1.0, b) : b);
    int of_a, of_b;
    uint top = lw_mantissa_of_float(a, of_a), bottom = lw_mantissa_of_float(b, of_b);
    int doubled = int(top < bottom);
    float inverse = 1 / float(bottom);
    uint quotient = uint(float(top <<= doubled) * inverse * 16777216.0);
    quotient += uint(int(roundEven(float(int((top << 24) - quotient * bottom)) * inverse)));
    int rest = int((top << 24) - quotient * bottom);
    uint size = floatBitsToUint(lw_nearest_float(quotient - uint(rest < 0), rest != 0, of_a - of_b - doubled));
    return uintBitsToFloat(size | (floatBitsToUint(a) ^ floatBitsToUint(b)) & 0x80000000U);
}

float lw_sqrtf(float x)
{
    if (!lw_is_ordinary(x) || lw_signbit(x))
        return lw_signbit(x) && floatBitsToUint(x) << 1 != 0 ? LW_NANF : x;
    int exponent;
    uint square = lw_mantissa_of_float(x, exponent);
    uint root = uint(sqrt(float(square <<= exponent & 1) * 33554432.0));
    root += uint(int(roundEven(float(int((square << 25) - root * root)) / float(2 * root))));
    int rest = int((square << 25) - root * root);
    return lw_nearest_float(root - uint(rest < 0), rest != 0, exponent >> 1);
}

/* ---- Two partial results as one; see lw_combine.cuh ---- */

#define lw_sum() 0
#define lw_product() 1
#define lw_min() 2
#define lw_max() 3
#define lw_and() 4
#define lw_or() 5
#define lw_bit_and() 6
#define lw_bit_or() 7
#define lw_bit_xor() 8

#define LW_COMBINE(type, least, most, otherwise) \
    type lw_combine(type a, type b, int how) \
    { \
        return how == lw_sum() ? a + b : how == lw_product() ? a * b \
             : how == lw_min() ? least(a, b) : how == lw_max() ? most(a, b) \
             : how == lw_and() ? (a == b ? a : type(a != 0 && b != 0)) \
             : how == lw_or() ? (a == b ? a : type(a != 0 || b != 0)) : otherwise; \
    }
#define LW_BITWISE (how == lw_bit_and() ? a & b : how == lw_bit_or() ? a | b : a ^ b)
LW_COMBINE(int, min, max, LW_BITWISE)
LW_COMBINE(uint, min, max, LW_BITWISE)
LW_COMBINE(long, min, max, LW_BITWISE)
LW_COMBINE(ulong, min, max, LW_BITWISE)
LW_COMBINE(float, lw_fmin, lw_fmax, a)
LW_COMBINE(double, lw_fmin, lw_fmax, a)

/* ---- Alarms, after which the original loop runs; see lw_alarm ---- */

const int LW_ALARM_NAN = 1, LW_ALARM_EXIT = 2, LW_ALARM_STRAY = 4, LW_ALARM_CUT_SHORT = 8;

void lw_give_up(int_ptr alarm) { atomicOr(alarm.v, LW_ALARM_EXIT); }

#define LW_WATCHES(type) \
    type lw_watch_for_nan(type value, int_ptr alarm) \
    { \
        if (value != value) \
            atomicOr(alarm.v, LW_ALARM_NAN); \
        return value; \
    } \
    type lw_in_slice(type subscript, long start, long length, int_ptr alarm) \
    { \
        if (long(subscript) < start || long(subscript) - start >= length) \
            atomicOr(alarm.v, LW_ALARM_STRAY); \
        return subscript; \
    }
LW_WATCHES(int)
LW_WATCHES(uint)
LW_WATCHES(long)
LW_WATCHES(ulong)
LW_WATCHES(float)
LW_WATCHES(double)

/* Always true. Where all of a loop's ways out follow the setting of a variable, some versions of lavapipe go on setting
 * it in threads that have left. A way out at the loop's start, which the compiler cannot rule out, prevents that. */
bool lw_goes_on()
{
    return !lw_is_on_cpu || gl_NumWorkGroups.x > 0;
}

/* Some versions of lavapipe allow a thread 65,535 trips of all its loops together, and then end each loop after
 * one. So a last loop of two trips, which the compiler cannot count, tells whether that has happened. The alarm
 * is null on a GPU. */
void lw_check_loops(int_ptr alarm)
{
    if (ulong(alarm) == 0)
        return;
    uint trips = 2 + uint(ulong(alarm) & 1), made = 0;
    while (made < trips)
        made++;
    if (made != 2)
        atomicOr(alarm.v, LW_ALARM_CUT_SHORT);
}
