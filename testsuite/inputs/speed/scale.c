/* Scales one array of floats into another, to and fro. Arguments: their length, and the number of passes. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000000, passes = argc > 2 ? atoi(argv[2]) : 10;
    float *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
    for (int i = 0; i < n; i++)
        x[i] = 1 + i % 7;
    for (int p = 0; p < passes; p++) {
        float factor = p % 2 ? 0.5f : 2;
        for (int i = 0; i < n; i++) /* timed */
            y[i] = factor * x[i];
        float *old = x;
        x = y;
        y = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        total += x[i];
    printf("%.8e\n", total);
    return 0;
}
