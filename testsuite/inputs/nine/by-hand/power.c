/* power.c in OpenACC, by hand. WAY is 1 for a warp a row and a thread a column; 2 and 3 also cut each column into
   pieces that are added atomically, and give a row to a worker or to a wide vector. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, iterations = argc > 2 ? atoi(argv[2]) : 5;
    double *a = malloc(sizeof(double) * n * n);
    double *x = malloc(sizeof(double) * n);
    double *y = malloc(sizeof(double) * n);
#pragma acc enter data create(a[0:n * n], x[0:n], y[0:n])
#pragma acc parallel loop gang vector collapse(2) present(a[0:n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = 1.0 / (1 + (i * 3 + j * 5) % 101);
#pragma acc parallel loop gang vector num_gangs((n + 31) / 32) present(x[0:n])
    for (int j = 0; j < n; j++)
        x[j] = 1 + j % 4;
    double norm = 0;
    for (int it = 0; it < iterations; it++) {
#if WAY == 1
#pragma acc parallel loop gang num_gangs(n) present(a[0:n * n], x[0:n], y[0:n])
#elif WAY == 2
#pragma acc parallel loop gang worker num_gangs((n + 3) / 4) num_workers(4) present(a[0:n * n], x[0:n], y[0:n])
#elif WAY == 3
#pragma acc parallel loop gang num_gangs(n) vector_length(128) present(a[0:n * n], x[0:n], y[0:n])
#endif
        for (int i = 0; i < n; i++) {
            double sum = 0;
#pragma acc loop vector reduction(+:sum)
            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
#if WAY == 1
#pragma acc parallel loop gang vector num_gangs((n + 31) / 32) present(a[0:n * n], x[0:n], y[0:n])
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int i = 0; i < n; i++)
                sum += a[i * n + j] * y[i];
            x[j] = sum;
        }
#else
#pragma acc parallel loop gang vector num_gangs((n + 31) / 32) present(x[0:n])
        for (int j = 0; j < n; j++)
            x[j] = 0;
        int pieces = (n + 63) / 64;
#pragma acc parallel loop gang worker vector collapse(2) num_workers(8) num_gangs((pieces * n + 255) / 256) \
    present(a[0:n * n], x[0:n], y[0:n])
        for (int piece = 0; piece < pieces; piece++)
            for (int j = 0; j < n; j++) {
                double sum = 0;
                int end = 64 * piece + 64 < n ? 64 * piece + 64 : n;
                for (int i = 64 * piece; i < end; i++)
                    sum += a[i * n + j] * y[i];
#pragma acc atomic update
                x[j] += sum;
            }
#endif
        double squares = 0;
#pragma acc parallel loop gang vector num_gangs(16) reduction(+:squares) present(x[0:n])
        for (int j = 0; j < n; j++)
            squares += x[j] * x[j];
        norm = sqrt(squares);
#pragma acc parallel loop gang vector num_gangs((n + 31) / 32) present(x[0:n])
        for (int j = 0; j < n; j++)
            x[j] /= norm;
    }
#pragma acc exit data copyout(x[0:n]) delete(a[0:n * n], y[0:n])
    printf("singular value %.9e\nvector %.9e %.9e\n", sqrt(norm), x[0], x[n / 2]);
    free(a);
    free(x);
    free(y);
    return 0;
}
