/* Powers of a stochastic matrix, by repeated dense products. Arguments: the order, and the number of products. */
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, products = argc > 2 ? atoi(argv[2]) : 2;
    double *step = malloc(sizeof(double) * n * n);
    double *now = malloc(sizeof(double) * n * n);
    double *next = malloc(sizeof(double) * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            step[i * n + j] = (1 + (i * 7 + j * 13) % 19) / (10.0 * n);
            now[i * n + j] = (1 + (i + 3 * j) % 11) / 6.0;
        }
    for (int p = 0; p < products; p++) {
        multiply(n, now, step, next);
        double *old = now;
        now = next;
        next = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += now[i * n + j] * (1 + (i + j) % 3);
    printf("weighted sum %.9e\n", total);
    free(step);
    free(now);
    free(next);
    return 0;
}
