/* Dot products, each of which shifts the next. Arguments: the length, and the number of products. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = argc > 1 ? atol(argv[1]) : 1000000;
    int products = argc > 2 ? atoi(argv[2]) : 10;
    double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y), shift = 0;
    for (long i = 0; i < n; i++) {
        x[i] = 1 + i % 7;
        y[i] = 1.0 / (1 + i % 11);
    }
    for (int p = 0; p < products; p++) {
        double sum = 0;
        for (long i = 0; i < n; i++) /* timed */
            sum += (x[i] - shift) * y[i];
        shift = sum / n;
    }
    printf("%.8e\n", shift);
    return 0;
}
