/* a = b + s c, again and again. Arguments: the length, and the number of sweeps. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = argc > 1 ? atol(argv[1]) : 1000000;
    int sweeps = argc > 2 ? atoi(argv[2]) : 10;
    double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), *c = malloc(n * sizeof *c);
    for (long i = 0; i < n; i++) {
        b[i] = 1 + i % 7;
        c[i] = 1.0 / (1 + i % 11);
    }
    for (int s = 0; s < sweeps; s++) {
        for (long i = 0; i < n; i++) /* timed */
            a[i] = b[i] + 0.3 * c[i];
        double *old = b;
        b = a;
        a = old;
    }
    double total = 0;
    for (long i = 0; i < n; i++)
        total += b[i];
    printf("%.8e\n", total);
    return 0;
}
