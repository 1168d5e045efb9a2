/* Arrays behind structs, tables and globals, and loops that a called function or a split reaches. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mesh { int n; double step, weights[3], *u, *work; };
struct model { struct mesh *mesh; double **rows; float (*pairs)[2]; struct { double best; int at; } peak; };
struct cell { int count; double *values; };

static struct model model;
static double energy, scratch[4];
static int bins[3];

static double stencil(int i)
{
    for (int k = 0; k < 3; k++)
        scratch[k] = model.mesh->weights[k] * model.mesh->u[i + k];
    return scratch[0] + scratch[1] + scratch[2];
}

static void account(double v, int i)
{
    energy += v;
    bins[i % 3]++;
}

static double twice(double v) { return 2 * v; }

static void apply(double (*f)(double), double *x, const double *end)
{
    for (double *p = x; p < end; p++) /* kernel */
        *p = f(*p);
}

static void show(const char *name, const double *x, int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s = 0.999 * s + x[i];
    printf("%s %.12g\n", name, s);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 60;
    struct mesh *m = model.mesh = malloc(sizeof *m);
    *m = (struct mesh){n, 0.5, {1, -2, 1.5}, calloc(n + 2, sizeof(double)), calloc(8, sizeof(double))};
    double *y = calloc(n + 1, sizeof *y), (*box)[3][4] = calloc(n + 1, sizeof *box), top;
    struct cell *cells = calloc(n + 1, sizeof *cells);
    model.rows = malloc((n + 1) * sizeof *model.rows);
    model.pairs = calloc(n + 1, sizeof *model.pairs);
    for (int i = 0; i < n; i++) {
        model.rows[i] = calloc(5, sizeof(double));
        cells[i] = (struct cell){i % 4, calloc(4, sizeof(double))};
    }

    for (int i = 0; i < m->n + 2; i++) /* kernel */
        m->u[i] = sin(m->step * i) * m->weights[i % 3];
    for (int i = 0; i < model.mesh->n; i++) { /* kernel */
        y[i] = stencil(i);
        account(y[i] * y[i], i);
    }
    printf("energy %.12g bins %d\n", energy, bins[1]);

    for (int i = 0; i < n; i++) { /* kernel */
        for (int j = 0; j < 5; j++)
            model.rows[i][j] = y[i] + j;
        model.pairs[i][1] = y[i];
    }
    for (int i = 0; i < n; i++) /* kernel */
        for (int j = 0; j < cells[i].count; j++)
            cells[i].values[j] = model.rows[i][j] + model.pairs[i][1];
    show("cells", n > 3 ? cells[3].values : y, n > 3 ? 3 : 0);

    for (int i = 0; i < n; i++) { /* kernel */
        for (int k = 0; k < 8; k++)
            m->work[k] = y[i] * k;
        y[i] = m->work[2] + m->work[7];
    }
    apply(twice, y, y + n);
    show("applied", y, n);

    int i;
    for (top = y[0], i = 1; i < n; i++) /* kernel */
        top = y[i] > top ? y[i] : top;
    for (i = 0; i < n; i++) /* kernel */
        if (y[i] > model.peak.best) {
            model.peak.best = y[i];
            model.peak.at = i;
        }
    printf("top %.12g %.12g at %d\n", top, model.peak.best, model.peak.at);

    for (i = 0; i < n; i++) /* kernel */
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 4; k++)
                scratch[k] = y[i] + j * k;
            for (int k = 0; k < 4; k++)
                box[i][j][k] = scratch[3 - k];
        }
    show("scratch", scratch, 4);
    show("box", &box[0][0][0], 12 * n);

    if (n > 2) for (int t = 0; t < 2; t++, y[0] += y[1])
        for (i = 1; i < n; i++) y[i] += t; /* kernel */
    show("steps", y, n);
    return 0;
}
