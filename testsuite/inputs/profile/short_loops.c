/* The hardest kind of program to profile cheaply: inner loops of a few trips, whose length only a run tells. */
#include <stdio.h>
#include <stdlib.h>

static double distance_squared(const double *a, const double *b, int dimensions)
{
    double sum = 0;
    for (int k = 0; k < dimensions; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), dimensions = atoi(argv[2]);
    double *x = malloc(n * dimensions * sizeof *x), energy = 0;
    for (int i = 0; i < n * dimensions; i++)
        x[i] = i % 101 * 0.01;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            energy += 1 / (1 + distance_squared(x + i * dimensions, x + j * dimensions, dimensions));
    printf("%g\n", energy);
    return 0;
}
