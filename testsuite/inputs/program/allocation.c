#include "claims.h"

struct grid { int n; double *u, **rows; };

static void *aligned(size_t n) { void *p = NULL; if (posix_memalign(&p, 64, n)) exit(1); return p; }
static void *checked(size_t n) { void *p = aligned(n); memset(p, 0, n); return p; }
static void allocate_into(double **p) { *p = checked(80); }
static void swap(double **a, double **b) { double *t = *a; *a = *b; *b = t; }
static double *cached(void) { static double *p; if (!p) p = malloc(8); return p; }
static void *deep(int n) { return n ? deep(n - 1) : malloc(8); }

static double **new_matrix(int n)
{
    double **m = checked(n * sizeof *m);
    for (int i = 0; i < n; i++)
        m[i] = checked(n * sizeof **m);
    return m;
}

static struct grid *grid_new(int n)
{
    struct grid *g = checked(sizeof *g);
    g->u = checked(n);
    g->rows = new_matrix(n);
    return g;
}

int main(int argc, char **argv)
{
    double *a = checked(8), *b = checked(8), *c, *d;
    allocate_into(&c);
    allocate_into(&d);
    no_alias(c, d); no_alias(a, c); stays(a);
    swap(&a, &b);
    double *e = checked(8), *f = checked(8);
    swap(&e, &f);
    may_alias(a, b); no_alias(a, e);

    struct grid *g = grid_new(argc), *h = grid_new(argc);
    no_alias(g, h); no_alias(g->u, h->u); no_alias(g->rows, h->rows); no_alias(g->rows[0], h->rows[1]);
    no_alias(g->u, g->rows[0]); may_alias(g->rows[0], g->rows[1]);

    may_alias(cached(), cached());
    may_alias(deep(1), deep(2));
    return 0;
}
