/* A few probes and a crowd, in floats. Most of the crowd is in a cell that they search first, but out of reach. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROBES = 4 };

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 300, probes = argc > 2 ? atoi(argv[2]) : PROBES, near[PROBES] = {0};
    float *x = malloc(n * sizeof *x), at[PROBES];
    for (int i = 0; i < PROBES; i++)
        at[i] = 0.5f + 0.01f * i;
    for (int j = 0; j < n; j++)
        x[j] = j < n - 5 ? -0.9f : 1.2f;
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < probes; i++) /* pairs */
            for (int j = 0; j < n; j++)
                if (fabsf(at[i] - x[j]) < 1)
                    near[i]++;
        printf("%d %d\n", near[0], near[PROBES - 1]);
    }
    return 0;
}
