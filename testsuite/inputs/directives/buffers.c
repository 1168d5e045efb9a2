/* Buffers that trade places, and near misses that end up as one. Each sweep has its own guard. */
#include <stdio.h>
#include <stdlib.h>

#define SWEEP(to, from) to[i] = 0.5 * from[i - 1] + 1
#define BUFFER calloc(n + 1, sizeof(double))

struct pair { double *now, *next; };
struct same { double *now, *next; };

static void exchange(double **a, double **b)
{
    double *t = *a;
    *a = *b;
    *b = t;
}

static void spoil(double **a, double **b)
{
    double *t = *a;
    *a = *b;
    *b = t;
    *a = t;
}

static void given_apart(int n, double *a, double *b)
{
    for (int t = 0; t < 3; t++) {
        for (int i = 1; i < n; i++) /* ported, unguarded */
            SWEEP(b, a);
        double *old = a;
        a = b;
        b = old;
    }
}

static void given_twice(int n, double *a, double *b)
{
    for (int i = 1; i < n; i++) /* ported, guarded */
        SWEEP(b, a);
}

static void members(int n)
{
    struct pair p;
    p.now = BUFFER;
    p.next = BUFFER;
    double *shared = BUFFER;
    struct same q = {shared, shared};
    for (int t = 0; t < 3; t++) {
        for (int i = 1; i < n; i++) /* ported, unguarded */
            SWEEP(p.next, p.now);
        for (int i = 1; i < n; i++) /* ported, guarded */
            SWEEP(q.next, q.now);
        exchange(&p.now, &p.next);
        exchange(&q.now, &q.next);
    }
    printf("%.9g %.9g\n", p.now[n / 2], q.now[n / 2]);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 20;
    double *a = BUFFER, *b = BUFFER, *c = BUFFER, *d = BUFFER, *e = BUFFER, *f = BUFFER, *g = BUFFER, *old;
    for (int t = 0; t < 4; t++) {
        for (int i = 1; i < n; i++) /* ported, unguarded */
            SWEEP(c, a);
        old = a;
        a = b;
        b = c;
        c = old;
        for (int i = 1; i < n; i++) /* ported, guarded */
            SWEEP(e, d);
        old = d;
        d = e;
        if (t < 2)
            e = old;
        for (int i = 1; i < n; i++) /* ported, guarded */
            SWEEP(g, f);
        spoil(&f, &g);
    }
    given_apart(n, a, b);
    given_twice(n, a, b);
    given_twice(n, c, c);
    printf("%.9g %.9g %.9g %.9g %.9g\n", a[n / 2], b[n / 2], c[n / 2], d[n / 2], f[n / 2]);
    members(n);
    return 0;
}
