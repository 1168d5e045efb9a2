/* Arrays whose first subscript is far from 0, as f2c and Numerical Recipes make them, with edges that a
 * condition keeps the loops from crossing. */
#include <stdio.h>
#include <stdlib.h>

enum { LOW = 9 };

static double *vector(int count)
{
    return (double *)calloc(count, sizeof(double)) - LOW;
}

static double **matrix(int side)
{
    double **rows = (double **)malloc(side * sizeof *rows) - LOW, *block = vector(side * side);
    for (int i = 0; i < side; i++)
        rows[LOW + i] = block + i * side;
    return rows;
}

static void release(double **rows)
{
    free(rows[LOW] + LOW);
    free(rows + LOW);
}

static void columns(int n, double *a, int height, const int *pick, double *y)
{
    a -= 1 + height;
    for (int j = 1; j <= n; j++) /* expect: parallel */
        y[j - 1] = a[pick[j - 1] * height + height + 1];
    for (int j = 1; j <= n; j++) /* expect: parallel */
        for (int i = 1; i <= height; i++)
            if (i > 1 && j != 1)
                y[j - 1] += a[i - 1 + (j - 1) * height];
}

/* One row before `later`, a pointer may be in `earlier`. */
static double earlier[2][32], later[2][32];

static void gather(int n, const double *rows, const int *pick, double *y)
{
    for (int i = 0; i < n; i++)
        if (pick[i] > 0 && pick[i] < 32)
            y[i] += rows[40 + pick[i]];
}

static void gather_from_both(int n, const int *pick, double *y)
{
    for (int i = 0; i < 64; i++) {
        earlier[i / 32][i % 32] = i;
        later[i / 32][i % 32] = -i;
    }
    double(*first)[32] = earlier, (*second)[32] = later;
    first--, second--;
    gather(n, *first, pick, y);
    gather(n, *second, pick, y);
}

int main(int argc, char **argv)
{
    int n = 2 + (argc > 1 ? atoi(argv[1]) : 20), end = LOW + n, *pick = malloc(n * sizeof *pick);
    double *p = vector(n), *q = vector(n), **u = matrix(n), **v = matrix(n);
    for (int i = LOW; i < end; i++) {
        p[i] = pick[i - LOW] = i * 7 % n;
        for (int j = LOW; j < end; j++)
            u[i][j] = i + 2 * j;
    }
    for (int i = LOW; i < end; i++) /* expect: parallel */
        q[i] = (i > LOW ? p[i - 1] : 0) + (i < end - 1 ? p[i + 1] : 0);
    for (int i = LOW; i < end; i++) /* expect: parallel */
        p[i] = q[LOW + pick[i - LOW]];
    for (int i = LOW; i < end; i++) /* expect: guarded|parallel */
        for (int j = LOW; j < end; j++)
            v[i][j] = u[i][j == LOW ? end - 1 : j - 1] + u[i == end - 1 ? LOW : i + 1][j];
    for (int i = LOW; i < end; i++) /* expect: guarded|parallel */
        for (int j = LOW; j < end; j++)
            for (int d = -1; d <= 1; d++)
                if (j + d >= LOW && j + d < end)
                    u[i][j + d] = u[i][j + d] / 2 + v[i][j];
    columns(n, u[LOW] + LOW, n, pick, q + LOW);
    gather_from_both(n, pick, q + LOW);
    double sum = 0;
    for (int i = LOW; i < end; i++)
        sum = sum / 2 + p[i] + q[i] + u[i][i];
    printf("%.10g\n", sum);
    free(p + LOW);
    free(q + LOW);
    release(u);
    release(v);
    free(pick);
    return 0;
}
