/* Values that a loop leaves behind, in flat loops and in nests. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 70 };
int row, column;

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 50;
    double(*a)[COLUMNS] = calloc(n + 1, sizeof *a), *y = calloc(n + 1, sizeof *y);
    double low = 1e9, high = -1, last = -1, tallest[4] = {0};
    int low_row = -1, low_column = -1, high_row = -1, counts[4] = {0};
    unsigned any = 0, all = ~0u, parity = 1;
    unsigned char small = 3;

    for (row = 0; row < n; row++) /* kernel */
        for (column = 0; column < COLUMNS; column++)
            a[row][column] = (row * 7 + column * 3) % 23;
    printf("ended at %d %d\n", row, column);

    for (int i = 0; i < n; i++) /* kernel */
        for (int j = 0; j < COLUMNS; j++)
            if (a[i][j] + (i < 3) < low) {
                low = a[i][j] + (i < 3);
                low_row = i;
                low_column = j;
            }
    printf("first lowest %g at %d %d\n", low, low_row, low_column);

    for (int i = 0; i < n; i++) /* kernel */
        if (a[i][5] >= high) {
            high = a[i][5];
            high_row = i;
        }
    printf("last highest %g at %d\n", high, high_row);

    for (int i = 0; i < n; i++) /* kernel */
        for (int j = 0; j < COLUMNS; j++)
            if (a[i][j] == 4)
                last = i + 0.001 * j;
    printf("last match %.3f\n", last);

    for (int i = 0; i < n; i++) { /* kernel */
        any |= 1u << i % 20;
        all &= ~(1u << i % 9);
        parity ^= i * 2654435761u;
        small += i;
    }
    printf("bits %u %u %u %d\n", any, all, parity, small);

    for (int i = 0; i < n; i++) { /* kernel */
        int bin = (int)a[i][0] % 4;
        counts[bin] = counts[bin] - 2;
        tallest[bin] = fmax(tallest[bin], a[i][1]);
    }
    printf("bins %d %d %g %g\n", counts[0], counts[3], tallest[1], tallest[2]);

    for (int i = 0; i < n; i++) { /* kernel */
        double most = -1;
        int where = -1;
        y[i] = i;
        for (int j = 0; j < COLUMNS; j++) {
            y[i] += a[i][j];
            if (a[i][j] > most) {
                most = a[i][j];
                where = j;
            }
        }
        y[i] += where;
        for (int j = 0; j < COLUMNS; j++)
            a[i][j] /= most;
    }
    for (int i = 0; i < n; i += 7)
        printf("row %.12g %.12g\n", y[i], a[i][9]);
    return 0;
}
