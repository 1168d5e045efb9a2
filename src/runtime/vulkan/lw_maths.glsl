/* The functions of <math.h> that GLSL has only for floats, and there only roughly. Each reduces its argument
 * exactly and sums a series. They need correctly rounded sums and products, and no fused multiply-add.
 * A dvec2 is a number of twice the precision: x + y, where y is much the smaller. */

const dvec2 LW_LN2 = dvec2(0.6931471805599453lf, 2.3190468138462996e-17lf);
const dvec2 LW_LN10 = dvec2(2.302585092994046lf, -2.1707562233822494e-16lf);
const dvec2 LW_LOG2_E = dvec2(1.4426950408889634lf, 2.0355273740931033e-17lf);
const dvec2 LW_LOG10_E = dvec2(0.4342944819032518lf, 1.098319650216765e-17lf);
const dvec2 LW_HALF_PI = dvec2(1.5707963267948966lf, 6.123233995736766e-17lf);
const dvec2 LW_THIRD = dvec2(0.3333333333333333lf, 1.850371707708594e-17lf);
/* The first part is so short that its product with any exponent is exact. */
const dvec2 LW_SPLIT_LN2 = dvec2(0.6931471803691238lf, 1.9082149292705877e-10lf);

/* ---- Twice the precision ---- */

dvec2 lw_exact_sum(double a, double b)
{
    double sum = a + b, of_b = sum - a;
    return dvec2(sum, (a - (sum - of_b)) + (b - of_b));
}

double lw_upper_half(double x) { return uint64BitsToDouble(doubleBitsToUint64(x) >> 27 << 27); }

dvec2 lw_exact_product(double a, double b)
{
    double product = a * b, a1 = lw_upper_half(a), a2 = a - a1, b1 = lw_upper_half(b), b2 = b - b1;
    return dvec2(product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2);
}

dvec2 lw_plus(dvec2 a, dvec2 b)
{
    dvec2 sum = lw_exact_sum(a.x, b.x);
    return lw_exact_sum(sum.x, sum.y + (a.y + b.y));
}

dvec2 lw_times(dvec2 a, dvec2 b)
{
    dvec2 product = lw_exact_product(a.x, b.x);
    return lw_exact_sum(product.x, product.y + (a.x * b.y + a.y * b.x));
}

/* ---- Exponents ---- */

double lw_two_to(int n) { return uint64BitsToDouble(ulong(n + 1023) << 52); }

/* The last product is the only one that can round. */
double lw_ldexp(double x, int n)
{
    n = clamp(n, -2200, 2200);
    int last = clamp(n, -1022, 1023), second = clamp(n - last, -1022, 1023);
    return x * lw_two_to(n - last - second) * lw_two_to(second) * lw_two_to(last);
}

/* A positive, finite x is the result, which is in [1, 2), times two to the `exponent`. */
double lw_mantissa(double x, out int exponent)
{
    ulong bits = doubleBitsToUint64(x);
    bool is_subnormal = bits >> 52 == 0;
    bits = is_subnormal ? doubleBitsToUint64(double(bits)) : bits;
    exponent = int(bits >> 52) - 1023 - (is_subnormal ? 1074 : 0);
    return uint64BitsToDouble(bits << 12 >> 12 | 1023UL << 52);
}

/* ---- Exponentials ---- */

/* e^x is (1 + the result) times two to the `exponent`. */
dvec2 lw_exp_parts(dvec2 x, out int exponent)
{
    double k = lw_rint(x.x * LW_LOG2_E.x);
    exponent = int(k);
    dvec2 rest = lw_exact_sum(x.x - k * LW_SPLIT_LN2.x, x.y - k * LW_SPLIT_LN2.y);
    double r = rest.x;
    double p = 1 / 87178291200.0lf;
    p = p * r + 1 / 6227020800.0lf;
    p = p * r + 1 / 479001600.0lf;
    p = p * r + 1 / 39916800.0lf;
    p = p * r + 1 / 3628800.0lf;
    p = p * r + 1 / 362880.0lf;
    p = p * r + 1 / 40320.0lf;
    p = p * r + 1 / 5040.0lf;
    p = p * r + 1 / 720.0lf;
    p = p * r + 1 / 120.0lf;
    p = p * r + 1 / 24.0lf;
    p = p * r + 1 / 6.0lf;
    p = p * r + 1 / 2.0lf;
    return dvec2(r, r * r * p + (rest.y + rest.y * r));
}

