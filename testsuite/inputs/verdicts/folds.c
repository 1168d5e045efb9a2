/* Reductions that are not written as `s += x`, each beside a recurrence that looks like it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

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

static double plus(double a, double b) { return a + b; }
static double decay(double a, double b) { return 0.5 * a + b; }
static double larger(double a, double b) { return a > b ? a : b; }
static void keep_larger(double *m, double x) { *m = MAX(*m, x); }

static void sums(int n, const double *x, double *y)
{
    double s = 1, t;
    int i, count = 0;
    for (i = 0; i < n; i++) /* expect: reduction */
        s = plus(s, x[i]);
    for (i = 0; i < n; i++) /* expect: serial */
        s = decay(s, x[i]);
    for (i = 0; i < n; i++) /* expect: reduction */
        s = fma(x[i], y[i], s);
    for (i = 0; i < n; i++) /* expect: reduction */
        x[i] > 0 ? (s += x[i]) : count++;
    for (i = 0; i < n; i++) { /* expect: reduction */
        t = s + x[i];
        s = t;
    }
    for (i = 0; i < n; i++) { /* expect: reduction */
        double part = s;
        for (int j = 0; j < n; j++)
            part += x[j] * y[i];
        s = part;
    }
    printf("sums %.10g %d\n", s, count);
    for (i = 0; i < n; i++) { /* expect: serial */
        t = s + x[i];
        y[i] = t;
        s = t;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        t = s;
        t = t + s;
        s = t;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        s += x[i];
        if (s > 5)
            s = 0;
    }
    printf("recurrences %.10g\n", s);
}

static void extremes(int n, const double *x, double *y, int *changed)
{
    double m = -9, t = 0;
    int i, at = -1, found = 0;
    for (i = 0; i < n; i++) { /* expect: reduction */
        if (x[i] <= m)
            continue;
        m = x[i];
        at = i;
    }
    printf("skipped %g %d\n", m, at);
    for (i = 0, m = 0; i < n; i++) /* expect: reduction */
        if ((t = fabs(x[i])) > m)
            m = t;
    printf("named %g\n", m);
    for (i = 0, m = 9; i < n; i++) /* expect: reduction */
        if (x[i] < m) {
            m = x[i];
            t = 2 * m;
        }
    for (i = 0; i < n; i++) /* expect: reduction */
        if (!found && x[i] > 4)
            found = 1;
    for (i = 0; i < n; i++) /* expect: reduction */
        if (x[i] > 4)
            *changed = 1;
    printf("flags %g %d %d\n", t, found, *changed);
    for (i = 0; i < n; i++) { /* expect: serial */
        if (x[i] <= m)
            continue;
        m = x[i];
        y[i] = 1;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        if (x[i] < m)
            found = 0;
        m = x[i];
    }
    printf("sorted %d\n", found);
}

/* Each of these forgets its maximum at the NaN. The earlier values are the larger, so that shows. */
static void with_a_nan(int n, double *x, double *y)
{
    double m = 0;
    x[n / 2] = NAN;
    for (int i = 0; i < n; i++) /* expect: reduction */
        m = MAX(m, x[i] - i);
    printf("macro %g\n", m);
    m = 0;
    for (int i = 0; i < n; i++) { /* expect: reduction */
        y[i] = x[i] - i;
        m = larger(m, y[i]);
    }
    printf("function %g\n", m);
    m = 0;
    for (int i = 0; i < n; i++) /* expect: reduction */
        keep_larger(&m, x[i] - i);
    printf("pointer %g\n", m);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70, changed = 0;
    double *x = numbers(n, 1), *y = numbers(n, 2), *z = numbers(n, 3);
    sums(n, x, y);
    extremes(n, x, y, &changed);
    show("y", y, n);
    with_a_nan(n, z, y);
    free(x), free(y), free(z);
    return 0;
}
