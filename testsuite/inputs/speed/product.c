/* The textbook's triple loop. Arguments: the order, and the number of products. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 500, products = argc > 2 ? atoi(argv[2]) : 2;
    double(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b), (*c)[n] = malloc(n * sizeof *c);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i][j] = (1 + (i * 7 + j * 13) % 19) / (10.0 * n);
            b[i][j] = (1 + (i + 3 * j) % 11) / 6.0;
        }
    for (int p = 0; p < products; p++) {
        for (int i = 0; i < n; i++) /* timed */
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++)
                    sum += a[i][k] * b[k][j];
                c[i][j] = sum;
            }
        double(*old)[n] = b;
        b = c;
        c = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += b[i][j] * (1 + (i + 2 * j) % 5);
    printf("%.8e\n", total);
    return 0;
}
