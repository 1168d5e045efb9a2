/* Nests whose best mapping needs their loops in another shape, beside near misses. */
#include <stdio.h>
#include <stdlib.h>

static double checksum(const double *x, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum = 0.999 * sum + x[i];
    return sum;
}

static void multiply(int n, int m, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) { /* ported */
        for (int j = 0; j < n; j++)
            c[i * n + j] *= 0.5; // the old value fades
        /* The products. */
        for (int k = 0; k < m; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

static void multiply_into_a_variable(int n, const double *a, const double *b, double *c)
{
    int i, j, k;
    for (i = 1; i < n - 1; i++) /* ported */
        for (j = 0; j < n; j++) {
            double sum = c[i * n + j];
            for (k = 0; k < n; k++)
                sum = sum + a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum / (i + 1);
        }
}

static void lower_product(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < i; k++) {
                double term = a[i * n + k] * b[k * n + j];
                if (term > 0.2)
                    c[i * n + j] -= term;
                c[i * n + j] += 0.01;
            }
}

static void sweep(int n, const double *a, double *c)
{
    for (int i = 0; i < n; i++) { /* ported */
        double weight = 1.0 / (i + 1);
        for (int j = 0; j < n; j++) {
            double t = a[i * n + j];
            c[i * n + j] += t * weight;
        }
        for (int j = 0; j < n; j++) {
            double t = c[i * n + j];
            c[i * n + j] = t * t / (1 + t * t);
        }
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 190 : 30;
    double *a = calloc(n * n + 1, sizeof *a), *b = calloc(n * n + 1, sizeof *b), *c = calloc(n * n + 1, sizeof *c);
    double *x = calloc(n + 1, sizeof *x);
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 7 / 7.0;
        b[i] = i % 11 / 11.0;
        c[i] = i % 3;
    }
    multiply(n, n, a, b, c);
    multiply(n, 0, a, b, c);
    printf("%.9g\n", checksum(c, n * n));
    multiply_into_a_variable(n, a, b, c);
    printf("%.9g\n", checksum(c, n * n));
    lower_product(n, a, b, c);
    printf("%.9g\n", checksum(c, n * n));
    sweep(n, a, c);
    printf("%.9g\n", checksum(c, n * n));
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < n; j++)
            x[j] += a[i * n + j] * b[i];
    printf("%.9g\n", checksum(x, n));
    multiply(n, n / 2, b, a, b);
    printf("%.9g\n", checksum(b, n));
    return 0;
}
