/* A time loop around a stencil, a product, a sum and a short recurrence. Its size is its first argument. */
#include <stdio.h>
#include <stdlib.h>

static void smooth(int n, double *to, const double *from)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = (from[(i - 1) * n + j] + from[(i + 1) * n + j] + from[i * n + j]) / 3;
}

static void shift(int n, double *to, const double *from)
{
    for (int i = 0; i < n; i++)
        to[i] = 0.5 * from[i] + 1;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40;
    double *u = calloc(n * n + 1, sizeof *u), *v = calloc(n * n + 1, sizeof *v);
    double *y = calloc(n + 2, sizeof *y), *z = calloc(n + 2, sizeof *z);
    for (int k = 0; k < n * n; k++)
        u[k] = k % 7;
    for (int t = 0; t < 5; t++) {
        smooth(n, v, u);
        smooth(n, u, v);
        for (int i = 1; i < n; i++)
            u[i] = 0.5 * u[i - 1] + u[n + i];
    }
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                y[i] += u[i * n + j] * (j + round);
        printf("%g\n", y[n / 2]);
    }
    for (int s = 0; s < 3; s++) {
        for (int i = 1; i < n; i++)
            z[i] = y[i - 1] + y[i + 1];
        for (int i = 1; i < n; i++)
            y[i] = z[i] / 2;
    }
    shift(n, z, y);
    shift(n, y + 1, y);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += y[i] + z[i];
    printf("%g\n", sum);
    return 0;
}
