/* Jacobi's method on a square. Arguments: its side, and the number of sweeps. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, sweeps = argc > 2 ? atoi(argv[2]) : 10;
    double(*u)[n] = malloc(n * sizeof *u), (*v)[n] = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i][j] = v[i][j] = (i * 7 + j * 13) % 19;
    for (int s = 0; s < sweeps; s++) {
        for (int i = 1; i < n - 1; i++) /* timed */
            for (int j = 1; j < n - 1; j++)
                v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        double(*old)[n] = u;
        u = v;
        v = old;
    }
    double energy = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            energy += u[i][j] * u[i][j];
    printf("%.8e\n", energy);
    return 0;
}
