/* Kernels of several kinds to hold: plate [SIDE [STEPS]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct probe {
    double *history;
    float reading;
    int hits;
};

static void relax(int n, const double *u, double *next)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            next[i * n + j] = 0.5 * u[i * n + j] + 0.25 * (u[(i - 1) * n + j] + u[i * n + j + 1]);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 24, steps = argc > 2 ? atoi(argv[2]) : 6;
    double *u = calloc(n * n, sizeof *u), *next = calloc(n * n, sizeof *next), *sums = malloc(n * sizeof *sums);
    double **rows = malloc(n * sizeof *rows), total = 0;
    struct probe *probes = malloc(n * sizeof *probes);
    for (int i = 0; i < n; i++) {
        rows[i] = calloc(n, sizeof **rows);
        probes[i] = (struct probe){calloc(2, sizeof(double)), 0, i};
        if (!rows[i] || !probes[i].history)
            return 1;
    }
    for (int k = 0; k < n * n; k++) /* fill */
        u[k] = k / n + 0.001 * (k % n);
    for (int t = 0; t < steps; t++) {
        relax(n, u, next);
        double *swap = u;
        u = next;
        next = swap;
    }
    for (int i = 0; i < n; i++) /* rows */
        for (int j = 0; j < n; j++)
            rows[i][j] += i > 2 * n ? INFINITY : sqrt(u[i * n + j]);
    for (int i = 0; i < n; i++) { /* structs */
        probes[i].history[1] = rows[i][1];
        probes[i].reading = (float)rows[i][2];
        probes[i].hits += 2;
    }
    for (int i = 1; i < n; i++) /* stages */
        for (int j = 1; j < n; j++)
            u[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[i * n + j - 1]);
    for (int i = 0; i < n; i++) /* overwrites */
        sums[i] = probes[i].history[1] + probes[i].reading + probes[i].hits;
    for (int k = 0; k < n * n; k++) /* sum */
        total += u[k] * sums[k % n];
    printf("total %.8g\n", total);
    return 0;
}
