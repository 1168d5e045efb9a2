/* Subscripts that come from the data or from a table. At size 257 some lists run into their neighbours'. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 8, Q = 5 };
static const int cx[Q] = {0, 1, 0, -1, 0}, cy[Q] = {0, 0, 1, 0, -1};

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static void lists(int n, int most, const int *count, double *x, int *list)
{
    for (int i = 0; i < n; i++) /* expect: guarded */
        for (int at = MOST * i, k = 0; k < count[i]; k++, at++)
            x[at] = 2 * x[at] + i;
    for (int i = 1; i < n; i++) { /* expect: guarded */
        int found = 0, *own = list + i * most;
        for (int j = 0; j < n; j++)
            if (j < count[i])
                own[found++] = i + j;
    }
    for (int i = 1; i < n; i++) /* expect: unsafe */
        for (int k = 0; k < count[i]; k++)
            x[i * most + k] += x[(i - 1) * most + k];
    for (int i = 0; i < n * most; i++)
        x[i] += list[i];
}

static void streams(int n, int *shift, double *restrict to, const double *restrict from)
{
    for (int y = 0; y < n; y++) /* expect: parallel */
        for (int x = 0; x < 3; x++) /* expect: parallel */
            for (int q = 0; q < Q; q++)
                to[((y + cy[q] + n) % n * 3 + (x + cx[q] + 3) % 3) * Q + q] += from[y] + q;
    for (int y = 1; y < n - 1; y++) /* expect: unsafe */
        for (int q = 0; q < Q; q++)
            to[y + cy[q]] = from[y] + q;
    for (int y = 1; y < n - 1; y++) /* expect: unsafe */
        for (int q = 0; q < 2; q++)
            to[y * 2 + q + shift[q]] = from[y] + q;
}

static int beside(int i, int n, int *cells)
{
    int count = 0;
    for (int d = -1; d <= 1; d++) {
        int cell = (i + d + n) % n;
        assert(cell >= 0 && cell * cell != 2);
        cells[count++] = cell;
    }
    return count;
}

static void sweeps(int n, int m, double *restrict a, const double *restrict from)
{
    double d[MOST] = {0};
    int cells[3];
    for (int i = 0; i < n; i++) { /* expect: guarded */
        for (int j = 0; j < m; j++)
            d[j] = a[i * MOST + j] + (j ? d[j - 1] / 2 : 0);
        a[i * MOST] = d[m > 0 ? m - 1 : 0] + 1;
    }
    for (int i = 0; i < n; i++) { /* expect: guarded|parallel */
        int count = beside(i, n, cells);
        for (int k = 0; k < count; k++)
            a[i] += from[cells[k]];
    }
}

static void planes(int used, int rows, int n, double u[2][rows][n])
{
    for (int r = 0; r < used; r++) /* expect: guarded */
        for (int i = 1; i < n; i++) {
            u[0][r][i] = r;
            u[1][r][i] = i;
        }
}

/* Only the second name shows that the inner loop is a recurrence. */
static void two_names(int n, double *a)
{
    double *next = a + 1;
    for (int t = 0; t < 3; t++) /* expect: serial */
        for (int i = 0; i < n; i++) /* expect: serial */
            next[i] = a[i] / 2 + t;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70, size = (n + 2) * 3 * Q, shift[2] = {0, n % 2};
    double *x = calloc(size, sizeof *x), *y = calloc(size, sizeof *y);
    int *count = calloc(n + 1, sizeof *count), *list = calloc(size, sizeof *list);
    for (int i = 0; i < n; i++)
        count[i] = i == 200 ? MOST + 3 : i * 5 % MOST + 1;
    for (int i = 0; i < size; i++)
        x[i] = y[i] = i % 11;
    lists(n, MOST + (n == 1), count, x, list);
    show("lists", x, size);
    streams(n, shift, x, y);
    show("streams", x, size);
    sweeps(n, n % 257 % MOST, x, y);
    planes(n / 2, n + 1, 4, (void *)x);
    two_names(n, x);
    show("sweeps", x, size);
    free(x), free(y), free(count), free(list);
    return 0;
}
