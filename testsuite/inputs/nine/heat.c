/* Heat on a plate, by a five-point stencil, with a report every 100 steps. Arguments: the side, and the steps. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void diffuse(int n, const double *u, double *v)
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = u[i * n + j] + 0.2 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                                 u[i * n + j + 1] - 4 * u[i * n + j]);
}

static double largest_change(int n, const double *u, const double *v)
{
    double most = 0;
    for (int i = 0; i < n * n; i++)
        most = fmax(most, fabs(u[i] - v[i]));
    return most;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, steps = argc > 2 ? atoi(argv[2]) : 20;
    double *u = malloc(sizeof(double) * n * n);
    double *v = malloc(sizeof(double) * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i * n + j] = v[i * n + j] = 1 + (i / 16 + j / 24) % 5;
    for (int t = 0; t < steps; t++) {
        diffuse(n, u, v);
        if (t % 100 == 0)
            printf("step %d changes by %.9e\n", t, largest_change(n, u, v));
        double *old = u;
        u = v;
        v = old;
    }
    double energy = 0;
    for (int i = 0; i < n * n; i++)
        energy += u[i] * u[i];
    printf("energy %.9e\n", energy);
    free(u);
    free(v);
    return 0;
}
