/* A comment gives all that `check` must find at its line, as SEVERITY ID. Other lines have no finding. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int n;
    double *u;
} grid;

static double *filled(int n)
{
    double *a = malloc(n * sizeof *a);
    for (int i = 0; i < n; i++)
        a[i] = i;
    return a;
}

static void relax(int n, const double *u, double *v)
{
#pragma acc parallel loop present(u[0 : n], v[0 : n])
    for (int i = 1; i < n - 1; i++)
        v[i] = u[i - 1] + u[i + 1];
}

static void right_swaps(int n, int steps)
{
    double *u = filled(n), *v = filled(n);
#pragma acc data copy(u[0 : n], v[0 : n])
    for (int step = 0; step < steps; step++) {
        relax(n, u, v);
        double *old = u;
        u = v;
        v = old;
#pragma acc update self(u[1 : 1])
        u[n - 1] = u[1];
#pragma acc update device(u[n - 1 : 1])
    }
    printf("%g\n", u[n / 2]);
}

static void forgets_the_edges(int n)
{
    double *u = filled(n), *v = filled(n);
#pragma acc data copyin(u[0 : n]) copyout(v[0 : n]) /* error wrong-direction */
    relax(n, u, v);
    printf("%g\n", v[0]);
}

static void leaves_the_edges_alone(int n)
{
    double *u = filled(n), *v = filled(n);
#pragma acc data copyin(u[0 : n]) copyout(v[0 : n])
    relax(n, u, v);
    printf("%g\n", v[1]);
}

static void twice(const grid *g)
{
    double *u = g->u;
#pragma omp target teams distribute parallel for map(tofrom : u[0 : g->n]) /* warning missing-data */
    for (int i = 0; i < g->n; i++)
        u[i] *= 2; /* error stale-data */
}

static void across_calls(int n)
{
    grid g = {n, filled(n)};
#pragma omp target enter data map(to : g.u[0 : n])
    twice(&g);
    printf("%g\n", g.u[0]); /* error stale-data */
#pragma omp target exit data map(from : g.u[0 : n])
    grid h = {n, filled(n)};
#pragma omp target enter data map(to : h.u[0 : n])
    h.u[3] = 0;
    twice(&h);
#pragma omp target exit data map(delete : h.u[0 : n]) /* error wrong-direction */
    printf("%g\n", h.u[0]);
}

static void sections(int n, int m)
{
    double *a = filled(n * m), *b = filled(n);
#pragma acc parallel loop copy(a[0 : n]) /* error short-section */
    for (int i = 0; i < n * m; i++)
        a[i] += 1;
#pragma acc parallel loop copy(a[0 : n * m]) /* error missing-data */
    for (int i = 0; i < n; i++)
        a[i] += b[i];
}

static void follow(int n, grid *g, const double *a)
{
#pragma acc parallel loop copyin(g[0 : 1]) present(a[0 : n]) /* error missing-data */
    for (int i = 0; i < n; i++)
        g->u[i] = a[i];
#pragma acc parallel loop copyin(g[0 : 1]) copy(g->u[0 : n]) /* error missing-data */
    for (int i = 0; i < n; i++)
        g->u[i] = a[i];
}

static void host_addresses(int n)
{
    double *a = filled(n), *b = filled(n);
    grid g = {n, b};
#pragma acc data copy(a[0 : n], b[0 : n])
    follow(n, &g, a);
}

static void half_updates(int n)
{
    double *a = filled(n + 1), *b = filled(n + 1), *c = filled(n + 1), sum = 0;
#pragma acc data copyin(a[0 : n + 1], b[0 : n + 1], c[0 : n + 1])
    {
#pragma acc parallel loop
        for (int i = 0; i <= n; i++)
            a[i] = b[i] = c[i] = i;
#pragma acc update self(a[0 : n / 2], b[0 : n], c[0 : n / 2])
        for (int i = 0; i < n; i++)
            sum += a[i] * rand(); /* error stale-data */
        for (int i = 0; i < n; i++)
            b[i] = b[i + 1] / 2; /* error stale-data */
        for (int i = 0; i < n / 2; i++)
            sum += c[i] * rand(); /* warning stale-data */
    }
    printf("%g\n", sum);
}

static void forcing(int n, int steps, int mode)
{
    double *a = filled(n), *b = filled(n), *c = filled(n);
#pragma acc data copyin(a[0 : n], b[0 : n], c[0 : n])
    for (int t = 0; t < steps; t++) {
        if (mode == 2)
            b[0] = c[0] = t;
        if (mode == 2) {
#pragma acc update device(b[0 : 1])
        }
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            b[i] += 1; /* warning stale-data */
        if (mode == 2)
            continue;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            c[i] += 1; /* warning stale-data */
    }
#pragma acc data copyin(a[0 : n])
    for (int t = 0; t < steps; t++) {
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            a[i] += 1; /* error stale-data */
        if (t % 10 == 9)
            a[0] = t;
    }
}

