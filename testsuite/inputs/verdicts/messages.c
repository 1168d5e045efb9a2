/* Loops that could print, exit, draw or allocate, and yet need not run in order. At size 257 the messages are on. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int verbose, tracing;

static double kick(void)
{
    return drand48() - 0.5;
}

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

static void fail(const char *message)
{
    puts(message);
    exit(1);
}

static double scaled(double x, int factor)
{
    if (factor < 0 || factor > 500)
        fail("the factor is out of range");
    return x * factor;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70, i, j;
    double *x = numbers(n, 1), *y = numbers(n, 2), *log = numbers(n, 3);
    verbose = n == 257;

    /* The branch uses an array that the kernel does not, and which is on the device at the time. */
    for (i = 0; i < n; i++) /* expect: parallel */
        log[i] = i;
    for (i = 0; i < n; i++) { /* expect: guarded */
        y[i] += x[i];
        if (verbose && i % 50 == 0) {
            printf("%g\n", log[i]);
            log[i] = -1;
        }
    }
    for (i = 0; i < n; i++) /* expect: parallel */
        log[i] += y[i];
    show("log", log, n);

    for (i = 0; i < n; i++) /* expect: guarded */
        y[i] += scaled(x[i], n);
    for (i = 0; i < n; i++) { /* expect: parallel */
        assert(i >= 0 && i < n);
        if (tracing)
            printf("%d\n", i);
        y[i] += 1;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        if (n > 1000)
            fail("too large");
        if (i == 3)
            puts("three");
        y[i] += 1;
    }
    for (i = 0; i < n && i < 2; i++) { /* expect: serial */
        if (verbose)
            puts("on");
        else
            puts("off");
        y[i] += 1;
    }
    for (i = 0; i < n; i++) /* expect: serial */
        if (verbose)
            printf("%g\n", y[i]);

    double heat = verbose ? 1.5 : 0;
    for (i = 0; i < n; i++) /* expect: guarded */
        y[i] += x[i] + (heat > 0 ? heat * kick() : 0);
    for (i = 0; i < n; i++) /* expect: serial */
        y[i] += x[i] + (x[i] > 1 ? kick() : 0);

    for (i = 0; i < n; i++) { /* expect: parallel */
        double *bins = calloc(n, sizeof *bins);
        if (!bins)
            fail("no memory");
        for (j = 0; j <= i; j++)
            bins[j * j % n] += x[j];
        y[i] += bins[0] + bins[n / 9];
        free(bins);
    }
    double *kept = NULL;
    for (i = 0; i < n; i++) { /* expect: unsafe */
        double *next = malloc(sizeof *next);
        *next = kept ? *kept + 1 : 0;
        y[i] += *next;
        free(kept);
        kept = next;
    }
    show("y", y, n);
    free(kept), free(x), free(y), free(log);
    return 0;
}
