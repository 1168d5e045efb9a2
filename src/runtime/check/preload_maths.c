/* A library that is preloaded into the original, to show what a device's maths library may do to its results.
 * Each inexact result is moved to a neighbouring number. */
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Up or down, by a hash of the result. A whole number or a short fraction, as of pow(2, -3), is taken to be
 * exact in every library. */
#define NUDGED(name, real, word, short_bits)                                                                 \
    static real name(real value)                                                                             \
    {                                                                                                        \
        word bits = 0;                                                                                       \
        memcpy(&bits, &value, sizeof bits);                                                                  \
        bool is_whole = value > -1e18 && value < 1e18 && value == (real)(int64_t)value;                      \
        if (!isnormal(value) || is_whole || bits % ((word)1 << (short_bits)) == 0)                           \
            return value;                                                                                    \
        bits = (bits * UINT64_C(0x9E3779B97F4A7C15)) >> 63 ? bits + 1 : bits - 1;                            \
        memcpy(&value, &bits, sizeof bits);                                                                  \
        return value;                                                                                        \
    }
NUDGED(nudged, double, uint64_t, 24)
NUDGED(nudgedf, float, uint32_t, 12)

#define WRAPPER(real, name, nudge, parameters, arguments)                                                    \
    real name parameters                                                                                     \
    {                                                                                                        \
        static __typeof__(&(name)) library;                                                                  \
        if (!library)                                                                                        \
            library = __extension__(__typeof__(library)) dlsym(RTLD_NEXT, #name);                            \
        return nudge(library arguments);                                                                     \
    }
#define OF_ONE(name)                                                                                         \
    WRAPPER(double, name, nudged, (double x), (x)) WRAPPER(float, name##f, nudgedf, (float x), (x))
#define OF_TWO(name)                                                                                         \
    WRAPPER(double, name, nudged, (double x, double y), (x, y))                                              \
    WRAPPER(float, name##f, nudgedf, (float x, float y), (x, y))

OF_ONE(sin)
OF_ONE(cos)
OF_ONE(tan)
OF_ONE(asin)
OF_ONE(acos)
OF_ONE(atan)
OF_ONE(sinh)
OF_ONE(cosh)
OF_ONE(tanh)
OF_ONE(asinh)
OF_ONE(acosh)
OF_ONE(atanh)
OF_ONE(exp)
OF_ONE(exp2)
OF_ONE(expm1)
OF_ONE(log)
OF_ONE(log2)
OF_ONE(log10)
OF_ONE(log1p)
OF_ONE(cbrt)
OF_ONE(erf)
OF_ONE(erfc)
OF_ONE(tgamma)
OF_ONE(lgamma)
OF_TWO(pow)
OF_TWO(atan2)
OF_TWO(hypot)

/* Compilers make these of a sine and a cosine. The pointers keep them from doing so here. */
void sincos(double x, double *sine, double *cosine)
{
    double (*volatile of)(double) = sin;
    *sine = of(x);
    *cosine = cos(x);
}

void sincosf(float x, float *sine, float *cosine)
{
    float (*volatile of)(float) = sinf;
    *sine = of(x);
    *cosine = cosf(x);
}
