#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct grid *g = grid_new(64, 64);
    int steps = atoi(argv[1]);
    for (int step = 1; step <= steps; step++) {
        diffuse(g);
        accumulate(g->nx, g->ny, g->rows, g->u);
        g->time += 0.1;
        output(g, step);
    }
    for (int i = 0; i < g->nx; i++)
        printf("%.10g\n", g->rows[i][i]);
    return 0;
}