double lw_exp(dvec2 x)
{
    if (!(abs(x.x) < 750))
        return x.x < 0 ? 0 : x.x + LW_INFINITY;
    int exponent;
    dvec2 part = lw_exp_parts(x, exponent), sum = lw_exact_sum(1, part.x);
    return (sum.x + (sum.y + part.y)) * lw_two_to(exponent / 2) * lw_two_to(exponent - exponent / 2);
}

double lw_exp(double x) { return lw_exp(dvec2(x, 0)); }
double lw_exp2(double x) { return lw_exp(abs(x) < 2000 ? lw_times(dvec2(x, 0), LW_LN2) : dvec2(x, 0)); }
double lw_exp10(double x) { return lw_exp(abs(x) < 2000 ? lw_times(dvec2(x, 0), LW_LN10) : dvec2(x, 0)); }

double lw_expm1(double x)
{
    if (!(abs(x) < 36))
        return lw_exp(x) - 1;
    int exponent;
    dvec2 part = lw_exp_parts(dvec2(x, 0), exponent);
    double scale = lw_two_to(exponent);
    return x == 0 ? x : lw_plus(dvec2(scale - 1, 0), dvec2(part.x * scale, part.y * scale)).x;
}

double lw_cosh(double x)
{
    double half_of = lw_exp(lw_plus(dvec2(min(abs(x), 740.0lf), 0), -LW_LN2));
    return isnan(x) ? x : half_of + 0.25lf / half_of;
}

double lw_sinh(double x)
{
    if (!(abs(x) < 22))
        return lw_copysign(lw_cosh(x), x);
    double t = lw_expm1(abs(x));
    return lw_copysign(0.5lf * (t + t / (t + 1)), x);
}

double lw_tanh(double x)
{
    double t = lw_expm1(2 * abs(x));
    return lw_copysign(abs(x) > 20 ? 1 : abs(x) > 0.55lf ? 1 - 2 / (t + 2) : t / (t + 2), x);
}

/* ---- Logarithms: log(1 + f) is 2 (s + s^3 / 3 + s^5 / 5 + ...), where s = f / (2 + f) ---- */

bool lw_has_logarithm(double x) { return doubleBitsToInt64(x) > 0 && lw_isfinite(x); }
double lw_odd_logarithm(double x) { return x == 0 ? -LW_INFINITY : x < 0 ? LW_NAN : x; }

/* Returns f, between -0.3 and 0.42. */
double lw_log_parts(double x, out double exponent)
{
    int whole;
    double m = lw_mantissa(x, whole);
    bool halves = m > 1.4142lf;
    exponent = double(whole + int(halves));
    return (halves ? 0.5lf * m : m) - 1;
}

/* 1 / 5 + z / 7 + z^2 / 9 + ... */
double lw_log_series(double z)
{
    double p = 1 / 25.0lf;
    p = p * z + 1 / 23.0lf;
    p = p * z + 1 / 21.0lf;
    p = p * z + 1 / 19.0lf;
    p = p * z + 1 / 17.0lf;
    p = p * z + 1 / 15.0lf;
    p = p * z + 1 / 13.0lf;
    p = p * z + 1 / 11.0lf;
    p = p * z + 1 / 9.0lf;
    p = p * z + 1 / 7.0lf;
    p = p * z + 1 / 5.0lf;
    return p;
}

double lw_log(double x)
{
    if (!lw_has_logarithm(x))
        return lw_odd_logarithm(x);
    double k, f = lw_log_parts(x, k), s = f / (2 + f), z = s * s;
    double tail = 2 * z * (LW_THIRD.x + z * lw_log_series(z));
    return k * LW_SPLIT_LN2.x + (f - (s * (f - tail) - k * LW_SPLIT_LN2.y));
}

dvec2 lw_long_log(double x)
{
    double k, f = lw_log_parts(x, k);
    dvec2 divisor = lw_exact_sum(2, f), s = dvec2(f / divisor.x, 0);
    s.y = lw_plus(dvec2(f, 0), -lw_times(s, divisor)).x / divisor.x;
    dvec2 z = lw_times(s, s), tail = lw_plus(LW_THIRD, dvec2(z.x * lw_log_series(z.x), 0));
    dvec2 half_of = lw_plus(s, lw_times(lw_times(s, z), tail));
    return lw_plus(lw_times(dvec2(k, 0), LW_LN2), half_of + half_of);
}

double lw_log2(double x) { return lw_has_logarithm(x) ? lw_times(lw_long_log(x), LW_LOG2_E).x : lw_odd_logarithm(x); }
double lw_log10(double x) { return lw_has_logarithm(x) ? lw_times(lw_long_log(x), LW_LOG10_E).x : lw_odd_logarithm(x); }

