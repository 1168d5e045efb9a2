/* heat.c in OpenACC, by hand. WAY is 1 for the compiler's own shape of launch, 2 for gangs of 256 threads,
   3 for a wide vector along each row, and 4 for a worker a row with launches that do not wait. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void diffuse(int n, const double *u, double *v)
{
#if WAY == 1
#pragma acc parallel loop gang worker vector collapse(2) present(u[0:n * n], v[0:n * n])
#elif WAY == 2
#pragma acc parallel loop gang worker vector collapse(2) num_workers(8) num_gangs(n * n / 1024 + 1) \
    present(u[0:n * n], v[0:n * n])
#elif WAY == 3
#pragma acc parallel loop gang num_gangs(n) vector_length(256) present(u[0:n * n], v[0:n * n])
#elif WAY == 4
#pragma acc parallel loop gang num_gangs(n) num_workers(4) async present(u[0:n * n], v[0:n * n])
#endif
    for (int i = 1; i < n - 1; i++)
#if WAY == 3
#pragma acc loop vector
#elif WAY == 4
#pragma acc loop worker vector
#endif
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = u[i * n + j] + 0.2 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] +
                                                 u[i * n + j + 1] - 4 * u[i * n + j]);
}

static double largest_change(int n, const double *u, const double *v)
{
    double most = 0;
#pragma acc wait
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(max:most) \
    present(u[0:n * n], v[0:n * n])
    for (int i = 0; i < n * n; i++)
        most = fabs(u[i] - v[i]) > most ? fabs(u[i] - v[i]) : most;
    return most;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, steps = argc > 2 ? atoi(argv[2]) : 20;
    double *u = malloc(sizeof(double) * n * n);
    double *v = malloc(sizeof(double) * n * n);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data create(u[0:n * n], v[0:n * n])
#pragma acc parallel loop gang vector collapse(2) present(u[0:n * n], v[0:n * n])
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
#pragma acc wait
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:energy) present(u[0:n * n])
    for (int i = 0; i < n * n; i++)
        energy += u[i] * u[i];
    printf("energy %.9e\n", energy);
#pragma acc exit data delete(u[0:n * n], v[0:n * n])
    free(u);
    free(v);
    return 0;
}
