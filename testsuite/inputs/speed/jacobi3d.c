/* Jacobi's method on a cube. Arguments: its side, and the number of sweeps. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, sweeps = argc > 2 ? atoi(argv[2]) : 10;
    double(*u)[n][n] = malloc(n * sizeof *u), (*v)[n][n] = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                u[i][j][k] = v[i][j][k] = (i * 7 + j * 13 + k * 3) % 19;
    for (int s = 0; s < sweeps; s++) {
        for (int i = 1; i < n - 1; i++) /* timed */
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    v[i][j][k] = (1.0 / 6) * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                              u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
        double(*old)[n][n] = u;
        u = v;
        v = old;
    }
    double energy = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                energy += u[i][j][k] * u[i][j][k];
    printf("%.8e\n", energy);
    return 0;
}
