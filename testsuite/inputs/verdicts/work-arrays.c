/* Work arrays on the heap: one under two parallel loops, one filled to a varying length, and one that the
   program looks at afterwards. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 30 : 20;
    double *a = calloc(n * n * n + 1, sizeof *a), *y = calloc(n + 1, sizeof *y);
    double *line = calloc(n + 1, sizeof *line), *part = calloc(n + 1, sizeof *part);
    double *kept = calloc(n + 1, sizeof *kept), sum = 0;

    for (int c = 0; c < n * n * n; c++)
        a[c] = c % 17;
    for (int r = 0; r < n; r++) /* expect: parallel */
        for (int q = 0; q < n; q++) { /* expect: parallel */
            for (int p = 0; p < n; p++)
                line[p] = a[(r * n + q) * n + n - 1 - p];
            for (int p = 0; p < n; p++)
                a[(r * n + q) * n + p] = line[p] + p;
        }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = i; j < n; j++)
            part[j] = a[i * n + j];
        for (int j = i; j < n; j++)
            y[i] += part[j] * part[n - 1 - j + i];
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        for (int j = i; j < n; j++)
            kept[j] = a[i * n + j];
        y[i] += kept[n - 1];
    }
    for (int i = 0; i < n; i++)
        sum += (i + 1) * (y[i] + kept[i] + a[i * n * n + i]);
    printf("%.10g\n", sum);
    return 0;
}
