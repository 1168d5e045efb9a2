/* What no clause gives: places of extremes, last values, work arrays of any length, tests of indices, and a branch
   that prints. Sizes over 8192 give a part several iterations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void extremes(int n, const double *x)
{
    double least = 1e9, most = -1e9, sum = 0, seen = -1;
    int first = -1, last = -1, pivot = 0;
    for (int i = 0; i < n; i++) { /* ported */
        if (x[i] < least) {
            least = x[i];
            first = i;
        }
        if (x[i] >= most) {
            most = x[i];
            last = i;
        }
        sum += x[i];
    }
    for (int i = n - 1; i > 0; i -= 2) /* ported */
        if (fabs(x[i]) > fabs(x[pivot]))
            pivot = i;
    for (int i = 0; i < n; i++) /* ported */
        if (x[i] > 38)
            seen = x[i] + i;
    printf("%g at %d, %g at %d, sum %g, pivot %d, seen %.10g\n", least, first, most, last, sum, pivot, seen);
}

static void smooth(int n, int width, const double *x, double *y)
{
    double *window = malloc((width + 1) * sizeof *window);
    for (int i = 0; i < n; i++) { /* ported */
        for (int k = 0; k < width; k++)
            window[k] = x[i] * k;
        for (int k = 1; k < width; k++)
            window[k] += 0.5 * window[k - 1];
        double sum = 0;
        for (int k = 0; k < width; k++)
            sum = 0.5 * sum + window[width - 1 - k];
        y[i] = sum;
    }
    free(window);
}

static void scatter(int n, const int *place, const double *x, double *y)
{
    for (int i = 0; i < n; i++) /* ported */
        y[place[i]] = 0.5 * y[place[i]] + x[i];
}

static void scale(int n, double *y, int verbose)
{
    for (int i = 0; i < n; i++) { /* ported */
        y[i] *= 1.5;
        if (verbose) {
            double half = y[i] / 2;
            printf("%d: %g\n", i, half);
        }
    }
}

int main(int argc, char **argv)
{
    int n = 100 * (argc > 1 ? atoi(argv[1]) : 3);
    double *x = calloc(n + 1, sizeof *x), *y = calloc(n + 1, sizeof *y), sum = 0;
    int *reversed = calloc(n + 1, sizeof *reversed), *halved = calloc(n + 1, sizeof *halved);
    for (int i = 0; i < n; i++) {
        x[i] = rand() % 101 - 60;
        reversed[i] = n - 1 - i;
        halved[i] = i / 2;
    }
    extremes(n, x);
    smooth(n, argc + 4, x, y);
    for (int step = 0; step < 4; step++) {
        scatter(n, step < 2 ? reversed : halved, x, y);
        printf("step %d\n", step);
    }
    scale(n, y, 0);
    scale(n % 7, y, 1);
    for (int i = 0; i < n; i++)
        sum = 0.9999 * sum + y[i];
    printf("%.10g\n", sum);
    return 0;
}
