#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        exit(1);
    return memory;
}

struct grid *grid_new(int nx, int ny)
{
    struct grid *g = zeros(1, sizeof *g);
    g->nx = nx;
    g->ny = ny;
    g->u = zeros(nx * ny, sizeof(double));
    g->old = zeros(nx * ny, sizeof(double));
    g->source = zeros(nx * ny, sizeof(double));
    g->rows = zeros(nx, sizeof(double *));
    for (int i = 0; i < nx; i++)
        g->rows[i] = zeros(ny, sizeof(double));
    for (int i = 0; i < nx * ny; i++)
        g->source[i] = rand() % 7;
    return g;
}

void output(const struct grid *g, int step)
{
    if (step % 10 != 0)
        return;
    for (int j = 0; j < g->ny; j++)
        printf("%.10g\n", g->u[g->nx / 2 * g->ny + j]);
}
