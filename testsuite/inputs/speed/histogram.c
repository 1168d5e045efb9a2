/* Histograms. Arguments: the number of samples, of bins, and of passes. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = argc > 3 ? atol(argv[1]) : 1000000;
    int bins = argc > 3 ? atoi(argv[2]) : 256, passes = argc > 3 ? atoi(argv[3]) : 10;
    int *key = malloc(n * sizeof *key);
    unsigned *count = calloc(bins, sizeof *count), hash = 0;
    for (long i = 0; i < n; i++)
        key[i] = (i * 0x9E3779B97F4A7C15UL >> 40) % bins;
    for (int p = 0; p < passes; p++) {
        for (long i = 0; i < n; i++) /* timed */
            count[key[i]]++;
        hash = hash * 31 + count[p % bins];
    }
    for (int k = 0; k < bins; k++)
        hash = hash * 31 + count[k];
    printf("%u\n", hash % 100000);
    return 0;
}
