/* Sparse rows of uneven length, some empty. Arguments: the number of rows, their mean length, and that of the middle one. */
#include <stdio.h>
#include <stdlib.h>

struct matrix {
    int rows, *start, *column;
    double *value;
};

static void multiply(int n, const int *start, const int *column, const double *value, const double *x, double *y)
{
    for (int i = 0; i < n; i++) { /* narrow-teams */
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

static void subtract(const struct matrix *a, const double *x, double *y)
{
    for (int i = 0; i < a->rows; i++) { /* narrow-teams */
        if (i % 3 == 0)
            continue;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            y[i] -= 2 * a->value[k] * x[a->column[k]];
    }
}

static double energy(const struct matrix *a, const double *x)
{
    double all = 0;
    for (int i = 0; i < a->rows; i++) { /* plain: whole warps combine the total */
        double sum = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            sum += a->value[k] * x[a->column[k]];
        all += sum * x[i];
    }
    return all;
}

int main(int argc, char **argv)
{
    int n = argc > 2 ? atoi(argv[1]) : 1000000, mean = argc > 2 ? atoi(argv[2]) : 30;
    struct matrix a = {n, calloc(n + 1, sizeof(int))};
    for (int i = 0; i < n; i++)
        a.start[i + 1] = a.start[i] + (argc > 3 && i == n / 2 ? atoi(argv[3]) : rand() % (2 * mean + 1));
    a.column = malloc(a.start[n] * sizeof(int));
    a.value = malloc(a.start[n] * sizeof(double));
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    for (int k = 0; k < a.start[n]; k++) {
        a.column[k] = rand() % n;
        a.value[k] = rand() % 16;
    }
    for (int i = 0; i < n; i++)
        x[i] = rand() % 16;
    multiply(n, a.start, a.column, a.value, x, y);
    subtract(&a, x, y);
    printf("%.0f\n", energy(&a, x));
    for (int i = 0; i < n; i++)
        printf("%.0f\n", y[i]);
    return 0;
}
