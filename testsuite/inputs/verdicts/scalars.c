/* Reductions in their many spellings, beside near misses, and temporaries that are private or nearly so. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct best { double value; int at; };

static int larger(int a, int b)
{
    if (a > b)
        return a;
    return b;
}

static void add_to(double *total, double x) { *total += x; }

static void find(int n, const double *x, struct best *b)
{
    for (int i = 0; i < n; i++) /* expect: reduction */
        if (x[i] >= b->value) {
            b->at = i;
            b->value = x[i];
        }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 500, i, top = -1, found = 0, twice = 0, k = 0;
    double *x = calloc(n + 1, sizeof *x), *y = calloc(2 * n + 2, sizeof *y);
    double sum = 7, lo = 100, hi = -100, t = 0, mixed = 1, peaks[8] = {0};
    float narrow = 0;
    unsigned char parity = 0;
    struct best b = {-1, -1};

    for (i = 0; i < n; i++)
        x[i] = (i * 37 + 11) % 101 - 30;

    for (i = 0, sum = 1; i < n; i++) /* expect: reduction */
        sum = x[i] + sum - 0.5 * i;
    for (i = 0; i < n; i++) /* expect: reduction */
        add_to(&sum, x[i]);
    for (i = 0; i < n; i++) /* expect: reduction */
        sum = x[i] > 0 ? sum + x[i] : sum;
    for (i = 0; i < n; i++) /* expect: serial */
        sum = x[i] - sum;
    for (i = 0; i < n; i++) /* expect: reduction */
        top = larger(top, (int)x[i]);
    for (i = 0; i < n; i++) /* expect: reduction */
        if (x[i] > narrow && i % 3)
            narrow = x[i];
    for (i = 0; i < n; i++) /* expect: reduction */
        parity ^= i * 7;
    for (i = 0; i < n; i++) /* expect: reduction */
        if (x[i] > 69)
            found = 1;
    for (i = 0; i < n; i++) { /* expect: serial */
        mixed += x[i];
        mixed *= 0.5;
    }
    for (i = 0; i < n; i++) /* expect: unsafe */
        if (x[i] < lo)
            lo = x[i];
        else if (x[i] > hi)
            hi = x[i];
    for (i = 0; i < n; i++) /* expect: serial */
        y[i] = sum += x[i];
    for (i = 0; i < n; i++) /* expect: reduction */
        if (x[i] > peaks[i % 8])
            peaks[i % 8] = x[i];
    find(n, x, &b);

    for (i = 0; i < n; i++) { /* expect: parallel|reduction */
        double v = x[i];
        if (v > 0)
            t = sqrt(v);
        y[i] = v;
        if (v > 0)
            y[i] += t;
    }
    for (i = 0; i < n; i++) { /* expect: parallel */
        switch (i % 3) {
        case 0:
            t = 1;
            break;
        case 1:
            y[i] = 0;
        default:
            t = 2;
        }
        if (x[i] < 0)
            goto next;
        y[i] += t;
    next:;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        switch (i % 3) {
        case 0:
            t = i;
        }
        y[i] += t;
    }
    for (i = 0; i < n; i++) { /* expect: serial */
        if (x[i] < 0)
            continue;
        y[k++] += 1;
    }
    for (i = 0; i < n; i++) { /* expect: unsafe */
        y[i] += 1;
        if (x[i] > 60)
            i++;
    }
    int *alias = &twice;
    for (i = 0; i < n; i++) { /* expect: unsafe */
        twice += 1;
        y[i] += *alias;
    }
    double check = 0;
    for (i = 0; i < n; i++)
        check += (i % 17 + 1) * y[i];
    printf("%.10g %d %g %d %d %.10g %g %g %g %d %g %.10g\n", sum, top, narrow, parity, found, mixed, lo, hi,
           b.value, b.at, peaks[1] + 2 * peaks[6], check);
    free(x);
    free(y);
    return 0;
}
