/* Local work arrays. Those named own_* never need leave their functions. */
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 300 };

static void blend(int n, double (*a)[MOST])
{
    double own_line[MOST], own_pair[2];
    for (int i = 0; i < n; i++) {
        own_pair[0] = i, own_pair[1] = 0.5;
        for (int j = 0; j < n; j++)
            own_line[j] = a[i][j] + j;
        for (int j = 1; j < n; j++)
            a[i][j] = own_line[j - 1] * own_pair[j % 2];
    }
}

/* The first loop fills it for the second, and only the third uses it as work space. */
static void borrow(int n, double (*a)[MOST])
{
    double line[MOST];
    for (int j = 0; j < n; j++)
        line[j] = j * j;
    printf("%g\n", a[0][0]);
    for (int j = 0; j < n; j++)
        a[0][j] += line[n - 1 - j];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            line[j] = a[i][j];
        for (int j = 0; j < n; j++)
            a[i][j] = line[n - 1 - j];
    }
}

static double keep_last(int n, double (*a)[MOST])
{
    double last[MOST];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            last[j] = a[i][j] - 1;
        for (int j = 0; j < n; j++)
            a[i][j] = last[n - 1 - j];
    }
    return last[n / 2];
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double(*a)[MOST] = calloc(MOST, sizeof *a), sum = 0;
    blend(n, a);
    borrow(n, a);
    printf("%g\n", keep_last(n, a));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += a[i][j] * (i + 2 * j);
    printf("%.12g\n", sum);
    return 0;
}
