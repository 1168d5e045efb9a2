/* Functions of the C library that take pointers, with glibc's results. */

/* ---- Memory, by words where those are aligned ---- */

void_ptr lw_memcpy(void_ptr to, void_ptr from, ulong size)
{
    ulong words = ((ulong(to) | ulong(from)) & 3) == 0 ? size / 4 : 0;
    for (ulong k = 0; k < words; k++)
        (uint_ptr(to) + k).v = (uint_ptr(from) + k).v;
    for (ulong k = 4 * words; k < size; k++)
        (uint8_t_ptr(to) + k).v = (uint8_t_ptr(from) + k).v;
    return to;
}

void_ptr lw_memset(void_ptr to, int byte, ulong size)
{
    ulong words = (ulong(to) & 3) == 0 ? size / 4 : 0;
    for (ulong k = 0; k < words; k++)
        (uint_ptr(to) + k).v = 0x01010101U * uint(byte & 0xff);
    for (ulong k = 4 * words; k < size; k++)
        (uint8_t_ptr(to) + k).v = uint8_t(byte);
    return to;
}

/* ---- Generators. The state is a variable of the thread's own, or with _at, in memory. ---- */

uint lw_step_seed(inout uint seed)
{
    seed = seed * 1103515245U + 12345U;
    return seed >> 16;
}

int lw_rand_r(inout uint seed)
{
    uint high = lw_step_seed(seed) & 2047U, middle = lw_step_seed(seed) & 1023U;
    return int(high << 20 | middle << 10 | lw_step_seed(seed) & 1023U);
}

int lw_rand_r_at(uint_ptr seed)
{
    uint own = seed.v;
    int drawn = lw_rand_r(own);
    seed.v = own;
    return drawn;
}

ulong lw_next_48_bits(inout uint16_t state[3])
{
    ulong bits = ulong(state[2]) << 32 | ulong(state[1]) << 16 | ulong(state[0]);
    bits = (bits * 0x5DEECE66DUL + 0xB) & 0xFFFFFFFFFFFFUL;
    state = uint16_t[3](uint16_t(bits), uint16_t(bits >> 16), uint16_t(bits >> 32));
    return bits;
}

#define LW_GENERATOR(type, name, of_bits) \
    type name(inout uint16_t state[3]) \
    { \
        ulong bits = lw_next_48_bits(state); \
        return of_bits; \
    } \
    type name##_at(uint16_t_ptr state) \
    { \
        uint16_t own[3] = {state[0].v, state[1].v, state[2].v}; \
        type drawn = name(own); \
        state[0].v = own[0], state[1].v = own[1], state[2].v = own[2]; \
        return drawn; \
    }
LW_GENERATOR(double, lw_erand48, double(bits) / 281474976710656.0lf)
LW_GENERATOR(long, lw_nrand48, long(bits >> 17))
LW_GENERATOR(long, lw_jrand48, long(int(bits >> 16)))
