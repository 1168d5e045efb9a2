#include "claims.h"

double a[8], b[8], c[8];
struct pair { char name[16]; long n; double *u, *v; };
struct shifted { char pad[24]; double *first; };
struct item { int tag; struct link { struct link *next; } link; double *data; };
union word { double *pointer; long bits; };

static struct pair make(double *u, double *v) { struct pair p = {.u = u, .v = v}; return p; }
static double *second(struct pair p) { return p.v; }

int main(int argc, char **argv)
{
    struct pair p = {"", 0, a, b};
    p.name[argc] = argv[0][0];
    p.n = argc;
    may_alias(p.u, a); no_alias(p.u, p.v); stays(p.u);
    may_alias(((struct shifted *)&p)->first, a); no_alias(((struct shifted *)&p)->first, b);
    may_alias(*(double **)((char *)&p + argc), b); no_alias(*(double **)((char *)&p + argc), c);

    struct pair copy = p, moved, many[4];
    memcpy(&moved, &p, sizeof p);
    many[argc] = p;
    may_alias(copy.v, b); no_alias(copy.v, a);
    may_alias(moved.v, b); no_alias(moved.v, a);
    may_alias(many[0].u, a); no_alias(many[2].u, b);
    may_alias(second(make(a, c)), c); no_alias(second(make(a, c)), a);
    may_alias(make(b, c).u, b);

    struct item item = {0, {0}, c};
    struct link *link = &item.link;
    may_alias(((struct item *)((char *)link - 8))->data, c);

    double **table = malloc(16);
    table[0] = a;
    table = realloc(table, 32);
    may_alias(table[argc], a); no_alias(table[argc], b);

    double *walked[2] = {a, b}, **walk = walked;
    walk++;
    may_alias(*walk, b); no_alias(*walk, c);
    may_alias((&(struct pair){.v = c})->v, c);
    may_alias(({ double *t = b; t; }), b); no_alias(({ double *t = b; t; }), a);

    double *from_one = (double *)malloc(80) - 1, *halo = (double *)malloc(80) + 1;
    points_before(from_one); points_within(halo);
    return 0;
}
