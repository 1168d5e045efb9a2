/* A time loop across functions, on global buffers that trade places, with output on every hundredth step. */
#include <stdio.h>
#include <stdlib.h>

static int n;
static double *now, *next, *weight;

static void allocate(void)
{
    now = calloc(n + 2, sizeof *now);
    next = calloc(n + 2, sizeof *next);
    weight = malloc((n + 2) * sizeof *weight);
}

static void start(void)
{
    for (int i = 0; i < n + 2; i++) /* ported */
        weight[i] = 0.1 + 0.01 * (i % 7);
}

static void step(void)
{
    for (int i = 1; i <= n; i++) /* ported */
        next[i] = now[i] + weight[i] * (now[i - 1] - 2 * now[i] + now[i + 1] + 1);
    double *old = now;
    now = next;
    next = old;
}

static void show(void)
{
    for (int i = 0; i < n + 2; i += 50)
        printf("%.9g\n", now[i]);
}

int main(int argc, char **argv)
{
    n = argc > 1 ? atoi(argv[1]) : 998;
    allocate();
    start();
    for (int t = 1; t <= 300; t++) {
        step();
        if (t % 100 == 0)
            show();
    }
    return 0;
}
