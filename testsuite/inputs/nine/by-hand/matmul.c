/* matmul.c in OpenACC, by hand. WAY is 1 for a thread an element, 2 for a worker a strip of a row, and 3 and 4
   for a thread that keeps several rows' sums in registers. */
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, const double *a, const double *b, double *c)
{
#if WAY == 1
#pragma acc parallel loop gang worker vector collapse(2) present(a[0:n * n], b[0:n * n], c[0:n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#elif WAY == 2
    int strips = (n + 31) / 32, bands = (n + 15) / 16;
#pragma acc parallel loop gang collapse(2) num_gangs(strips * bands) num_workers(16) \
    present(a[0:n * n], b[0:n * n], c[0:n * n])
    for (int band = 0; band < bands; band++)
        for (int strip = 0; strip < strips; strip++) {
#pragma acc loop worker
            for (int i = 16 * band; i < 16 * band + 16; i++) {
#pragma acc loop vector
                for (int j = 32 * strip; j < 32 * strip + 32; j++)
                    if (i < n && j < n) {
                        double sum = 0;
                        for (int k = 0; k < n; k++)
                            sum += a[i * n + k] * b[k * n + j];
                        c[i * n + j] = sum;
                    }
            }
        }
#else
#if WAY == 3
    enum { ROWS = 4 };
#elif WAY == 4
    enum { ROWS = 6 };
#endif
    int bands = (n + ROWS - 1) / ROWS;
#pragma acc parallel loop gang worker vector collapse(2) num_workers(8) num_gangs((bands * n + 255) / 256) \
    present(a[0:n * n], b[0:n * n], c[0:n * n])
    for (int band = 0; band < bands; band++)
        for (int j = 0; j < n; j++) {
            int top = band * ROWS + ROWS <= n ? band * ROWS : n - ROWS;
            double sum[ROWS] = {0};
            for (int k = 0; k < n; k++)
                for (int r = 0; r < ROWS; r++)
                    sum[r] += a[(top + r) * n + k] * b[k * n + j];
            for (int r = 0; r < ROWS; r++)
                if (top + r >= band * ROWS)
                    c[(top + r) * n + j] = sum[r];
        }
#endif
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, products = argc > 2 ? atoi(argv[2]) : 2;
    double *step = malloc(sizeof(double) * n * n);
    double *now = malloc(sizeof(double) * n * n);
    double *next = malloc(sizeof(double) * n * n);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data create(step[0:n * n], now[0:n * n], next[0:n * n])
#pragma acc parallel loop gang vector collapse(2) present(step[0:n * n], now[0:n * n])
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
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) collapse(2) reduction(+:total) \
    present(now[0:n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += now[i * n + j] * (1 + (i + j) % 3);
    printf("weighted sum %.9e\n", total);
#pragma acc exit data delete(step[0:n * n], now[0:n * n], next[0:n * n])
    free(step);
    free(now);
    free(next);
    return 0;
}
