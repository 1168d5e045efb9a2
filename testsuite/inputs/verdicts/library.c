/* Functions that CUDA lacks, and that the runtime has its own of. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70;
    long draws = 0, bits = 0;
    double sum = 0, *parts = calloc(2 * n + 1, sizeof *parts);
    for (int i = 0; i < n; i++) { /* expect: reduction */
        unsigned seed = 77777U * i;
        unsigned short state[3] = {i, 40000, 7 * i};
        draws ^= rand_r(&seed);
        draws ^= rand_r(&seed);
        draws ^= nrand48(state);
        draws ^= jrand48(state);
        sum += erand48(state);
    }
    printf("%s\n", draws < 0 ? "negative" : "positive");
    printf("%ld %ld %.9f\n", labs(draws) / 65536, labs(draws) % 65536, sum);
    for (int i = 1; i < n; i++) /* expect: reduction */
        bits += __builtin_popcount(-i) + 3 * __builtin_clz(i) + 5 * __builtin_ctz(i) +
                __builtin_popcountl(-i) + 7 * __builtin_clzl(i) + __builtin_ctzll((long)i << 35);
    printf("%ld\n", bits);
    for (int i = 0; i < n; i++) { /* expect: parallel */
        double complex z = (i % 9 - 4) / 4.0 + i % 5 * I / 3;
        z = cpow(z, 2.5) + clog(z + 0.1) + csinh(z) - 2 * ccosh(z);
        parts[2 * i] = creal(z);
        parts[2 * i + 1] = cimag(z);
    }
    for (int i = 0; i < 2 * n && i < 90; i++)
        printf("%.9f\n", parts[i]);
    free(parts);
    return 0;
}
