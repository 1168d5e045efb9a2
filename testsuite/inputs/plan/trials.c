/* Loops whose inner lengths come from the data, so that their time is a guess. Arguments: the iterations, and the
 * longest inner loop. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int n, *lengths;

static double series(int i)
{
    double sum = 0;
    for (int k = 0; k < lengths[i]; k++)
        for (int m = 0; m < lengths[k % n]; m++)
            sum += exp(sin(i + k * m));
    return sum;
}

static void show(const double *values)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += values[i] * (1 + i % 7);
    printf("%.10g\n", total);
}

static void handed_over(double *a, double *b)
{
    int i, best = -1, odd = -1;
    double sum = 100, most = 0, last;
    for (i = 0; i < n; i++) /* handed over: an array that is overwritten, and an index that is read afterwards */
        a[i] = series(i);
    printf("%d\n", i);
    for (int j = n - 2; j >= 1; j -= 2) /* handed over: updates in place */
        a[j] += series(j);
    for (int j = 0; j < n; j++) { /* handed over: results of every kind */
        last = series(j);
        sum += last;
        b[j % 3] += last;
        if (lengths[j] > most) {
            most = lengths[j];
            best = j;
        }
        if (j == 1)
            odd = lengths[j];
    }
    printf("%.10g %.10g %g %d %d\n", sum, last, most, best, odd);
    show(a);
    show(b);
}

static void whole(double *a)
{
    int i = 1, place = 0;
    double sum;
    for (; i < n; i++) /* whole: it starts from wherever its index is */
        a[i] += series(i);
    for (i = 0; i < n / 2; i++) { /* whole: so does a second one */
        a[place] += series(i);
        place += 2;
    }
    for (i = 0, sum = 1; i < n; i++) /* whole: the sum would be set again */
        sum += series(i);
    a[0] = 0;
    for (i = a[0]; i < n; i++) /* whole: it changes where it started */
        a[i] += 1 + series(i);
    printf("%.10g\n", sum);
    show(a);
}

int main(int argc, char **argv)
{
    n = atoi(argv[1]);
    lengths = malloc(n * sizeof *lengths);
    for (int i = 0; i < n; i++)
        lengths[i] = rand() % (atoi(argv[2]) + 1);
    double *a = calloc(n, sizeof *a), *b = calloc(n + 3, sizeof *b);
    handed_over(a, b);
    whole(a);
    return 0;
}
