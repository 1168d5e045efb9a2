/* C that C++ would refuse or read otherwise. Each loop marked "kernel" must run as one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum colour { RED, GREEN = 5, BLUE };
struct float3 { float x, y, z; };
struct __attribute__((packed)) tight { char tag; double value; short rest[3]; };
struct flags { unsigned low : 3, high : 7; int sign : 4; };
struct mixed { int kind; union { double real; long whole; }; long double unused; FILE *log; };
static const double EDOM = 0.5;

static double norm(struct float3 v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }
static int min(int a, int b) { return a < b ? a + 1 : b; }
static double total3(const double *p) { return p[0] + 2 * p[1] + 3 * p[2]; }

static double weight(int k)
{
    static double table[] = {0.5, 0.25, [3] = 2};
    return table[k % 4];
}

static int jumps(int k)
{
    if (k % 3 == 0)
        goto out;
    int twice = 2 * k;
    int pair[2] = {k, twice};
    k += pair[1];
out:
    switch (k % 5) {
    case 0:;
        int local = 7;
        k += local;
    case 1 ... 2:
        k++;
        break;
    default:
        k = -k;
    }
    return k;
}

static void show(const char *name, const double *x, int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s = 0.999 * s + x[i];
    printf("%s %.12g\n", name, s);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, run = 3, site = 2;
    double *y = calloc(n + 1, sizeof *y), namespace = 1.5, lw_old = 2;
    struct tight *t = calloc(n + 1, sizeof *t);
    struct flags *f = calloc(n + 1, sizeof *f);
    struct mixed *m = calloc(n + 1, sizeof *m);

    for (int i = 0; i < n; i++) { /* kernel */
        struct float3 float3 = {.z = i, .x = 0.1};
        y[i] = norm(float3) + min(i, 9) + EDOM * namespace + lw_old + run * site + weight(i);
    }
    show("names", y, n);

    for (int i = 0; i < n; i++) /* kernel */
        y[i] = jumps(i) + total3((double[]){i, 1, 2}) + "abc"[i % 3] + (i % 2 ? RED : BLUE) + -(-i);
    show("jumps", y, n);

    for (int i = 0; i < n; i++) { /* kernel */
        t[i].value = i / 3.0;
        t[i].rest[2] = i;
        f[i].low = i;
        f[i].sign = i;
        m[i].real = i * 0.5;
    }
    show("between", y, n);
    for (int i = 0; i < n; i++) /* kernel */
        y[i] = t[i].value + t[i].rest[2] + (f[i].low - 5) / 2 + f[i].sign + m[i].real;
    show("layouts", y, n);

    for (int i = 0; i < n; i++) { /* kernel */
        char word[3] = "xyz";
        unsigned char byte = i * 7;
        _Bool odd = i & 1;
        double v = i % 7 ? 1.0 / (i % 7 - 3) : NAN;
        int exponent;
        for (int k = 0, j = 2; k < j; k++) {
            int k = 4;
            byte += k;
        }
        frexp(i + 1, &exponent);
        y[i] = word[i % 3] + (byte << 1 >> 2) + odd + !!isnan(v) + isinf(-v) + exponent + 0xffffffffu % (i + 2) +
               ({ int q = i % 4; q * q; }) + (i - 50) % 7 + 0.1f * i;
    }
    show("values", y, n);
    return 0;
}
