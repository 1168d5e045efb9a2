#include "grid.h"

#include <string.h>

void diffuse(struct grid *g)
{
    int ny = g->ny;
    memcpy(g->old, g->u, g->nx * ny * sizeof *g->u);
    for (int i = 1; i < g->nx - 1; i++)
        for (int j = 1; j < ny - 1; j++)
            g->u[i * ny + j] = g->source[i * ny + j] + 0.25 * (g->old[i * ny + j - 1] + g->old[i * ny + j + 1] +
                                                               g->old[(i - 1) * ny + j] + g->old[(i + 1) * ny + j]);
    g->u[0] = 0.5 * (g->u[1] + g->u[ny + 1]);
}

void accumulate(int nx, int ny, double **rows, const double *u)
{
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            rows[i][j] += u[i * ny + j];
}
