/* Sums down the columns, row after row. Arguments: the rows, the columns, and the number of passes. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int m = argc > 3 ? atoi(argv[1]) : 10000, n = argc > 3 ? atoi(argv[2]) : 1000;
    int passes = argc > 3 ? atoi(argv[3]) : 10;
    double(*a)[n] = malloc(m * sizeof *a), *sum = calloc(n, sizeof *sum), total = 0;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = (i * 7 + j * 13) % 19;
    for (int p = 0; p < passes; p++) {
        for (int i = 0; i < m; i++) /* timed */
            for (int j = 0; j < n; j++)
                sum[j] += a[i][j];
        total = total / 2 + sum[p % n];
    }
    for (int j = 0; j < n; j++)
        total += sum[j] * (1 + j % 5);
    printf("%.8e\n", total);
    return 0;
}
