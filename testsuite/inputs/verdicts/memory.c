/* Memory reached through structs, views, choices of pointer and library calls, and work arrays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int rows, cols; double *data; } matrix;
typedef struct { double x, y; } point;
struct body { int count; double *links, total; };

static double get(matrix m, int i, int j) { return m.data[i * m.cols + j]; }
static double *at(const matrix *m, int i, int j) { return &m->data[i * m->cols + j]; }
static point scaled(point p, double by) { return (point){p.x * by, p.y * by}; }

static double checksum(const double *x, int n)
{
    double s = 0.0;
    for (int i = 0; i < n; i++)
        s += (i % 61 + 1) * x[i];
    return s;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 60 : 30;
    matrix a = {n, n, calloc(n * n + 1, sizeof(double))}, b = {n, n, calloc(n * n + 1, sizeof(double))};
    point *p = calloc(n + 1, sizeof *p), shared;
    struct body *bodies = calloc(n + 1, sizeof *bodies);
    double *x = calloc(n + 2, sizeof *x), *y = calloc(n + 2, sizeof *y), work[8], bins[4];
    int *limit = calloc(n + 1, sizeof *limit);

    for (int i = 0; i < a.rows; i++) /* expect: parallel */
        for (int j = 0; j < a.cols; j++)
            *at(&a, i, j) = i + 0.5 * j;
    for (int i = 0; i < b.rows; i++) /* expect: parallel|guarded */
        for (int j = 0; j < b.cols; j++)
            *at(&b, i, j) = get(a, j, i);
    for (int i = 1; i < b.rows; i++) /* expect: serial */
        for (int j = 0; j < b.cols; j++)
            *at(&b, i, j) = 0.5 * get(b, i - 1, j) + 1;
    for (int i = 0; i < n; i++) /* expect: parallel */
        memcpy(&a.data[i * n], &b.data[(n - 1 - i) * n], n * sizeof(double));
    for (int i = 1; i < n; i++) /* expect: serial */
        memcpy(&b.data[i * n], &b.data[(i - 1) * n], n * sizeof(double));

    for (int i = 0; i < n; i++) { /* expect: parallel */
        shared.x = i;
        shared.y = 2 * i;
        p[i] = scaled(shared, 0.5);
    }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        double *target = i % 2 ? x : y;
        target[i] = p[i].y;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        double *source = i % 2 ? x : y;
        x[i + 1] = source[i] + 1;
    }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        memset(bins, 0, sizeof bins);
        for (int j = 0; j < n; j++)
            bins[j % 4] += a.data[i * n + j];
        y[i] = bins[0] - bins[3];
    }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        work[0] = x[i];
        for (int k = 1; k < 8; k++)
            work[k] = 0.5 * work[k - 1] + k;
        y[i] += work[7];
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        for (int k = 0; k < 7; k++)
            work[k] = 0.5 * work[k + 1] + x[i];
        y[i] += work[0];
    }

    for (int i = 0; i < n; i++) {
        bodies[i].count = 1 + i % 3;
        bodies[i].links = calloc(3, sizeof(double));
    }
    for (int i = 0; i < n; i++) /* expect: parallel|guarded */
        for (int k = 0; k < bodies[i].count; k++) {
            bodies[i].links[k] = x[i] + k;
            bodies[i].total += bodies[i].links[k];
        }

    /* The loop rewrites its own bound. */
    limit[0] = n;
    for (int i = 0; i < limit[0]; i++) /* expect: unsafe */
        limit[i] = n / 2;

    double total = 0;
    for (int i = 0; i < n; i++) {
        total += bodies[i].total * i + limit[i];
        free(bodies[i].links);
    }
    printf("%.10g %.10g %.10g %.10g %.10g\n", checksum(a.data, n * n), checksum(b.data, n * n), checksum(x, n),
           checksum(y, n), total);
    return 0;
}