double lw_log1p(double x)
{
    dvec2 sum = lw_exact_sum(1, x);
    return sum.x == 1 ? x : lw_log(sum.x) + (lw_has_logarithm(sum.x) ? sum.y / sum.x : 0);
}

double lw_asinh(double x)
{
    double a = abs(x);
    return lw_copysign(a > 1e9lf ? lw_log(a) + LW_LN2.x : lw_log1p(a + a * a / (1 + sqrt(1 + a * a))), x);
}

double lw_acosh(double x)
{
    double t = x - 1;
    return t < 0 ? LW_NAN : x > 1e9lf ? lw_log(x) + LW_LN2.x : lw_log1p(t + sqrt(2 * t + t * t));
}

double lw_atanh(double x)
{
    double a = abs(x);
    return a > 1 ? LW_NAN : lw_copysign(0.5lf * lw_log1p(2 * a / (1 - a)), x);
}

/* ---- The error function. Each polynomial interpolates at the Chebyshev nodes of its range. ---- */

/* For sizes up to 1; p is erf(x) / x - 1. */
double lw_small_erf(double x)
{
    double z = x * x;
    double p = 5.957176147748911e-11lf;
    p = p * z - 1.1372848856791674e-09lf;
    p = p * z + 1.4659775274047436e-08lf;
    p = p * z - 1.6350312701054695e-07lf;
    p = p * z + 1.6461000484121368e-06lf;
    p = p * z - 1.4925595266831182e-05lf;
    p = p * z + 0.0001205533111164271lf;
    p = p * z - 0.000854832698083379lf;
    p = p * z + 0.0052239776248180145lf;
    p = p * z - 0.026866170645076792lf;
    p = p * z + 0.11283791670954879lf;
    p = p * z - 0.3761263890318375lf;
    p = p * z + 0.1283791670955126lf;
    return x + x * p;
}

/* For x from 0.5 to 28; p is (1 + 2 x) e^(x^2) erfc(x) - 1. */
double lw_large_erfc(double x)
{
    double q = (x - 4) / (x + 4);
    double p = -1.0755184723259714e-08lf;
    p = p * q - 1.228742606201942e-08lf;
    p = p * q + 1.0652359926623492e-07lf;
    p = p * q + 6.719728236083011e-08lf;
    p = p * q - 8.236550829507462e-07lf;
    p = p * q + 2.993584635945923e-07lf;
    p = p * q + 5.709439898932272e-06lf;
    p = p * q - 1.1224605259950035e-05lf;
    p = p * q - 2.4399339656975436e-05lf;
    p = p * q + 0.0001506224464744837lf;
    p = p * q - 0.00019925661306801221lf;
    p = p * q - 0.0007577734371985496lf;
    p = p * q + 0.005031969957852906lf;
    p = p * q - 0.016197734039905223lf;
    p = p * q + 0.03716751554007915lf;
    p = p * q - 0.06633036581347351lf;
    p = p * q + 0.09373283499817686lf;
    p = p * q - 0.10103906603625923lf;
    p = p * q + 0.06809705425469777lf;
    p = p * q + 0.015379652102619113lf;
    p = p * q - 0.13962111684056255lf;
    p = p * q + 0.2329951186255525lf;
    return (1 + p) / (1 + 2 * x) * lw_exp(-lw_exact_product(x, x));
}

double lw_erf(double x) { return abs(x) > 1 ? lw_copysign(1 - lw_large_erfc(min(abs(x), 28.0lf)), x) : lw_small_erf(x); }

double lw_erfc(double x)
{
    if (!(abs(x) > 0.5lf))
        return 1 - lw_small_erf(x);
    double tail = lw_large_erfc(min(abs(x), 28.0lf));
    return x < 0 ? 2 - tail : tail;
}

/* ---- Powers and roots ---- */

double lw_pow(double x, double y)
{
    if (y == 2)
        return x * x;
    if (y == 0 || x == 1 || (x == -1 && isinf(y)))
        return 1;
    bool is_whole = lw_trunc(y) == y, is_odd = is_whole && lw_trunc(0.5lf * y) != 0.5lf * y;
    if (isnan(x) || isnan(y) || (x < 0 && !isinf(x) && !is_whole))
        return LW_NAN;
    double size = abs(x), power = 1;
    if (!lw_has_logarithm(size) || abs(y) > 1e30lf)
        power = size == 1 ? 1 : (size > 1) == (y > 0) ? LW_INFINITY : 0;
    else
        power = lw_exp(lw_times(lw_long_log(size), dvec2(y, 0)));
    return is_odd ? lw_copysign(power, x) : power;
}

