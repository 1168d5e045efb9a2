/* Kernels that may have to leave their loop to the original. At size 257 the last check fails. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += isnan(x[i]) ? 0 : (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static void fail(const double *x, int n)
{
    show("at the failure", x, n);
    exit(0);
}

static int wrapped(int k, int n)
{
    if (k < -n) {
        fprintf(stderr, "%d is too far back\n", k);
        exit(1);
    }
    return (k + n) % n;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70;
    double *x = malloc((n + 1) * sizeof *x), *y = malloc((n + 1) * sizeof *y), most = 0, sum = 0;
    int *at = malloc((n + 1) * sizeof *at);
    for (int i = 0; i < n; i++) { /* expect: parallel */
        x[i] = i == n / 2 ? NAN : n - i;
        y[i] = i % 5;
        at[i] = i * 7 % n;
    }
    /* Only the device has x, but for the part that the host has just read. */
    printf("%g\n", n ? x[n / 3] : 0);
    for (int i = 0; i < n; i++) { /* expect: reduction */
        x[i] *= 2;
        most = MAX(most, x[i]);
    }
    printf("most %g\n", most);
    for (int i = 0; i < n; i++) { /* expect: guarded */
        assert(at[i] >= 0 && at[i] < n);
        x[i] = y[at[i]] + y[wrapped(at[i] - 1, n)];
    }
    show("x", x, n);
    for (int i = 0; i < n; i++) /* expect: serial */
        assert(x[i] >= 0);
    for (int i = 0; i < n; i++) { /* expect: serial */
        if (x[i] > 7)
            printf("large at %d\n", i);
        y[i] += 1;
    }
    for (int i = 0; i < n; i++) /* expect: parallel */
        y[i] += i;
    for (int i = 0; i < n; i++) { /* expect: guarded */
        y[i] += x[i];
        if (y[i] > 200) {
            printf("%d is out of range, after a sum of %g\n", i, sum);
            fail(y, n);
        }
        sum += y[i];
    }
    show("y", y, n);
    printf("sum %g\n", sum);
    free(x), free(y), free(at);
    return 0;
}
