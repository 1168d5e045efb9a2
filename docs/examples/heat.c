/* Heat spreading through a square plate whose edges are held cold, by explicit finite differences.
 *
 *     heat [POINTS_PER_SIDE [STEPS]]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void heat_the_middle(int n, double *u)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double x = (double)i / n - 0.5, y = (double)j / n - 0.4;
            u[i * n + j] = 100.0 * exp(-400.0 * (x * x + y * y));
        }
}

static void step(int n, double rate, const double *u, double *next)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double around = u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1];
            next[i * n + j] = u[i * n + j] + rate * (around - 4.0 * u[i * n + j]);
        }
}

static void report(int n, int t, const double *u)
{
    double total = 0.0, hottest = 0.0;
    for (int i = 0; i < n * n; i++) {
        total += u[i];
        if (u[i] > hottest)
            hottest = u[i];
    }
    printf("step %5d: mean %.6f, hottest %.6f\n", t, total / (n * n), hottest);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 2048;
    int steps = argc > 2 ? atoi(argv[2]) : 1000;
    if (n < 3 || n > 40000 || steps < 0) {
        fprintf(stderr, "usage: heat [POINTS_PER_SIDE (3 to 40000) [STEPS]]\n");
        return 2;
    }
    double *u = calloc((size_t)n * n, sizeof *u);
    double *next = calloc((size_t)n * n, sizeof *next);
    if (!u || !next) {
        fprintf(stderr, "heat: out of memory\n");
        return 1;
    }

    heat_the_middle(n, u);
    for (int t = 0; t < steps; t++) {
        if (t % 250 == 0)
            report(n, t, u);
        step(n, 0.2, u, next);
        double *swap = u;
        u = next;
        next = swap;
    }
    report(n, steps, u);

    free(u);
    free(next);
    return 0;
}
