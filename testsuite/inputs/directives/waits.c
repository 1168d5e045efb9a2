/* Time loops in which the host now and then uses the kernels' arrays, or reads a clock. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 40000 };

static double settle(double x, double rate, int depth)
{
    for (int k = 0; k < DEPTH; k++) {
        if (k == depth)
            break;
        x = 0.5 * x + rate;
    }
    return x;
}

static void advance(int n, const double *u, double *v, double rate)
{
    for (int i = 0; i < n; i++) /* ported */
        v[i] = u[i] + settle(u[i], rate, i % 3);
}

static void damp(int n, double *u)
{
    for (int i = 0; i < n; i++) /* ported */
        u[i] = settle(u[i], 1, 1);
}

static double total(int n, const double *u)
{
    double sum = 0;
    for (int i = 0; i < n; i++) /* ported */
        sum += u[i];
    return sum;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100;
    double *u = calloc(n + 1, sizeof *u), *v = calloc(n + 1, sizeof *v);
    clock_t seen = 0;
    for (int t = 0; t < 12; t++) {
        advance(n, u, v, 0.25 * t);
        double *old = u;
        u = v;
        v = old;
        if (t == 2)
            printf("total %.10g\n", total(n, u));
        if (t == 4)
            printf("first %.10g\n", u[0]);
        if (t == 6)
            u[0] = 7;
        if (t == 8)
            seen = clock();
        if (t == 10)
            damp(n, u);
    }
    damp(n, u);
    for (int t = 0; t < 3; t++) {
        damp(n, v);
        printf("total %.10g\n", total(n, v));
    }
    printf("%.10g %d\n", total(n, u), seen >= 0);
    free(u);
    free(v);
    return 0;
}
