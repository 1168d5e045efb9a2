/* Gathers between parts of one block. In the second pass, an index may stray above or below its own part. */
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, const int *start, const int *column, const double *x, double *y)
{
    for (int row = 0; row < n; row++) { /* kernel */
        double sum = 0;
        for (int k = start[row]; k < start[row + 1]; k++)
            sum += x[column[k] - 1] * (k % 3 + 1);
        y[row] = sum / 4;
    }
}

static void pick(int n, const short *node, const double *places, double *picked)
{
    for (int i = 0; i < n; i++) /* kernel */
        for (int axis = 0; axis < 2; axis++)
            picked[2 * i + axis] = places[2 * node[i] + axis] + 1;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), above = atoi(argv[2]), below = atoi(argv[3]);
    int *start = malloc((n + 1) * sizeof *start), *column = malloc(2 * n * sizeof *column);
    short *node = malloc(n / 2 * sizeof *node);
    double *work = malloc(3 * n * sizeof *work), *x = work + n, sum = 0;
    for (int k = 0; k < 3 * n; k++)
        work[k] = rand() % 100;
    for (int k = 0; k < 2 * n; k++) {
        start[(k + 1) / 2] = k + k % 2;
        column[k] = 1 + rand() % n;
        node[k / 4] = rand() % (n / 2);
    }
    for (int pass = 0; pass < 2; pass++) {
        column[n] = n + pass * above;
        column[n + 1] = 1 - pass * below;
        node[1] = n / 2 - 1 + pass * above;
        node[2] = -pass * below;
        multiply(n, start, column, x, x + n);
        multiply(n, start, column, x, work);
        pick(n / 2, node, x, x + n);
        pick(n / 2, node, x, work);
        for (int k = 0; k < 3 * n; k++)
            sum = sum / 1.01 + work[k] * (k % 7);
    }
    printf("%.12g\n", sum);
    return 0;
}
