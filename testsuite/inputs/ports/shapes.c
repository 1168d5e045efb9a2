/* Variable-length arrays, work arrays, and loops with unusual headers. */
#include <stdio.h>
#include <stdlib.h>

static double trace(int n, double a[n][n])
{
    double s = 0;
    for (int k = 0; k < n; k++)
        s += a[k][k];
    return s;
}

static void show(const char *name, const double *x, int n)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s = 0.999 * s + x[i];
    printf("%s %.12g\n", name, s);
}

static void fill(int n, int m, double cube[n][m][m])
{
    int planes = n, side = m;
    n = m = 1; /* the type keeps the lengths that it was declared with */
    for (int i = 0; i < planes; i++) /* kernel */
        for (int j = 0; j < side; j++)
            for (int k = 0; k < side; k++)
                cube[i][j][k] = i + 0.1 * j + 0.01 * k + sizeof cube[0][0];
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40, m = 5, i, k;
    double(*cube)[m][m] = calloc(n + 1, sizeof *cube);
    double *y = calloc(n + 1, sizeof *y), work[300], sum;

    fill(n, m, cube);
    show("cube", &cube[0][0][0], n * m * m);
    for (i = 0; i < n; i++) /* kernel */
        y[i] = trace(m, cube[i]);
    show("traces", y, n);

    for (i = 0; i < n; i++) { /* kernel */
        double own[m + 1];
        for (int j = 0; j <= m; j++)
            own[j] = y[i] * j;
        y[i] = own[m] - own[1];
    }
    show("own", y, n);

    work[299] = -1;
    for (i = 0; i < n; i++) { /* kernel */
        for (int j = 0; j < 300; j++)
            work[j] = y[i] + j;
        y[i] = work[7] * work[299];
    }
    printf("work %.12g\n", work[299]);

    k = n;
    while (k--) { /* kernel */
        if (k % 3 == 0)
            continue;
        y[k] = k;
    }
    printf("k %d\n", k);

    for (sum = 2, i = n - 1; i >= 0; i -= 2) { /* kernel */
        if (i % 3 == 0)
            continue;
        sum += y[i];
    }
    printf("sum %.12g i %d\n", sum, i);

    for (int a = 0, half = n / 2; a < n; y[a] += half, a++) { /* kernel */
        if (a & 1)
            continue;
        y[a] *= 2;
    }
    show("steps", y, n);

    double triangle[n + 1][n + 2], last = 3;
    for (i = 0; i < n; i++) /* kernel */
        for (k = 0; k <= i; k++)
            triangle[i][k] = last = i * k;
    printf("last %g at %d\n", last, k);

    for (i = 0; i < n; i++) { /* kernel */
        switch (i % 3) {
        case 0:
            for (k = 0; k < i; k++)
                y[i] += triangle[i][k];
            break;
        case 1:
            continue;
        default:
            goto skip;
        }
        y[i] *= 0.5;
    skip:
        y[i] += 2;
    }
    show("jumps", y, n);
    return 0;
}
