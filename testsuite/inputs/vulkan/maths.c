/* Each function of <math.h> that shaders have, against the C library's in long double, which no kernel can use.
 * Prints each one's largest error, in units in the last place, and the arguments that gave it. */
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define UNARY(X) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos) \
    X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(cbrt) X(sqrt) X(floor) X(ceil) \
    X(trunc) X(round) X(rint) X(fabs)
#define BINARY(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder) X(fdim) X(copysign)

struct results {
#define MEMBER(name) double name##_of;
    UNARY(MEMBER) BINARY(MEMBER)
    double ldexp_of, quotient_of, halved;
    float float_halved;
    float expf_of, sinf_of, sqrtf_of, float_quotient_of;
};

static const double special[] = {0, 1, 2, 3, 0.5, 2.5, 0.49999999999999994, 1 + DBL_EPSILON, 1 - DBL_EPSILON / 2, M_PI,
    M_PI_2, 1e22, 5.319372648326541e255, 709.7, 710.4, 745.1, 1023.5, 26.5, 27.2, 4503599627370497.0, 1e-20, DBL_MAX,
    DBL_MIN, DBL_TRUE_MIN, 3e-310, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, 1e-41, INFINITY, NAN};
enum { SPECIAL = 2 * sizeof special / sizeof *special };

static double special_value(int k)
{
    return k % 2 ? -special[k / 2] : special[k / 2];
}

static double random_value(int kind)
{
    static const double widths[] = {1, 4, 30, 760, 2e6};
    double unit = 2 * drand48() - 1;
    static const int least[] = {-60, -150, -1074}, most[] = {0, 128, 1024};
    if (kind < 5)
        return unit * widths[kind];
    return ldexp(unit, least[kind - 5] + (int)((most[kind - 5] - least[kind - 5]) * drand48()));
}

static double units_between(long double seen, long double exact, int is_float)
{
    long double rounded = is_float ? (float)exact : (double)exact;
    if (isnan(exact) || isnan(seen))
        return isnan(exact) && isnan(seen) ? 0 : INFINITY;
    if (isinf(rounded) || isinf(seen) || exact == 0)
        return seen == rounded && !signbit(seen) == !signbit(exact) ? 0 : INFINITY;
    int least = is_float ? FLT_MIN_EXP : DBL_MIN_EXP, digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG;
    return fabsl(seen - exact) / ldexpl(1, fmax(ilogbl(exact) + 1, least) - digits);
}

static int is_under(long double value, double least)
{
    return value != 0 && fabsl(value) < least;
}

#define JUDGE(name, exact) { \
    double most = 0; \
    int at = 0; \
    for (int k = 0; k < n; k++) { \
        int is_float = sizeof out->name##_of == sizeof(float); \
        double least = is_float ? least_float : least_double; \
        double units = is_under(x[k], least) || is_under(y[k], least) || is_under(exact, least) \
                           ? 0 : units_between(out[k].name##_of, exact, is_float); \
        if (units > most) most = units, at = k; \
    } \
    printf("%s %.2f at %.17g %.17g\n", #name, most, x[at], y[at]); }

int main(int argc, char **argv)
{
    int n = SPECIAL * SPECIAL + (argc > 1 ? atoi(argv[1]) : 4000);
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    struct results *out = malloc(n * sizeof *out);
    for (int k = 0; k < n; k++) {
        x[k] = k < SPECIAL * SPECIAL ? special_value(k % SPECIAL) : random_value(k % 8);
        y[k] = k < SPECIAL * SPECIAL ? special_value(k / SPECIAL) : random_value(k / 8 % 8);
    }
    for (int k = 0; k < n; k++) { /* kernel */
#define APPLY(name) out[k].name##_of = name(x[k]);
#define APPLY_TO_BOTH(name) out[k].name##_of = name(x[k], y[k]);
        UNARY(APPLY) BINARY(APPLY_TO_BOTH)
        out[k].ldexp_of = ldexp(x[k], k % 4400 - 2200);
        out[k].quotient_of = x[k] / y[k];
        out[k].halved = x[k] / 2;
        out[k].float_halved = (float)x[k] * 0.5f;
        out[k].expf_of = expf(x[k]);
        out[k].sinf_of = sinf(x[k]);
        out[k].sqrtf_of = sqrtf(x[k]);
        out[k].float_quotient_of = (float)x[k] / (float)y[k];
    }
    /* A device may take subnormal numbers for zero, and is then not judged near them. */
    double least_double = 0, least_float = 0;
    for (int k = 0; k < n; k++) {
        if (x[k] == DBL_MIN && out[k].halved == 0)
            least_double = DBL_MIN / DBL_EPSILON;
        if (x[k] == FLT_MIN && out[k].float_halved == 0)
            least_float = FLT_MIN;
    }
    printf("flushes %d\n", least_double > 0);
#define JUDGE_UNARY(name) JUDGE(name, name##l(x[k]))
#define JUDGE_BINARY(name) JUDGE(name, name##l(x[k], y[k]))
    UNARY(JUDGE_UNARY) BINARY(JUDGE_BINARY)
    JUDGE(ldexp, ldexpl(x[k], k % 4400 - 2200))
    JUDGE(quotient, (long double)x[k] / y[k])
    JUDGE(expf, expl((float)x[k]))
    JUDGE(sinf, sinl((float)x[k]))
    JUDGE(sqrtf, sqrtl((float)x[k]))
    JUDGE(float_quotient, (long double)(float)x[k] / (float)y[k])
    return 0;
}
