/* Sweeps over one colour of a chessboard, whose rows are slices of one block. */
#include <stdio.h>
#include <stdlib.h>

static void by_remainder(double **u, int n)
{
    for (int colour = 0; colour < 2; colour++)
        for (int j = 1; j < n - 1; j++)
            for (int i = 1 + (j + colour) % 2; i < n - 1; i += 2)
                u[j][i] = (u[j + 1][i] + u[j - 1][i] + u[j][i + 1] + u[j][i - 1]) / 4;
}

static void downwards(double **u, int n)
{
    /* The same, from the other end of each row. */
    for (int colour = 0; colour < 2; colour++)
        for (int j = 1; j < n - 1; j++)
            for (int i = n - 2 - (j + colour) % 2; i > 0; i -= 2)
                u[j][i] = (u[j + 1][i] + u[j - 1][i] + u[j][i + 1] + u[j][i - 1]) / 4;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double *cells = malloc(n * n * sizeof *cells), **u = malloc(n * sizeof *u);
    for (int j = 0; j < n; j++)
        u[j] = cells + j * n;
    for (int k = 0; k < n * n; k++)
        cells[k] = rand() % 100;
    by_remainder(u, n);
    downwards(u, n);
    for (int k = 0; k < n * n; k++)
        printf("%g\n", cells[k]);
    return 0;
}
