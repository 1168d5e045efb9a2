/* Updates of memory that several threads may make at once. A shader that adds reals is compiled twice, and the
 * form with LW_ADDING serves the devices that do so in one step. */

/* lw_replace(place, old, value) stores the value if the place still holds `old`. Otherwise it returns false, and
 * `old` is what the place does hold. */
#define LW_REPLACE(type, pointer, word, word_pointer, to_bits, from_bits) \
    bool lw_replace(pointer place, inout type old, type value) \
    { \
        word expected = to_bits(old), seen = atomicCompSwap(word_pointer(place).v, expected, to_bits(value)); \
        old = from_bits(seen); \
        return seen == expected; \
    }
LW_REPLACE(int, int_ptr, int, int_ptr, int, int)
LW_REPLACE(uint, uint_ptr, uint, uint_ptr, uint, uint)
LW_REPLACE(long, long_ptr, ulong, ulong_ptr, ulong, long)
LW_REPLACE(ulong, ulong_ptr, ulong, ulong_ptr, ulong, ulong)
LW_REPLACE(float, float_ptr, uint, uint_ptr, floatBitsToUint, uintBitsToFloat)
LW_REPLACE(double, double_ptr, ulong, ulong_ptr, doubleBitsToUint64, uint64BitsToDouble)

/* place.v = lw_combine(place.v, term, how) */
#define LW_ATOMIC_REAL(type, pointer) \
    void lw_atomic(pointer place, int how, type term) \
    { \
        type old = place.v; \
        while (!lw_replace(place, old, lw_combine(old, term, how))) {} \
    }
#define LW_ADD_BY_REPLACING(type, pointer) \
    void lw_atomic_add(pointer place, type term) { lw_atomic(place, lw_sum(), term); }
#define LW_ADD_IN_ONE_STEP(type, pointer) \
    void lw_atomic_add(pointer place, type term) { atomicAdd(place.v, term); }

#define LW_ATOMIC_WORD(type, pointer) \
    LW_ADD_IN_ONE_STEP(type, pointer) \
    void lw_atomic(pointer place, int how, type term) \
    { \
        switch (how) { \
        case lw_min(): atomicMin(place.v, term); return; \
        case lw_max(): atomicMax(place.v, term); return; \
        case lw_bit_and(): atomicAnd(place.v, term); return; \
        case lw_bit_or(): atomicOr(place.v, term); return; \
        case lw_bit_xor(): atomicXor(place.v, term); return; \
        } \
        type old = place.v; \
        while (!lw_replace(place, old, lw_combine(old, term, how))) {} \
    }
LW_ATOMIC_WORD(int, int_ptr)
LW_ATOMIC_WORD(uint, uint_ptr)
LW_ATOMIC_WORD(long, long_ptr)
LW_ATOMIC_WORD(ulong, ulong_ptr)

LW_ATOMIC_REAL(float, float_ptr)
LW_ATOMIC_REAL(double, double_ptr)
#ifdef LW_ADDING
LW_ADD_IN_ONE_STEP(float, float_ptr)
LW_ADD_IN_ONE_STEP(double, double_ptr)
#else
LW_ADD_BY_REPLACING(float, float_ptr)
LW_ADD_BY_REPLACING(double, double_ptr)
#endif

/* A narrow integer is replaced within its word. The compiler cannot tell overloads apart by their pointers, so
 * these have the type in their names. */
#define LW_ATOMIC_NARROW(type, bits, narrowed) \
    bool lw_replace_##type(type##_ptr place, inout int old, int value) \
    { \
        int_ptr word = int_ptr(ulong(place) & ~3UL); \
        int shift = 8 * int(ulong(place) & 3), expected = bitfieldInsert(atomicOr(word.v, 0), old, shift, bits); \
        int seen = atomicCompSwap(word.v, expected, bitfieldInsert(expected, value, shift, bits)); \
        old = narrowed(seen >> shift); \
        return seen == expected; \
    } \
    void lw_atomic_##type(type##_ptr place, int how, int term) \
    { \
        int old = 0; \
        while (!lw_replace_##type(place, old, lw_combine(old, narrowed(term), how))) {} \
    }
LW_ATOMIC_NARROW(int8_t, 8, lw_char)
LW_ATOMIC_NARROW(uint8_t, 8, lw_uchar)
LW_ATOMIC_NARROW(int16_t, 16, lw_short)
LW_ATOMIC_NARROW(uint16_t, 16, lw_ushort)
