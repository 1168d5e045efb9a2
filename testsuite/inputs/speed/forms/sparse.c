/* ../sparse.c, written in other ways. Arguments: the form, and then those of that program. */
#include "../sparse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct csr {
    int rows, *start, *column;
    double *value;
};

static void in_struct(const struct csr *a, const double *x, double *y)
{
    for (int i = 0; i < a->rows; i++) { /* timed: struct */
        y[i] = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            y[i] += a->value[k] * x[a->column[k]];
    }
}

static void backwards(int n, const int *start, const int *column, const double *value, const double *x, double *y)
{
    for (int i = n - 1; i >= 0; i--) { /* timed: reordered */
        double sum = 0;
        for (int k = start[i + 1] - 1; k >= start[i]; k--)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

int main(int argc, char **argv)
{
    int side = atoi(argv[2]), width = atoi(argv[3]) == 27 ? 27 : 7, products = atoi(argv[4]), n = side * side * side;
    struct csr a = {n, malloc((n + 1) * sizeof *a.start), malloc((size_t)n * width * sizeof *a.column),
                    malloc((size_t)n * width * sizeof *a.value)};
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    for (int i = 0; i <= n; i++)
        a.start[i] = i * width;
    for (int i = 0; i < n; i++) {
        x[i] = 1 + i % 7;
        for (int k = 0; k < width; k++) {
            a.column[i * width + k] = column_of(side, width, i, k);
            a.value[i * width + k] = value_of(width, i, k);
        }
    }
    for (int p = 0; p < products; p++) {
        if (strcmp(argv[1], "struct") == 0)
            in_struct(&a, x, y);
        else
            backwards(n, a.start, a.column, a.value, x, y);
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
