/* Loops that run very often on a few elements, and now and then on many. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int rows, columns;
    double *cells;
} grid;

static void bend(int n, double *x)
{
    for (int i = 0; i < n; i++) /* passes */
        x[i] = sin(x[i] + i);
}

static void warm(grid *g)
{
    for (int i = 0; i < g->rows; i++) /* passes */
        for (int j = 0; j < g->columns; j++)
            g->cells[i * g->columns + j] += cos(i - j);
}

/* With no rows, the parts may be none. */
static void share(const grid *g, int parts)
{
    for (int i = g->rows - 1; i >= 0; i--) /* passes */
        for (int j = 0; j < g->columns / parts; j++)
            g->cells[i * g->columns + j] *= cos(i + j);
}

/* With no rows, the shape may be null. */
static void cool(int rows, const grid *shape, double *cells)
{
    for (int i = 0; i < rows; i++) /* weighed */
        for (int j = 0; j < shape->columns; j++)
            cells[i * shape->columns + j] -= sin(i + j);
}

int main(int argc, char **argv)
{
    int few = atoi(argv[1]), many = atoi(argv[2]), steps = atoi(argv[3]);
    double *x = calloc(many, sizeof *x);
    grid g = {few, few, calloc(few * few, sizeof(double))}, none = {0};
    for (int t = 0; t < steps; t++) {
        bend(t == steps / 2 ? many : few, x);
        warm(&g);
        share(&g, 1);
        share(&none, 0);
        cool(t % 100 == 99 ? 0 : few, t % 100 == 99 ? NULL : &g, g.cells);
    }
    printf("%.9g %.9g %.9g\n", x[0], x[many - 1], g.cells[1]);
    return 0;
}
