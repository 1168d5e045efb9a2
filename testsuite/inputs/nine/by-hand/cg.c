/* cg.c in OpenACC, by hand. WAY is 1 for a thread a row, 2 for a warp a row, and 3 for a thread a row in fewer
   gangs, with the residual's norm taken where it is updated. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assemble(int side, int *start, int *column, double *value)
{
    int count = 0, row = 0;
    for (int x = 0; x < side; x++)
        for (int y = 0; y < side; y++)
            for (int z = 0; z < side; z++) {
                start[row] = count;
                for (int d = 0; d < 27; d++) {
                    int i = x + d / 9 - 1, j = y + d / 3 % 3 - 1, k = z + d % 3 - 1;
                    if (i < 0 || j < 0 || k < 0 || i >= side || j >= side || k >= side)
                        continue;
                    column[count] = (i * side + j) * side + k;
                    value[count++] = d == 13 ? 26.0 : -1.0;
                }
                row++;
            }
    start[row] = count;
}

static void apply(int n, const int *start, const int *column, const double *value, const double *x, double *y)
{
#if WAY == 1
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) \
    present(start[0:n + 1], column[0:start[n]], value[0:start[n]], x[0:n], y[0:n])
#elif WAY == 2
#pragma acc parallel loop gang worker num_workers(8) num_gangs(n / 64 + 1) \
    present(start[0:n + 1], column[0:start[n]], value[0:start[n]], x[0:n], y[0:n])
#elif WAY == 3
#pragma acc parallel loop gang worker vector num_workers(16) num_gangs(132) \
    present(start[0:n + 1], column[0:start[n]], value[0:start[n]], x[0:n], y[0:n])
#endif
    for (int i = 0; i < n; i++) {
        double sum = 0;
#if WAY == 2
#pragma acc loop vector reduction(+:sum)
#endif
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:sum) \
    present(x[0:n], y[0:n])
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 12, iterations = argc > 2 ? atoi(argv[2]) : 5, n = side * side * side;
    int *start = malloc(sizeof(int) * (n + 1));
    int *column = malloc(sizeof(int) * 27 * n);
    double *value = malloc(sizeof(double) * 27 * n);
    double *x = malloc(sizeof(double) * n);
    double *r = malloc(sizeof(double) * n);
    double *p = malloc(sizeof(double) * n);
    double *q = malloc(sizeof(double) * n);
    assemble(side, start, column, value);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data copyin(start[0:n + 1], column[0:start[n]], value[0:start[n]]) \
    create(x[0:n], r[0:n], p[0:n], q[0:n])
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) present(x[0:n], r[0:n], p[0:n])
    for (int i = 0; i < n; i++) {
        x[i] = 0;
        p[i] = r[i] = 1 + i % 7;
    }
    double squares = dot(n, r, r);
    for (int it = 0; it < iterations; it++) {
        apply(n, start, column, value, p, q);
        double alpha = squares / dot(n, p, q);
        double before = squares;
#if WAY == 3
        squares = 0;
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) reduction(+:squares) \
    present(x[0:n], r[0:n], p[0:n], q[0:n])
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            squares += r[i] * r[i];
        }
#else
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) \
    present(x[0:n], r[0:n], p[0:n], q[0:n])
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        squares = dot(n, r, r);
#endif
        double beta = squares / before;
#pragma acc parallel loop gang worker vector num_workers(8) num_gangs(n / 256 + 1) present(r[0:n], p[0:n])
        for (int i = 0; i < n; i++)
            p[i] = r[i] + beta * p[i];
    }
    printf("norm of the solution %.8e\n", sqrt(dot(n, x, x)));
#pragma acc exit data delete(start[0:n + 1], column[0:start[n]], value[0:start[n]], x[0:n], r[0:n], p[0:n], q[0:n])
    free(start);
    free(column);
    free(value);
    free(x);
    free(r);
    free(p);
    free(q);
    return 0;
}
