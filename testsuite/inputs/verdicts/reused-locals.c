/* A local work array that only some iterations fill: it is free if nothing but the same loop reads it again.
 */
#include <stdio.h>
#include <stdlib.h>

static double separation(int dims, const double *a, const double *b, double *gap)
{
    double square = 0;
    for (int d = 0; d < dims; d++) {
        gap[d] = a[d] - b[d];
        square += gap[d] * gap[d];
    }
    return square;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 50 + 2 : 20;
    double *x = calloc(3 * n, sizeof *x), gap[3], last[3] = {0}, sum = 0;

    for (int i = 0; i < 3 * n; i++)
        x[i] = i * i % 13;
    for (int i = 0; i < n; i++)     /* expect: reduction */
        for (int j = 0; j < n; j++) /* expect: reduction */
            if (i != j) {
                double square = separation(3, x + 3 * i, x + 3 * j, gap);
                sum += gap[0] * gap[2] / (1 + square);
            }
    for (int i = 0; i < n; i++) { /* expect: serial */
        sum = sum / 2 + last[1];
        for (int j = 0; j < n; j++) /* expect: unknown */
            if (x[j] > i) {
                for (int d = 0; d < 3; d++)
                    last[d] = x[3 * j + d] - i;
                sum += last[0] * last[2];
            }
    }
    printf("%.10g\n", sum);
    return 0;
}
