/* Flattened arrays with fixed or padded rows, one loop over all their elements, and lists within rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW = 300, MOST_NEIGHBOURS = 8 };

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static double *numbers(int n, int seed)
{
    double *x = malloc((n + 1) * sizeof *x);
    for (int i = 0; i <= n; i++)
        x[i] = (i * 37 + seed * 11) % 101 / 16.0 - 2;
    return x;
}

static double greater(double a, double b)
{
    double value;
    if (b < a)
        value = a;
    else
        value = b;
    return value;
}

static void rows(int n, int m, double *a)
{
    int i, j;
    for (i = 0; i < n; i++) /* expect: guarded */
        for (j = 0; j < n; j++)
            a[i * ROW + j] = a[i * ROW + j] / 2 + i;
    for (j = 0; j < n; j++) /* expect: guarded */
        for (i = 0; i < m; i++)
            a[i * ROW + j] = a[i * ROW + j] / 2 + j;
    for (i = 1; i < n; i++) /* expect: serial */
        for (j = 0; j < n; j++)
            a[i * ROW + j] += a[(i - 1) * ROW + j] / 2;
    for (j = 0; j < m + 2; j++) { /* expect: parallel */
        a[j] = a[n * (m + 2) + j];
        a[(n + 1) * (m + 2) + j] = a[m + 2 + j];
    }
}

static void elements(int n, int m, double *a)
{
    for (int k = 0; k < n * m; k++) /* expect: parallel|guarded */
        a[k % m * n + k / m] = a[k % m * n + k / m] / 2 + k;
    for (int k = 0; k < n * m; k++) /* expect: unsafe */
        a[k % m + k / m] = a[k % m + k / m] / 2 + k;
    for (int k = 0; k < 2 * n * m; k++) { /* expect: parallel */
        int column = k % m, row = k / m % n, plane = k / (n * m);
        a[(plane * n + row) * m + column] = a[(plane * n + row) * m + column] / 2 + row;
    }
}

static void lists(int n, const double *x, double *a)
{
    for (int i = 0; i < n; i++) { /* expect: parallel */
        int count = 0;
        for (int j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < 0.5 && count < MOST_NEIGHBOURS)
                a[i * MOST_NEIGHBOURS + count++] = j;
    }
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        int count = 0;
        for (int j = 0; j < n; j++)
            if (fabs(x[i] - x[j]) < 0.5 && count <= MOST_NEIGHBOURS)
                a[i * MOST_NEIGHBOURS + count++] = j;
    }
}

static void extremes(int n, const double *x)
{
    double most = 0;
    float largest = 0;
    int at = -1;
    for (int i = 0; i < n; i++) /* expect: reduction */
        most = greater(most, x[i]);
    for (int i = 0; i < n; i++) { /* expect: reduction */
        float narrow = x[i];
        if (largest < fabs(narrow)) {
            at = i;
            largest = fabs(narrow);
        }
    }
    printf("extremes %g %g %d\n", most, largest, at);
}

static void medians(int n, const double *x, double *a)
{
    double window[5] = {0};
    int j, k;
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (j = 0; j < 5; j++)
            window[j] = x[i + j];
        for (j = 1; j < 5; j++) {
            double next = window[j];
            for (k = j - 1; k >= 0 && window[k] > next; k--)
                window[k + 1] = window[k];
            window[k + 1] = next;
        }
        a[i] += window[2];
    }
    show("window", window, 5);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40, m = n / 2 + 1;
    double *x = numbers(n + 4, 1), *a = numbers(ROW * (n + 2), 2);
    rows(n, m, a);
    elements(n, m, a);
    show("rows", a, ROW * n);
    lists(n, x, a);
    medians(n, x, a);
    show("lists", a, ROW * n);
    extremes(n, x);
    free(x), free(a);
    return 0;
}