double lw_cbrt(double x)
{
    return lw_has_logarithm(abs(x)) ? lw_copysign(lw_exp(lw_times(lw_long_log(abs(x)), LW_THIRD)), x) : x;
}

double lw_hypot(double x, double y)
{
    if (isinf(x) || isinf(y))
        return LW_INFINITY;
    double most = lw_fmax(abs(x), abs(y)), scale = lw_two_to(most > 1e150lf ? -600 : most < 1e-150lf ? 600 : 0);
    x *= scale;
    y *= scale;
    return sqrt(x * x + y * y) / scale;
}

/* Long division of the mantissas, which is exact. */
double lw_fmod(double x, double y)
{
    if (!lw_isfinite(x) || isnan(y) || y == 0)
        return LW_NAN;
    if (abs(x) < abs(y))
        return x;
    int from, to;
    ulong rest = ulong(lw_mantissa(abs(x), from) * lw_two_to(52));
    ulong divisor = ulong(lw_mantissa(abs(y), to) * lw_two_to(52));
    for (rest %= divisor; from > to; from -= min(from - to, 11))
        rest = (rest << min(from - to, 11)) % divisor;
    return lw_copysign(lw_ldexp(double(rest), to - 52), x);
}

/* Each step is exact. The rest of a division by twice the size tells whether the quotient is even. */
double lw_remainder(double x, double y)
{
    double size = abs(y), rest = lw_fmod(abs(x), size + size);
    bool is_tiny = size < 1e-300lf;
    if (is_tiny ? rest + rest > size : rest > 0.5lf * size) {
        rest -= size;
        if (is_tiny ? rest + rest >= size : rest >= 0.5lf * size)
            rest -= size;
    }
    return lw_signbit(x) ? -rest : rest;
}

/* ---- Sines ---- */

/* The bits of 2 / pi, after 64 zeros. */
const uint LW_TWO_OVER_PI[40] = {
    0x00000000U, 0x00000000U, 0xa2f9836eU, 0x4e441529U, 0xfc2757d1U, 0xf534ddc0U, 0xdb629599U, 0x3c439041U,
    0xfe5163abU, 0xdebbc561U, 0xb7246e3aU, 0x424dd2e0U, 0x06492eeaU, 0x09d1921cU, 0xfe1deb1cU, 0xb129a73eU,
    0xe88235f5U, 0x2ebb4484U, 0xe99c7026U, 0xb45f7e41U, 0x3991d639U, 0x835339f4U, 0x9c845f8bU, 0xbdf9283bU,
    0x1ff897ffU, 0xde05980fU, 0xef2f118bU, 0x5a0a6d1fU, 0x6d367ecfU, 0x27cb09b7U, 0x4f463f66U, 0x9e5fea2dU,
    0x7527bac7U, 0xebe5f17bU, 0x3d0739f7U, 0x8a5292eaU, 0x6bfb5fb1U, 0x1f8d5d08U, 0x56033046U, 0xfc7b6babU};

uint lw_word_of_two_over_pi(int bit)
{
    return uint((ulong(LW_TWO_OVER_PI[bit >> 5]) << 32 | LW_TWO_OVER_PI[(bit >> 5) + 1]) << (bit & 31) >> 32);
}

/* Multiplies by just those 192 bits of 2 / pi that decide the quadrant and the angle within it. */
dvec2 lw_reduce_large(double size, out int quadrant)
{
    int exponent;
    ulong mantissa = ulong(lw_mantissa(size, exponent) * lw_two_to(52)), carry = 0;
    uint words[6];
    for (int k = 5; k >= 0; k--) {
        ulong word = lw_word_of_two_over_pi(exponent + 10 + 32 * k);
        ulong low = word * uint(mantissa) + uint(carry);
        carry = word * (mantissa >> 32) + (carry >> 32) + (low >> 32);
        words[k] = uint(low);
    }
    quadrant = int(words[0] + (1U << 29) >> 30);
    dvec2 turns = dvec2(double(int(words[0] << 2) >> 2) * lw_two_to(-30), 0);
    for (int k = 1; k < 5; k++)
        turns = lw_plus(turns, dvec2(double(words[k]) * lw_two_to(-30 - 32 * k), 0));
    return lw_times(turns, LW_HALF_PI);
}

/* A finite size, less the nearest multiple of pi / 2. Three parts of that have exact products with k. */
dvec2 lw_reduce(double size, out int quadrant)
{
    if (size > 1e6lf)
        return lw_reduce_large(size, quadrant);
    double k = lw_rint(size * 0.6366197723675814lf);
    quadrant = int(k);
    dvec2 rest = lw_exact_sum(size - k * 1.5707963267341256lf, k * -6.077100506303966e-11lf);
    return lw_plus(rest, dvec2(k * -2.0222662487111665e-21lf, k * -8.4784276603689e-32lf));
}

