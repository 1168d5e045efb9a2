/* Nests that run in stages, each marked with the mapping that it must get, beside near misses that must not. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int n;
    double *cells;
} matrix;

static double *filled(int n)
{
    double *a = malloc(sizeof *a * (n * n + 1));
    unsigned state = 7;
    for (int k = 0; k < n * n; k++) {
        state = state * 1664525u + 1013904223u;
        a[k] = (state >> 20) / 4096.0 + (k / n == k % n ? n : 0);
    }
    return a;
}

static void report(const char *name, int n, double *a)
{
    double digest = 0;
    for (int k = 0; k < n * n; k++)
        digest = digest * 0.999 + a[k] * (k % 7 + 1);
    printf("%s %.17g\n", name, digest);
    free(a);
}

static void relax(int steps, int n, double *u)
{
    for (int t = 0; t < steps; t++) /* waves */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i * n + j] = (u[(i - 1) * n + j + 1] + u[i * n + j - 1] + u[i * n + j + 1] +
                                u[(i + 1) * n + j - 1]) / 4;
}

static double relax_columns(matrix *m)
{
    double change = 0.5;
    for (int j = m->n - 2; j > 0; j--) /* waves */
        for (int i = 1; i < m->n - 1; i++) {
            double *cell = m->cells + i * m->n + j, old = *cell;
            *cell = (cell[-1] + cell[1] + cell[-m->n] + cell[m->n]) / 4;
            change += fabs(*cell - old);
        }
    return change;
}

static void factor(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) { /* waves */
        for (int j = 0; j < i; j++) {
            double rest = a[i][j];
            for (int k = 0; k < j; k++)
                rest -= a[i][k] * a[k][j];
            a[i][j] = rest / a[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i][j] -= a[i][k] * a[k][j];
    }
}

static void root_of(matrix *m)
{
    int n = m->n;
    for (int i = 0; i < n; i++) { /* waves */
        double *row = m->cells + i * n;
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                row[j] -= row[k] * m->cells[j * n + k];
            row[j] /= m->cells[j * n + j];
        }
        double pivot = row[i];
        for (int k = 0; k < i; k++)
            pivot -= row[k] * row[k];
        row[i] = sqrt(pivot);
    }
}

static int align(int n, const double *first, const double *second, int **score)
{
    int best = 0;
    for (int i = 1; i < n; i++) { /* waves */
        double wanted = first[i];
        for (int j = 1; j < n; j++) {
            int here = score[i - 1][j - 1] + (fabs(wanted - second[j]) < 0.3 ? 3 : -2);
            if (score[i - 1][j] - 1 > here)
                here = score[i - 1][j] - 1;
            if (score[i][j - 1] - 1 > here)
                here = score[i][j - 1] - 1;
            score[i][j] = here > 0 ? here : 0;
            if (here > best)
                best = here;
        }
    }
    return best;
}

/* Some lengths are negative, so the pivot's row and column do change. */
static void shortest_paths(int n, double *d)
{
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++) /* pivots */
            for (int j = 0; j < n; j++)
                if (d[i * n + k] + d[k * n + j] - 0.3 < d[i * n + j])
                    d[i * n + j] = (d[i * n + k] + d[k * n + j]) / 2 - 0.3;
}

static void paths_by_rows(int n, double d[n][n])
{
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++) { /* pivots */
            double there = d[i][k];
            for (int j = 0; j < n; j++)
                d[i][j] = fmin(d[i][j], (there + d[k][j]) / 2.5);
        }
}

static void eliminate(int n, int width, int k, double *a)
{
    for (int i = 0; i < n; i++) /* pivots */
        for (int j = 0; j < n; j++)
            a[i * width + j] -= a[i * width + k] * a[k * width + j] / (n * n + 1);
}

