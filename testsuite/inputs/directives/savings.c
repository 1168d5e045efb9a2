/* Clearing loops that may be merged into a later loop, and lists of which only the start is needed; and near misses. */
#include <stdio.h>
#include <stdlib.h>

static void clearings(int n)
{
    double *merged = malloc((n + 1) * sizeof *merged), *kept = malloc((n + 1) * sizeof *kept);
    double *shifted = calloc(n + 1, sizeof *shifted), *longer = calloc(n + 1, sizeof *longer);
    double *x = calloc(n + 1, sizeof *x), sum = kept[0] = 0;
    for (int t = 1; t < 5; t++) {
        for (int i = 0; i < n; i++)
            merged[i] = 0;
        for (int i = 0; i < n; i++)
            kept[i] = 0;
        for (int i = 0; i < n; i++)
            shifted[i] = 0;
        for (int i = 0; i <= n; i++)
            longer[i] = 0;
        for (int i = 0; i < n; i++) { /* ported */
            merged[i / 2] += t;
            kept[i / 3] += t;
            shifted[i / 4] += t;
            longer[(i + 1) % (n + 1)] += t;
        }
        for (int i = 0; i < n; i++) /* ported */
            x[i] += merged[i] + kept[i] + shifted[n - 1 - i] + longer[i];
        sum += longer[n];
        putchar('.');
    }
    printf("%.10g\n", sum + x[n / 3] + kept[0]);
}

static void lists(int n)
{
    int *start = malloc((n + 1) * sizeof *start);
    double *part = calloc(8 * n + 8, sizeof *part), *all = calloc(8 * n + 8, sizeof *all), *y = calloc(n + 1, sizeof *y);
    start[0] = 0;
    for (int i = 0; i < n; i++)
        start[i + 1] = i == n - 1 ? 0 : start[i] + rand() % 3; /* the last is not the largest */
    for (int k = 0; k < 8 * n + 8; k++)
        part[k] = all[k] = rand() % 9;
    for (int t = 0; t < 2 && putchar('.'); t++)
        for (int i = 0; i < n; i++) /* ported */
            for (int k = start[i]; k < start[i + 1]; k++)
                y[i] = 0.5 * y[i] + part[k] * all[k + 1];
    printf("%.10g\n", y[n > 2 ? n - 2 : 0] + y[n / 2] + part[8 * n]);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100;
    clearings(n);
    lists(n);
    return 0;
}
