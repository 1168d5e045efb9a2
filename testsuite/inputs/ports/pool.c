/* A scatter from one half of a block into the other. An index may stray into the wrong half. */
#include <stdio.h>
#include <stdlib.h>

static void apply(int n, const int *ends, const double *u, double *r)
{
    /* Each edge pulls on its two ends. */
    for (int e = 0; e < n; e++) {
        int a = ends[2 * e], b = ends[2 * e + 1];
        r[a] += u[a] - u[b];
        r[b] += u[b] - u[a];
    }
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), reach = atoi(argv[2]), *ends = malloc(2 * n * sizeof *ends);
    double *pool = malloc((2 * n + 1) * sizeof *pool);
    for (int k = 0; k <= 2 * n; k++)
        pool[k] = rand() % 100;
    for (int k = 0; k < 2 * n; k++)
        ends[k] = k < 2 ? k * (reach - 1) : rand() % n;
    apply(n, ends, pool, pool + n);
    apply(n, ends, pool + n, pool);
    for (int k = 0; k <= 2 * n; k++)
        printf("%g\n", pool[k]);
    return 0;
}