static void factor_flat(int n, int width, double *a)
{
    for (int i = 0; i < n; i++) { /* waves */
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                a[i * width + j] -= a[i * width + k] * a[k * width + j];
            a[i * width + j] /= a[j * width + j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                a[i * width + j] -= a[i * width + k] * a[k * width + j];
    }
}

static void project(int n, double a[n][n], const double *q)
{
    for (int j = 0; j < n; j++) { /* abreast */
        double along = 0;
        for (int i = 0; i < n; i++)
            along += q[i] * a[i][j];
        if (j % 3)
            for (int i = j / 2; i < n; i++)
                a[i][j] -= along * q[i] / n;
    }
}

/* The product with a symmetric matrix, of which only the lower half is read. */
static void mirror(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) /* fission */
        for (int j = 0; j < n; j++) {
            double below = 0;
            for (int k = 0; k < i; k++) {
                c[k * n + j] += b[i * n + j] * a[i * n + k];
                below += b[k * n + j] * a[i * n + k];
            }
            c[i * n + j] = c[i * n + j] / 2 + b[i * n + j] * a[i * n + i] + below;
        }
}

/* Each team has its own work array, and the last row's stays. */
static void transform(int n, double a[n][n], double by[n][n], double *work)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            work[j] = 0;
            for (int k = 0; k < n; k++)
                work[j] += a[i][k] * by[k][j];
        }
        for (int j = 0; j < n; j++)
            a[i][j] = work[n - 1 - j];
    }
}

static void smooth(int n, double to[n][n], double from[n][n])
{
    for (int i = 1; i < n - 1; i++) /* strips */
        for (int j = 1; j < n - 1; j++) {
            if ((i + j) % 9 == 0)
                continue;
            to[i][j] = from[i - 1][j] + from[i][j - 1] - from[i + 1][j] + from[i][j + 1];
        }
}

static void filter(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) /* thin-warps */
        for (int j = 1; j < n; j++)
            a[i][j] += a[i][j - 1] / 2;
}

static void sum_columns(int rows, int columns, const double *a, double *sums)
{
    for (int j = 0; j < columns; j++) /* abreast */
        for (int i = 0; i < rows; i++)
            sums[j] += a[i * columns + j] * a[i * columns + j];
}

static void near_misses(int n, double a[n][n])
{
    for (int i = 1; i < n; i++) /* host: each row starts from the end of the one before */
        for (int j = 1; j < n; j++)
            a[i][j] = (a[i][j - 1] + a[i - 1][n - 1]) / 2;
    for (int i = 1; i < n; i++) { /* host: a scalar passes along the row */
        double left = 0;
        for (int j = 0; j < n; j++)
            a[i][j] = left = (left + a[i - 1][j]) / 2;
    }
    for (int i = 1; i < n; i++) { /* host: the row's first element is read once, and then changed */
        double first = a[i][1];
        for (int j = 1; j < n; j++)
            a[i][j] = (first + a[i][j - 1] + a[i - 1][j]) / 3;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 0;
    double *a = NULL, *b = filled(n);
    relax(n / 4, n, a = filled(n));
    report("relax", n, a);
    matrix m = {n, filled(n)};
    printf("change %.17g\n", relax_columns(&m));
    report("columns", n, m.cells);
    factor(n, (void *)(a = filled(n)));
    report("factor", n, a);
    m.cells = filled(n);
    root_of(&m);
    report("root", n, m.cells);
    int **score = malloc(sizeof *score * (n + 1));
    for (int i = 0; i < n; i++)
        score[i] = calloc(n, sizeof **score);
    int best = align(n, b, b + n * (n > 1), score);
    printf("align %d %d\n", best, n ? score[n - 1][n - 1] : 0);
    shortest_paths(n, a = filled(n));
    report("paths", n, a);
    paths_by_rows(n, (void *)(a = filled(n)));
    report("rows", n, a);
    eliminate(n, n, n / 3, a = filled(n));
    eliminate(n / 2, n, n - 1, a);
    factor_flat(n, n, a);
    report("flat", n, a);
    project(n, (void *)(a = filled(n)), b);
    report("project", n, a);
    double *work = filled(n);
    mirror(n, work, b, a = filled(n));
    transform(n, (void *)a, (void *)b, work);
    report("mirror", n, a);
    report("work", n, work);
    int side = argc > 2 ? atoi(argv[2]) : n;
    smooth(side, (void *)(a = filled(side)), (void *)(work = filled(side)));
    filter(side, (void *)a);
    sum_columns(side * side / (n + 9), side > 9 ? n + 7 : side, work, a);
    report("smooth", side, a);
    free(work);
    near_misses(n, (void *)(a = filled(n)));
    report("misses", n, a);
    return 0;
}
