/* Loops whose own text must change, and guards that fail where an if clause would not be faithful. */
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 300
#define CELLS (WIDTH * WIDTH)

static double a[WIDTH][WIDTH];

static void show(const char *what, const double *x, int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s = 0.99 * s + x[i];
    printf("%s %.9g\n", what, s);
}

static void add_up(int n, const double *x, double *total)
{
    for (int i = 0; i < n; i++) /* ported */
        *total += x[i];
}

static void by_columns(int n, int m, double *to, const double *from)
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            to[i * WIDTH + j] = 0.5 * from[i * WIDTH + j] + j;
}

static void shrink(int *count, int *to)
{
    for (int i = 0; i < *count; i++)
        to[i] = 2;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 200, k, counts[8] = {6};
    double *x = calloc(WIDTH, sizeof *x), *y = calloc(WIDTH, sizeof *y), *flat = calloc(CELLS, sizeof *flat);
    double last = -1, total = 0;

    for (int j = 0; j < WIDTH; j++) /* ported */
        for (int i = 0; i < WIDTH; i++)
            a[i][j] = (3 * i + j) % 11;
    for (double *p = x; p < x + n; p++) /* ported */
        *p = 1.5;
    for (int i = 0, j = n - 1; i < n; i++, j--) /* ported */
        y[j] = x[i] + i;
    k = n;
    while (k > 1) { /* ported */
        k -= 2;
        last = y[k] + k;
        x[k] += last;
    }
    printf("k %d last %g\n", k, last);
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < n; j++)
            y[i] += a[i][j] * x[j];
    show("product", y, n);
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < n; j++)
            x[j] = 0.5 * x[j] + a[i][j];
    show("transposed", x, n);

    add_up(n, x, &total);
    add_up(n, x, x + n / 2);
    show("into itself", x, n);
    by_columns(n, n, flat, a[0]);
    by_columns(n / 2, n, flat + WIDTH - 1, flat);
    show("columns", flat, n * WIDTH / 2);
    shrink(counts, counts);
    shrink(counts + 1, counts + 6);
    printf("total %.9g counts %d %d %d\n", total, counts[1], counts[2], counts[7]);
    return 0;
}