double lw_small_sin(dvec2 r)
{
    double z = r.x * r.x;
    double p = 1 / 355687428096000.0lf;
    p = p * z - 1 / 1307674368000.0lf;
    p = p * z + 1 / 6227020800.0lf;
    p = p * z - 1 / 39916800.0lf;
    p = p * z + 1 / 362880.0lf;
    p = p * z - 1 / 5040.0lf;
    p = p * z + 1 / 120.0lf;
    p = p * z - 1 / 6.0lf;
    return r.x + (r.x * z * p + r.y * (1 - 0.5lf * z));
}

double lw_small_cos(dvec2 r)
{
    double z = r.x * r.x;
    double p = 1 / 20922789888000.0lf;
    p = p * z - 1 / 87178291200.0lf;
    p = p * z + 1 / 479001600.0lf;
    p = p * z - 1 / 3628800.0lf;
    p = p * z + 1 / 40320.0lf;
    p = p * z - 1 / 720.0lf;
    p = p * z + 1 / 24.0lf;
    dvec2 start = lw_exact_sum(1, -0.5lf * z);
    return start.x + (start.y + (z * z * p - r.x * r.y));
}

double lw_sine_in(int quadrant, dvec2 rest)
{
    double size = (quadrant & 1) == 0 ? lw_small_sin(rest) : lw_small_cos(rest);
    return (quadrant & 2) == 0 ? size : -size;
}

double lw_sin(double x)
{
    if (!lw_isfinite(x) || abs(x) < 1e-9lf)
        return isinf(x) ? LW_NAN : x;
    int quadrant;
    dvec2 rest = lw_reduce(abs(x), quadrant);
    return lw_sine_in(x < 0 ? quadrant + 2 : quadrant, rest);
}

double lw_cos(double x)
{
    if (!lw_isfinite(x))
        return LW_NAN;
    int quadrant;
    dvec2 rest = lw_reduce(abs(x), quadrant);
    return lw_sine_in(quadrant + 1, rest);
}

double lw_tan(double x) { return lw_sin(x) / lw_cos(x); }

/* ---- Angles ---- */

/* For t in [0, 1]: atan(t) is atan(c) + atan((t - c) / (1 + t c)), where c is a near multiple of 1 / 4. */
dvec2 lw_small_atan(double t)
{
    double c = t < 0.19lf ? 0 : 0.25lf * lw_rint(4 * t), u = (t - c) / (1 + t * c), z = u * u;
    dvec2 start = c == 0      ? dvec2(0)
                : c == 0.25lf ? dvec2(0.24497866312686414lf, 1.0698755618734451e-17lf)
                : c == 0.5lf  ? dvec2(0.4636476090008061lf, 2.2698777452961687e-17lf)
                : c == 0.75lf ? dvec2(0.6435011087932844lf, 1.5834785051444286e-17lf)
                              : 0.5lf * LW_HALF_PI;
    double p = -1 / 23.0lf;
    p = p * z + 1 / 21.0lf;
    p = p * z - 1 / 19.0lf;
    p = p * z + 1 / 17.0lf;
    p = p * z - 1 / 15.0lf;
    p = p * z + 1 / 13.0lf;
    p = p * z - 1 / 11.0lf;
    p = p * z + 1 / 9.0lf;
    p = p * z - 1 / 7.0lf;
    p = p * z + 1 / 5.0lf;
    p = p * z - 1 / 3.0lf;
    return lw_plus(start, dvec2(u, u * z * p));
}

double lw_atan2(double y, double x)
{
    if (isnan(x) || isnan(y))
        return LW_NAN;
    double rise = abs(y), run = abs(x);
    dvec2 angle = lw_small_atan(rise == run ? double(rise != 0) : rise > run ? run / rise : rise / run);
    if (rise > run)
        angle = lw_plus(LW_HALF_PI, -angle);
    if (lw_signbit(x))
        angle = lw_plus(2 * LW_HALF_PI, -angle);
    return lw_copysign(angle.x, y);
}

double lw_atan(double x) { return lw_atan2(x, 1); }
double lw_asin(double x) { return abs(x) > 1 ? LW_NAN : lw_atan2(x, sqrt((1 - x) * (1 + x))); }
double lw_acos(double x) { return abs(x) > 1 ? LW_NAN : lw_atan2(sqrt((1 - x) * (1 + x)), x); }
