/* Functions of the C library and of the compiler that CUDA lacks, with glibc's results. */
#ifndef LW_LIBRARY_CUH
#define LW_LIBRARY_CUH

/* ---- Generators whose state the caller keeps ---- */

static __device__ inline int lw_rand_r(unsigned *seed)
{
    unsigned bits = 0;
    for (int part = 0; part < 3; part++) {
        *seed = *seed * 1103515245U + 12345U;
        bits = bits << 10 | (*seed >> 16 & (part == 0 ? 2047U : 1023U));
    }
    return (int)bits;
}

static __device__ inline unsigned long lw_next_48_bits(unsigned short *state)
{
    unsigned long bits = (unsigned long)state[2] << 32 | (unsigned long)state[1] << 16 | state[0];
    bits = (bits * 0x5DEECE66DUL + 0xB) & 0xFFFFFFFFFFFFUL;
    for (int part = 0; part < 3; part++)
        state[part] = (unsigned short)(bits >> 16 * part);
    return bits;
}

static __device__ inline double lw_erand48(unsigned short *state)
{
    return (double)lw_next_48_bits(state) / 281474976710656.0;
}

static __device__ inline long lw_nrand48(unsigned short *state)
{
    return (long)(lw_next_48_bits(state) >> 17);
}

static __device__ inline long lw_jrand48(unsigned short *state)
{
    return (int)(lw_next_48_bits(state) >> 16);
}

/* ---- Strings ---- */

static __device__ inline int lw_compare_bytes(const void *first, const void *second, size_t most,
                                              bool are_text)
{
    const unsigned char *a = (const unsigned char *)first, *b = (const unsigned char *)second;
    for (size_t k = 0; k < most; k++)
        if (a[k] != b[k] || (are_text && !a[k]))
            return a[k] - b[k];
    return 0;
}

static __device__ inline int lw_memcmp(const void *a, const void *b, size_t size)
{
    return lw_compare_bytes(a, b, size, false);
}

static __device__ inline int lw_strncmp(const char *a, const char *b, size_t most)
{
    return lw_compare_bytes(a, b, most, true);
}

static __device__ inline int lw_strcmp(const char *a, const char *b)
{
    return lw_strncmp(a, b, ~(size_t)0);
}

static __device__ inline size_t lw_strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

/* ---- Bits, of an int or a long ---- */

template <class T> __device__ int lw_popcount(T bits)
{
    unsigned long wide = sizeof bits == sizeof(int) ? (unsigned)bits : (unsigned long)bits;
#ifdef __CUDACC__
    return __popcll(wide);
#else
    return __builtin_popcountl(wide);
#endif
}

template <class T> __device__ int lw_clz(T bits)
{
#ifdef __CUDACC__
    return sizeof bits == sizeof(int) ? __clz((int)bits) : __clzll((long long)bits);
#else
    return sizeof bits == sizeof(int) ? __builtin_clz((unsigned)bits) : __builtin_clzl(bits);
#endif
}

template <class T> __device__ int lw_ctz(T bits)
{
    return lw_popcount<T>(~bits & (bits - 1));
}

#endif
