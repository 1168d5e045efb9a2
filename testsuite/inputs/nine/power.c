/* The largest singular value of a dense matrix, by the power method. Arguments: the order, and the iterations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, iterations = argc > 2 ? atoi(argv[2]) : 5;
    double *a = malloc(sizeof(double) * n * n);
    double *x = malloc(sizeof(double) * n);
    double *y = malloc(sizeof(double) * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = 1.0 / (1 + (i * 3 + j * 5) % 101);
    for (int j = 0; j < n; j++)
        x[j] = 1 + j % 4;
    double norm = 0;
    for (int it = 0; it < iterations; it++) {
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
        for (int j = 0; j < n; j++)
            x[j] = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                x[j] += a[i * n + j] * y[i];
        double squares = 0;
        for (int j = 0; j < n; j++)
            squares += x[j] * x[j];
        norm = sqrt(squares);
        for (int j = 0; j < n; j++)
            x[j] /= norm;
    }
    printf("singular value %.9e\nvector %.9e %.9e\n", sqrt(norm), x[0], x[n / 2]);
    free(a);
    free(x);
    free(y);
    return 0;
}