static void attached_once(int n)
{
    double *u = filled(n);
    grid g = {n, u};
#pragma acc data copy(u[0 : n])
    {
#pragma acc parallel loop copyin(g) present(g.u[0 : n])
        for (int i = 0; i < n; i++)
            g.u[i] = i;
#pragma acc parallel loop copyin(g) /* error missing-data */
        for (int i = 0; i < n; i++)
            g.u[i] += i;
    }
}

static void by_rows(void)
{
    static double a[40][40];
#pragma acc data copy(a)
    for (int k = 39; k >= 0; k--) {
#pragma acc update self(a[k : 1])
        a[k][k] += 1;
#pragma acc update device(a[k : 1])
#pragma acc parallel loop
        for (int i = 0; i < k; i++)
            a[k][i] += a[k][k];
    }
}

static void empty_range(const int *range)
{
    double table[4], sum = 0;
    int first = range[0], end = range[1];
#pragma acc data create(table)
    {
#pragma acc parallel loop
        for (int i = 0; i < 4; i++)
            table[i] = i;
#pragma acc parallel loop reduction(+ : sum) if (first < end)
        for (int i = first; i < end; i++)
            sum += table[i % 4];
#pragma acc parallel loop reduction(+ : sum) if (end < first)
        for (int i = end; i < first; i++)
            sum += table[i % 4]; /* warning stale-data */
    }
    printf("%g\n", sum);
}

static int copy_until_negative(int n, const double *from, double *to)
{
    for (int i = 0; i < n; i++) {
        if (from[i] < 0)
            return i;
        to[i] = from[i];
    }
    return n;
}

static void fall_backs(int n)
{
    double *a = filled(n), *b = filled(n), *c = filled(n), *d = filled(n);
#pragma acc data copyin(a[0 : n], b[0 : n], c[0 : n])
    {
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            a[i] = b[i] = i;
        const int pays = rand() > n;
#pragma acc update self(b[0 : n]) if (!pays)
#pragma acc parallel loop if (pays)
        for (int i = 0; i < n; i++)
            b[i] += a[i]; /* error stale-data */
#pragma acc update device(b[0 : n]) if (!pays)
        copy_until_negative(n, d, c);
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            b[i] += c[i]; /* error stale-data */
    }
}

static void without_the_struct(int n, grid *g)
{
#pragma acc parallel loop copy(g->u[0 : n]) /* error missing-data */
    for (int i = 0; i < n; i++)
        g->u[i] = i;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void on_chosen_steps(int n)
{
    double *a = filled(n);
#pragma acc data copyin(a[0 : n])
    for (int step = 0; step < 5; step++) {
#pragma acc parallel loop present(a[0 : n])
        for (int i = 0; i < n; i++)
            a[i] = i % 7 + step;
        if (step == 2) {
#pragma acc update self(a[0 : n / 2])
            qsort(a, n, sizeof *a, ascending); /* error stale-data */
        }
    }
}

static void odd_subscripts(int n)
{
    if (n > 500)
        n = 500;
    double *a = filled(n), *b = filled(n), sum = 0;
#pragma acc data copyin(a[0 : n], b[0 : n])
    {
        for (int i = 0; i < n; i++) {
            a[i] += a[(i + 1) % n];
            b[i] += b[(i + 1) % n];
        }
#pragma acc update device(a[0 : n], b[0 : n - 1])
#pragma acc parallel loop present(a[0 : n], b[0 : n]) reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += a[i] + b[i]; /* error stale-data */
    }
}

static void buries_a_scatter(int n, const int *where)
{
    double *a = filled(n), sum = 0;
#pragma acc data copyin(a[0 : n], where[0 : 2])
    {
#pragma acc serial present(a[0 : n], where[0 : 2])
        for (int i = 0; i < 2; i++)
            a[where[i]] = 0;
#pragma acc update device(a[0 : n])
#pragma acc parallel loop present(a[0 : n]) reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += a[i]; /* error stale-data */
    }
}

static void shift(int n, const double *from, double *to)
{
#pragma omp parallel for /* error directive-race */
    for (int i = 0; i < n; i++)
        to[i] = from[i];
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    int n = atoi(argv[1]), m = atoi(argv[2]);
    right_swaps(n, m);
    forgets_the_edges(n);
    leaves_the_edges_alone(n);
    across_calls(n);
    sections(n, m);
    host_addresses(n);
    half_updates(n);
    forcing(n, m, rand());
    attached_once(n);
    by_rows();
    fall_backs(n);
    without_the_struct(n, &(grid){n, filled(n)});
    empty_range((int[]){rand(), rand()});
    on_chosen_steps(n);
    odd_subscripts(n);
    buries_a_scatter(n, (int[]){rand() % n, rand() % n});
    double *a = filled(n + 1);
    shift(n, a, a + 1);
}
