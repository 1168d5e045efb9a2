/* C that means something else in GLSL, or nothing. A loop's comment says `kernel`, or else why it stays on the host. */
#include <assert.h>
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 300, WIDTH = 12 };
static long whole[MOST][WIDTH];
static double real[MOST][WIDTH];

struct mixed {
    char tag;
    short count;
    double weight;
    float half[3];
    bool flat;
};
static struct mixed mixed[MOST], copies[MOST];
static union { int whole; float real; } puns[MOST];
static unsigned char tallies[5];
signed char bytes[] = {-128, -1, 0, 5};
short shorts[] = {-300, -1, 0, 300};
float tenths[] = {0.1f, 0.25f, 0, -0.7f};
#define ORDER(a, b) (((a) < (b)) + 2 * ((a) > (b)) + 4 * ((a) <= (b)) + 8 * ((a) >= (b)))

/* Shows every bit of the integers, and clears both tables. */
static void show(const char *name, int n)
{
    unsigned long hash = 0;
    double sum = 0;
    for (int k = 0; k < n * WIDTH; k++) {
        hash = hash * 1099511628211UL + whole[k / WIDTH][k % WIDTH];
        sum = 0.999 * sum + real[k / WIDTH][k % WIDTH];
    }
    memset(whole, 0, sizeof whole);
    memset(real, 0, sizeof real);
    printf("%s %lu %.13g\n", name, hash, sum);
}

static double dot(const double *a, const double *b, int length)
{
    double sum = 0;
    for (int k = 0; k < length; k++)
        sum += a[k] * b[k];
    return sum;
}

static void shift_into(double *out, const double *in)
{
    for (int k = 0; k < 3; k++)
        out[k] = in[(k + 2) % 3] + 1;
}

static void split(double x, int *exponent, double *rest)
{
    *exponent = (int)x;
    *rest = x - *exponent;
}

static double by_walking(double x)
{
    double terms[4] = {x, 2, 3, 4}, last = 0, *into = &last;
    for (const double *at = terms; at < terms + 4; at++)
        *into = 2 * *into + *at;
    return last;
}

static void despite_const(const double *v) { *(double *)v = 5; }
static struct mixed heavier(const struct mixed *a, struct mixed b) { return a->weight > b.weight ? *a : b; }
static double square(double x) { return x * x; }
static double cube(double x) { return x * x * x; }

