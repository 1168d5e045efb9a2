/* Pointers that stand in another block than their own: one is dangling, and one was moved back at run time. */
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

static void dangling(int n, int keeps_history, double *x)
{
    double *history = malloc((n + 1) * sizeof *history);
    if (!keeps_history)
        free(history);
    double *tally = malloc((n + 1) * sizeof *tally);
    memset(tally, 0, (n + 1) * sizeof *tally);
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++) { /* expect: parallel */
            if (keeps_history)
                history[i] = x[i];
            x[i] += 1;
        }
        tally[n / 2] += 5;
        printf("tally %g\n", tally[n / 2]);
    }
    if (keeps_history) {
        printf("history %g\n", history[0]);
        free(history);
    }
    free(tally);
}

static void shifted(int n, int first, const double *x)
{
    double *before = numbers(n, 2), *block = numbers(n, 3), *a = block + first;
    for (int i = 0; i < n; i++) /* expect: guarded|parallel */
        before[i] += x[i];
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            a[i - first] += i;
    show("before", before, n);
    show("block", block, n);
    free(before), free(block);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 300;
    double *x = numbers(n, 1);
    dangling(n, argc > 2, x);
    shifted(n, atoi("-1") * (n + 2), x);
    show("x", x, n);
    free(x);
    return 0;
}
