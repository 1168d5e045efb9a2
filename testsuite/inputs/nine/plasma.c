/* Particles in cells on a ring: they deposit their charge, and are pushed down its gradient.
   Arguments: the particles, and the steps. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CELLS 16384

static double charge[CELLS], field[CELLS];

static void deposit(int n, const double *x)
{
    for (int c = 0; c < CELLS; c++)
        charge[c] = 0;
    for (int p = 0; p < n; p++) {
        int c = (int)x[p];
        double part = x[p] - c;
        charge[c % CELLS] += 1 - part;
        charge[(c + 1) % CELLS] += part;
    }
}

static void push(int n, double *x, double *v, double scale)
{
    for (int c = 0; c < CELLS; c++)
        field[c] = scale * (charge[(c + CELLS - 1) % CELLS] - charge[(c + 1) % CELLS]);
    for (int p = 0; p < n; p++) {
        int c = (int)x[p];
        double part = x[p] - c;
        v[p] += (1 - part) * field[c % CELLS] + part * field[(c + 1) % CELLS];
        double moved = x[p] + v[p];
        x[p] = moved < 0 ? moved + CELLS : moved >= CELLS ? moved - CELLS : moved;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 50000, steps = argc > 2 ? atoi(argv[2]) : 3;
    double *x = malloc(sizeof(double) * n);
    double *v = malloc(sizeof(double) * n);
    for (int p = 0; p < n; p++) {
        x[p] = p * 40503L % 1000003 * (CELLS / 1000003.0);
        v[p] = (p % 201 - 100) / 400.0;
    }
    for (int t = 0; t < steps; t++) {
        deposit(n, x);
        push(n, x, v, 0.001 * CELLS / n);
    }
    double energy = 0;
    for (int p = 0; p < n; p++)
        energy += v[p] * v[p] / 2;
    printf("kinetic energy %.9e\n", energy);
    free(x);
    free(v);
    return 0;
}
