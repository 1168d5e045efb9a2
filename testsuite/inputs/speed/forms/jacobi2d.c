/* ../jacobi2d.c, written in other ways. Arguments: the form, and then those of that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct grid {
    int rows, columns;
    double *cells;
};
#define CELL(g, i, j) (g)->cells[(size_t)(i) * (g)->columns + (j)]

static void flattened(int n, const double *u, double *v)
{
    for (int i = 1; i < n - 1; i++) /* timed: flattened */
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
}

static void in_structs(const struct grid *u, struct grid *v)
{
    for (int i = 1; i < u->rows - 1; i++) /* timed: struct */
        for (int j = 1; j < u->columns - 1; j++)
            CELL(v, i, j) = 0.25 * (CELL(u, i - 1, j) + CELL(u, i + 1, j) + CELL(u, i, j - 1) + CELL(u, i, j + 1));
}

static void by_columns(int n, double u[n][n], double v[n][n])
{
    for (int j = 1; j < n - 1; j++) /* timed: reordered */
        for (int i = 1; i < n - 1; i++)
            v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}

int main(int argc, char **argv)
{
    int n = atoi(argv[2]), sweeps = atoi(argv[3]);
    double *u = malloc(sizeof *u * n * n), *v = malloc(sizeof *v * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i * n + j] = v[i * n + j] = (i * 7 + j * 13) % 19;
    for (int s = 0; s < sweeps; s++) {
        if (strcmp(argv[1], "flattened") == 0)
            flattened(n, u, v);
        else if (strcmp(argv[1], "struct") == 0)
            in_structs(&(struct grid){n, n, u}, &(struct grid){n, n, v});
        else
            by_columns(n, (double(*)[n])u, (double(*)[n])v);
        double *old = u;
        u = v;
        v = old;
    }
    double energy = 0;
    for (int i = 0; i < n * n; i++)
        energy += u[i] * u[i];
    printf("%.8e\n", energy);
    return 0;
}
