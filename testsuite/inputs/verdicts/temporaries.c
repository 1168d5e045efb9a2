/* Temporaries that are declared before their loop, and set in ways that the data decide. Each function is
 * called once with data that keep the iterations apart, and once with data that do not. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static void materials(int n, const int *kind, double *y)
{
    int i, j;
    double stiffness;
    for (i = 0; i < n; i++) /* expect: guarded */
        for (j = 0; j < 3; j++) { /* expect: guarded */
            if (kind[3 * i + j] == 0)
                stiffness = 0.5;
            else if (kind[3 * i + j] == 1)
                stiffness = i;
            y[3 * i + j] = y[3 * i + j] / 2 + stiffness;
        }
}

static double largest(const double *list, int count)
{
    double most = list[count / 2];
    for (int k = 0; k < count; k++)
        most = list[k] > most ? list[k] : most;
    return most;
}

static double neighbours(int n, const int *kind, const double *x, double *y)
{
    double near[4], total = 0;
    for (int i = 0; i < n; i++) { /* expect: guarded */
        int count = 0;
        for (int j = 0; j < 3; j++)
            if (kind[3 * i + j] < 2)
                near[count++] = x[3 * i + j];
        assert(count < 4 + kind[i]);
        y[i] += largest(near, count);
        total += y[i];
    }
    return total;
}

static void in_steps(int n, const int *kind, double *y)
{
    int weight;
    for (int step = 0; step < 3; step++)
        for (int i = 0; i < n; i++) { /* expect: guarded */
            switch (step < 2 ? kind[i] : 2) {
            case 0:
                weight = i;
                break;
            case 1:
                weight = -i;
            }
            y[i] = y[i] / 2 + weight;
        }
}

static double carried(int n, const int *kind, double *y)
{
    double given = 0, last, kept, sum = 0, other;
    for (int i = 0; i < n; i++) { /* expect: serial */
        if (kind[i] == 0)
            given = 1;
        else if (kind[i] == 1)
            given = i;
        y[i] += given;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        if (kind[i] == 0)
            last = i;
        y[i] += last;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        if (kind[i] == 0)
            kept = 1;
        else if (kind[i] == 1)
            kept = i;
        y[i] += kept;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        if (kind[i] == 0)
            other = 1;
        else if (kind[i] == 1)
            other = i;
        y[i] += sum = sum / 2 + other;
    }
    return n ? kept : 0;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 40, *kind = malloc((3 * n + 1) * sizeof *kind);
    double *x = malloc((3 * n + 1) * sizeof *x), *y = calloc(3 * n + 1, sizeof *y);
    for (int kinds = 2; kinds <= 3; kinds++) {
        for (int i = 0; i < 3 * n; i++) {
            kind[i] = i / 3 % kinds;
            x[i] = i * 37 % 101 / 16.0;
        }
        materials(n, kind, y);
        show("materials", y, 3 * n);
        printf("total %.10g\n", neighbours(n, kind, x, y));
        in_steps(n, kind, y);
        printf("kept %g\n", carried(n, kind, y));
        show("all", y, n);
    }
    free(kind);
    free(x);
    free(y);
    return 0;
}
