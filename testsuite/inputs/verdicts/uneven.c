/* Subscripts that are not linear, exits that are really tests, and scalars that an inner loop sets. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static double *numbers(int n, int seed)
{
    double *x = malloc((n + 1) * sizeof *x);
    for (int i = 0; i <= n; i++)
        x[i] = (i * 37 + seed * 11) % 101 / 16.0 - 2;
    return x;
}

static void subscripts(int n, const double *x, double *y, double *packed)
{
    int i, j, k;
    for (i = 0, k = 0; i < n; i++) /* expect: parallel */
        for (j = 0; j <= i; j++)
            packed[k++] = x[i] * x[j];
    for (i = 0; i < n; i++) /* expect: parallel */
        for (j = 0; j <= i; j++)
            packed[i * (i + 1) / 2 + j] *= packed[i * (i + 1) / 2 + j];
    for (i = 0; i < n; i++) /* expect: unsafe */
        for (j = 0; j <= i; j++)
            packed[i * (i - 1) / 2 + j] = packed[i * (i - 1) / 2 + j] / 2 + i;
    for (i = 0, k = 0; i < n; i++) /* expect: parallel */
        for (j = i + 1; j < n; j++, k++)
            packed[k] = packed[k] / 2 + x[i] - x[j];
    for (i = 0; i < n; i++) /* expect: parallel */
        y[(i + k) % n] = y[(i + k) % n] / 2 + i;
    for (i = 0; i <= n && n > 0; i++) /* expect: unsafe */
        y[(i + k) % n] = y[(i + k) % n] / 2 + i;
    for (i = 0; i < 4; i++) /* expect: parallel */
        for (j = i * n / 4; j < (i + 1) * n / 4; j++)
            y[j] = y[j] / 2 + i;
    for (i = 0; i < 4; i++) /* expect: unsafe */
        for (j = i * n / 4; j <= (i + 1) * n / 4; j++)
            y[j] = y[j] / 2 + i;
    for (i = 0; i < n; i++) /* expect: parallel */
        y[i ^ 1] = y[i ^ 1] / 2 + i;
    for (i = 0; i < n; i++) /* expect: serial */
        y[i | 1] = y[i | 1] / 2 + i;
    for (i = 0; i < n / 2; i++) /* expect: parallel */
        y[i << 1 | 1] += y[i << 1];
}

static void control(int n, const double *x, double *y)
{
    int i, j, best;
    double least, before;
    uint64_t bits;
    for (i = 0;; i++) { /* expect: parallel */
        if (i >= n)
            break;
        y[i] += 1;
    }
    printf("stopped at %d\n", i);
    for (i = 0; i <= sqrt(n + 14); i++) /* expect: parallel */
        y[i] += 2;
    printf("root %d\n", i);
    for (i = 0; n / 2.0 > i; i++) /* expect: parallel */
        y[i] += 3;
    printf("half %d\n", i);
    for (i = 0; i < 2.5; i++) /* expect: parallel */
        y[i] += 4;
    for (size_t down = (size_t)n - 1; down != (size_t)-1; down--) /* expect: parallel */
        y[down] = y[down] / 2 + 1;
    for (i = 0; i < n; i++) { /* expect: parallel */
        least = 0;
        for (j = 0; j < 4; j++)
            if (j == 0 || x[i + j] < least) {
                least = x[i + j];
                best = j;
            }
        y[i] += best;
    }
    for (i = 0; i < n; i++) /* expect: parallel */
        for (j = 0; j < 4; j++) {
            if (j > 0)
                y[i] += before;
            before = x[i + j];
        }
    before = 0;
    for (i = 0; i < n; i++) /* expect: serial */
        for (j = 0; j < 4; j++) {
            y[i] += before;
            before = x[i + j];
        }
    for (i = 0; i < n; i++) { /* expect: parallel */
        memcpy(&bits, &x[i], sizeof bits);
        y[i] += bits >> 60;
    }
    for (i = 0; i < n; i++) /* expect: serial */
        y[0] = x[i];
}

static void retries(int n, double *y)
{
    for (int i = 0; i < n; i++) { /* expect: unknown */
    again:
        y[i] /= 2;
        if (y[i] > 3)
            goto again;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 50;
    double *x = numbers(n + 4, 1), *y = numbers(n + 4, 2), *packed = numbers(n * n, 3);
    subscripts(n, x, y, packed);
    show("packed", packed, n * n);
    control(n, x, y);
    show("y", y, n);
    retries(n, y);
    show("halved", y, n);
    free(x), free(y), free(packed);
    return 0;
}
