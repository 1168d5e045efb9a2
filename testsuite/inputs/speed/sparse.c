/* Products with a matrix in compressed rows. Arguments: the cube's side, 7 or 27, and the number of products. */
#include "sparse.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int side = argc > 3 ? atoi(argv[1]) : 100, width = argc > 3 && atoi(argv[2]) == 27 ? 27 : 7;
    int products = argc > 3 ? atoi(argv[3]) : 10, n = side * side * side;
    int *start = malloc((n + 1) * sizeof *start), *column = malloc((size_t)n * width * sizeof *column);
    double *value = malloc((size_t)n * width * sizeof *value), *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    for (int i = 0; i <= n; i++)
        start[i] = i * width;
    for (int i = 0; i < n; i++) {
        x[i] = 1 + i % 7;
        for (int k = 0; k < width; k++) {
            column[i * width + k] = column_of(side, width, i, k);
            value[i * width + k] = value_of(width, i, k);
        }
    }
    for (int p = 0; p < products; p++) {
        for (int i = 0; i < n; i++) { /* timed */
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++)
                sum += value[k] * x[column[k]];
            y[i] = sum;
        }
        double *old = x;
        x = y;
        y = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        total += x[i] * (1 + i % 5);
    printf("%.8e\n", total);
    return 0;
}
