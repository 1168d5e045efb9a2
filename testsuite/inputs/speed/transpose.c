/* Transposes. Arguments: the order, and their number. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, turns = argc > 2 ? atoi(argv[2]) : 11;
    double(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] = (i * 7 + j * 13) % 19;
    for (int t = 0; t < turns; t++) {
        for (int i = 0; i < n; i++) /* timed */
            for (int j = 0; j < n; j++)
                b[i][j] = a[j][i];
        double(*old)[n] = a;
        a = b;
        b = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += a[i][j] * (1 + i % 19);
    printf("%.8e\n", total);
    return 0;
}