static double checked(double x)
{
    assert(x >= 0);
    return x;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70, limit = argc > 2 ? atoi(argv[2]) : MOST;
    for (int i = 0; i < n; i++) { /* kernel */
        int a = i - 35, b = i % 2 ? 3 : -3;
        long big = a * 3000000011L;
        whole[i][0] = a % b;
        whole[i][1] = a / b;
        whole[i][2] = big % 7 + -7 % 3;
        whole[i][3] = a % 4u + (a < 1u);
        whole[i][4] = (a >> 2) + ((unsigned)a >> 28) + (1L << i % 40);
        whole[i][5] = (signed char)(i * 7) + (unsigned short)a + (bool)(i & 6) + !i + (i && a);
        whole[i][6] = (long)(a * 0.7) + lround(a * 0.5) + INT_MIN / 2;
        a %= 8;
        whole[i][7] = a;
        whole[i][8] = __builtin_clz(i + 1) + 64 * __builtin_ctzl((i + 1L) << 33) + 4096 * __builtin_clzl(i + 1);
    }
    show("integers", n);

    /* Some drivers get these wrong. */
    for (int i = 0; i < n; i++) { /* kernel */
        long wide = i - 3;
        whole[i][0] = ORDER(wide, 0) + 16 * ORDER(wide, -1) + 256 * ORDER(wide, 5) + 4096 * (wide / 4 + wide % 4 + labs(wide));
        whole[i][1] = ORDER(bytes[i % 4], 0) + 16 * ORDER(shorts[i % 4], -1) + 256 * ORDER((long)bytes[i % 4], 1L);
        whole[i][2] = ORDER(tenths[i % 4], 0.1) + 16 * ORDER(tenths[i % 4], 0.25) + 256 * ORDER(tenths[i % 4], 1e-60);
    }
    show("comparisons", n);

    for (int i = 0; i < n; i++) { /* kernel */
        float in = i, out = 3 * in / 3, sample = 0.1f, length = sqrtf(in * in);
        double mix = 0.1, smooth = 1 / 3.0f + 1e-50 * i;
        whole[i][0] = (out == in) + 2 * (length == in) + 4 * (sample == mix) + 8 * (16777217 + in == 16777216);
        real[i][0] = smooth + sample;
        real[i][1] = fmin(NAN, i) + (isnan(i * INFINITY) ? 1 : 2) + (signbit(-0.0 * i) ? 4 : 8);
    }
    show("reals", n);

    for (int i = 0; i < n; i++) { /* kernel */
        struct mixed own = {.tag = 'a' + i, .weight = i, .half = {[1] = 0.5f}};
        own.count -= 1000 * i;
        own.flat = i & 2;
        own.tag++;
        mixed[i] = own;
    }
    for (int i = 0; i < n; i++) /* kernel */
        tallies[i % 5] += mixed[i].tag + mixed[i].count + mixed[i].flat + (int)(2 * mixed[i].half[1]);
    for (int i = 0; i < n; i++) { /* kernel */
        struct mixed none = {0}, chosen = i % 2 ? mixed[i] : i % 3 ? mixed[0] : none, twice;
        twice = copies[i] = chosen;
        struct { struct mixed one, two[2]; } nested = {mixed[i], {copies[i], mixed[0]}};
        real[i][1] = nested.one.weight + nested.two[0].count + nested.two[1].tag;
        real[i][0] = twice.weight + (i % 4 ? mixed[i] : copies[i]).half[1] + heavier(copies + i, mixed[i / 2]).weight;
    }
    show("structs", n);
    printf("narrow %d %d %d\n", tallies[0], tallies[3], tallies[4]);

    double outer[6];
    for (int i = 0; i < n; i++) { /* kernel */
        double v[3] = {i, 1, 2}, w[3], matrix[2][3], rest;
        int exponent;
        memset(matrix, 0, sizeof matrix);
        shift_into(w, v);
        shift_into(matrix[1], w);
        split(i * 0.3, &exponent, &rest);
        real[i][0] = dot(v, v, 3) + dot(matrix[0], w, 3) + dot(matrix[1], w, 3) + exponent * rest;
    }
    show("passed whole", n);
    for (int i = 0; i < n; i++) { /* kernel */
        double v[3] = {i, 1, 2}, w[3] = {1, 2, 3}, copy[3];
        for (int k = 0; k < 6; k++)
            outer[k] = i + k;
        shift_into(v, v);
        despite_const(w);
        memcpy(copy, outer + 1, sizeof copy);
        real[i][0] = dot(v, outer + i % 3, 3) + dot(w, copy, 3) + by_walking(i);
        long bits;
        memcpy(&bits, v, sizeof bits);
        whole[i][3] = bits;
        memset((char *)whole[i] + 1, i, 10);
    }
    show("addressed", n);
    for (int i = 0; i < n; i++) { /* kernel */
        struct {
            double x, y, z;
        } gl_point = {i, 10 * i, 100 * i}, other = {1, 2, 3};
        (&gl_point.x)[i % 3] += 0.5;
        real[i][0] = (&gl_point.x)[2] + (&gl_point.y)[0];
        real[i][1] = dot(&other.x, &gl_point.x, 3);
    }
    show("members by number", n);
    for (int i = 0; i < n; i++) /* kernel */
        switch (i % 3) {
        case 0:
            real[i][0] = 7;
        default:;
        }
    show("an empty label", n);

    double (*shape)(double) = n % 2 ? cube : square;
    for (int i = 0; i < n; i++) { /* kernel */
        unsigned seed = 77777u * i, pair[2] = {i, 3};
        unsigned short state[3] = {i, 40000, 7 * i};
        whole[i][0] = rand_r(&seed);
        whole[i][1] = rand_r(&seed);
        whole[i][2] = rand_r(pair + i % 2) - pair[1] % 8;
        whole[i][3] = jrand48(state);
        whole[i][4] = nrand48(state);
        real[i][0] = erand48(state) + shape(i);
    }
    show("calls", n);

    double total = 0;
    fflush(stdout);
    for (int i = 0; i < n; i++) { /* kernel */
        if (i > limit)
            exit(3);
        total += i;
        if (i != i)
            limit++;
    }
    printf("stops %g\n", total);

    for (int i = 0; i < n; i++) { /* has a goto */
        if (i % 3)
            goto next;
        whole[i][0] = i;
    next:;
    }
    for (int i = 0; i < n; i++) /* calls cabs */
        real[i][0] = cabs(i + I);
    for (int i = 0; i < n; i++) /* in a union */
        puns[i].real = i;
    for (int i = 0; i < n; i++) /* calls fma, which shaders do not have */
        real[i][1] = fma(i, 0.1, -0.1 * i) * 1e16;
    for (int i = 0; i < n; i++) /* cannot end within a called function */
        real[i][2] = checked(real[i][0]);
    show("refused", n);
    return 0;
}
