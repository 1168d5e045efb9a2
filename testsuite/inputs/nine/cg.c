/* Conjugate gradients on a 27-point matrix in compressed rows. Arguments: the grid's side, and the iterations. */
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
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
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
    for (int i = 0; i < n; i++) {
        x[i] = 0;
        p[i] = r[i] = 1 + i % 7;
    }
    double squares = dot(n, r, r);
    for (int it = 0; it < iterations; it++) {
        apply(n, start, column, value, p, q);
        double alpha = squares / dot(n, p, q);
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        double before = squares;
        squares = dot(n, r, r);
        double beta = squares / before;
        for (int i = 0; i < n; i++)
            p[i] = r[i] + beta * p[i];
    }
    printf("norm of the solution %.8e\n", sqrt(dot(n, x, x)));
    free(start);
    free(column);
    free(value);
    free(x);
    free(r);
    free(p);
    free(q);
    return 0;
}
