/* wave.c in OpenACC, by hand. WAY is 1 for the compiler's own shape of launch, 2 for four points a thread in gangs of
   256, and 3 for a worker a line. */
#include <stdio.h>
#include <stdlib.h>

#define AT(i, j, k) (((i) * n + (j)) * n + (k))

static void advance(int n, const double *speed, const double *now, double *other)
{
#if WAY == 1
#pragma acc parallel loop gang worker vector collapse(3) \
    present(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
#elif WAY == 2
#pragma acc parallel loop gang worker vector collapse(3) num_workers(8) num_gangs(n * n * n / 1024 + 1) \
    present(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
#elif WAY == 3
#pragma acc parallel loop gang worker collapse(2) num_workers(8) num_gangs(n * n / 8 + 1) \
    present(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
#endif
    for (int i = 2; i < n - 2; i++)
        for (int j = 2; j < n - 2; j++)
#if WAY == 3
#pragma acc loop vector
#endif
            for (int k = 2; k < n - 2; k++) {
                double near = now[AT(i - 1, j, k)] + now[AT(i + 1, j, k)] + now[AT(i, j - 1, k)] +
                              now[AT(i, j + 1, k)] + now[AT(i, j, k - 1)] + now[AT(i, j, k + 1)];
                double far = now[AT(i - 2, j, k)] + now[AT(i + 2, j, k)] + now[AT(i, j - 2, k)] +
                             now[AT(i, j + 2, k)] + now[AT(i, j, k - 2)] + now[AT(i, j, k + 2)];
                double curvature = 4.0 / 3 * near - 1.0 / 12 * far - 7.5 * now[AT(i, j, k)];
                other[AT(i, j, k)] = 2 * now[AT(i, j, k)] - other[AT(i, j, k)] + speed[AT(i, j, k)] * curvature;
            }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 20, steps = argc > 2 ? atoi(argv[2]) : 5;
    double *speed = malloc(sizeof(double) * n * n * n);
    double *now = malloc(sizeof(double) * n * n * n);
    double *other = malloc(sizeof(double) * n * n * n);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data create(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
#pragma acc parallel loop gang vector collapse(3) \
    present(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                double x = i - n / 2, y = j - n / 3, z = k - n / 2;
                speed[AT(i, j, k)] = 0.05 + 0.02 * (i * 4 / n);
                now[AT(i, j, k)] = other[AT(i, j, k)] = 1 / (1 + 0.1 * (x * x + y * y + z * z));
            }
    for (int t = 0; t < steps; t++) {
        advance(n, speed, now, other);
        double *old = now;
        now = other;
        other = old;
    }
    double energy = 0;
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:energy) \
    present(now[0:n * n * n])
    for (int i = 0; i < n * n * n; i++)
        energy += now[i] * now[i];
    printf("energy %.9e\n", energy);
#pragma acc exit data delete(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
    free(speed);
    free(now);
    free(other);
    return 0;
}
