/* ../jacobi3d.c, written in other ways. Arguments: the form, and then those of that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct box {
    int nx, ny, nz;
    double *now, *next;
};
#define AT(b, i, j, k) (((size_t)(i) * (b)->ny + (j)) * (b)->nz + (k))

static void flattened(int n, const double *u, double *v)
{
    for (int i = 1; i < n - 1; i++) /* timed: flattened */
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++) {
                int at = i * n * n + j * n + k;
                v[at] = (1.0 / 6) * (u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            }
}

static void in_struct(struct box *b)
{
    for (int i = 1; i < b->nx - 1; i++) /* timed: struct */
        for (int j = 1; j < b->ny - 1; j++)
            for (int k = 1; k < b->nz - 1; k++)
                b->next[AT(b, i, j, k)] = (1.0 / 6) * (b->now[AT(b, i - 1, j, k)] + b->now[AT(b, i + 1, j, k)] +
                                                       b->now[AT(b, i, j - 1, k)] + b->now[AT(b, i, j + 1, k)] +
                                                       b->now[AT(b, i, j, k - 1)] + b->now[AT(b, i, j, k + 1)]);
}

static void as_in_fortran(int n, double u[n][n][n], double v[n][n][n])
{
    for (int k = 1; k < n - 1; k++) /* timed: reordered */
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i < n - 1; i++)
                v[i][j][k] = (1.0 / 6) * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                                          u[i][j][k - 1] + u[i][j][k + 1]);
}

int main(int argc, char **argv)
{
    int n = atoi(argv[2]), sweeps = atoi(argv[3]);
    double *u = malloc(sizeof *u * n * n * n), *v = malloc(sizeof *v * n * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                u[(i * n + j) * n + k] = v[(i * n + j) * n + k] = (i * 7 + j * 13 + k * 3) % 19;
    for (int s = 0; s < sweeps; s++) {
        if (strcmp(argv[1], "flattened") == 0)
            flattened(n, u, v);
        else if (strcmp(argv[1], "struct") == 0)
            in_struct(&(struct box){n, n, n, u, v});
        else
            as_in_fortran(n, (double(*)[n][n])u, (double(*)[n][n])v);
        double *old = u;
        u = v;
        v = old;
    }
    double energy = 0;
    for (int i = 0; i < n * n * n; i++)
        energy += u[i] * u[i];
    printf("%.8e\n", energy);
    return 0;
}
