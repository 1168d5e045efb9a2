/* A line solver's scratch array, which both outer loops reuse and which is read after them. */
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 12 };
static double line[MOST], field[MOST][MOST][MOST], out[MOST][MOST][MOST];

static void sweep(int ny, int nz)
{
    for (int j = 0; j < ny; j++) /* expect: parallel|guarded */
        for (int k = 0; k < nz; k++) { /* expect: parallel|guarded */
            for (int i = 0; i < MOST; i++)
                line[i] = 2 * field[i][j][k] + j;
            for (int i = 1; i < MOST - 1; i++)
                out[i][j][k] = line[i - 1] - 3 * line[i + 1];
        }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 9;
    for (int i = 0; i < MOST * MOST * MOST; i++)
        field[i / (MOST * MOST)][i / MOST % MOST][i % MOST] = i % 17;
    sweep((n + 2) % MOST, n % MOST);
    double sum = 0;
    for (int i = 0; i < MOST; i++) {
        printf("%g\n", line[i]);
        for (int j = 0; j < MOST; j++)
            sum += out[i][j][(i + j) % MOST] * (i + 1);
    }
    printf("%g\n", sum);
    return 0;
}
