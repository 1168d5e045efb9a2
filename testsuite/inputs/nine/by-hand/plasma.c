/* plasma.c in OpenACC, by hand. The deposit's WAY is 1 for the compiler's own shape of launch, 2 for a thread
   a particle in gangs of 256, and 3 for fewer threads, whose atomics meet less often. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CELLS 16384

#if WAY == 1
#define SHAPE
#elif WAY == 2
#define SHAPE num_workers(8) num_gangs(n / 256 + 1)
#elif WAY == 3
#define SHAPE num_workers(8) num_gangs(264)
#endif

static double charge[CELLS], field[CELLS];

static void deposit(int n, const double *x)
{
#pragma acc parallel loop gang vector num_gangs(CELLS / 32) present(charge)
    for (int c = 0; c < CELLS; c++)
        charge[c] = 0;
#pragma acc parallel loop gang worker vector SHAPE present(x[0:n], charge)
    for (int p = 0; p < n; p++) {
        int c = (int)x[p];
        double part = x[p] - c;
#pragma acc atomic update
        charge[c % CELLS] += 1 - part;
#pragma acc atomic update
        charge[(c + 1) % CELLS] += part;
    }
}

static void push(int n, double *x, double *v, double scale)
{
#pragma acc parallel loop gang vector num_gangs(CELLS / 32) present(charge, field)
    for (int c = 0; c < CELLS; c++)
        field[c] = scale * (charge[(c + CELLS - 1) % CELLS] - charge[(c + 1) % CELLS]);
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 1024 + 1) \
    present(x[0:n], v[0:n], field)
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
#pragma acc enter data create(x[0:n], v[0:n], charge, field)
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 1024 + 1) \
    present(x[0:n], v[0:n])
    for (int p = 0; p < n; p++) {
        x[p] = p * 40503L % 1000003 * (CELLS / 1000003.0);
        v[p] = (p % 201 - 100) / 400.0;
    }
    for (int t = 0; t < steps; t++) {
        deposit(n, x);
        push(n, x, v, 0.001 * CELLS / n);
    }
    double energy = 0;
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:energy) present(v[0:n])
    for (int p = 0; p < n; p++)
        energy += v[p] * v[p] / 2;
    printf("kinetic energy %.9e\n", energy);
#pragma acc exit data delete(x[0:n], v[0:n], charge, field)
    free(x);
    free(v);
    return 0;
}
