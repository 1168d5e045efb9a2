/* Pointers that are unset, freed or yet to be allocated where a data clause would like to name them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct grid { int n; double *u, *extra; };
struct view { double *data; };

static void scale(int n, double *a)
{
    for (int i = 0; i < n; i++) /* ported */
        a[i] = 0.5 * a[i] + i;
}

static void unset(int n, int wanted)
{
    struct grid *g = malloc(sizeof *g);
    memset(g, 0x55, sizeof *g);
    g->u = calloc(n + 1, sizeof *g->u);
    if (wanted)
        g->extra = calloc(n + 1, sizeof *g->extra);
    for (int t = 0; t < 3; t++) {
        scale(n, g->u);
        if (wanted)
            scale(n, g->extra);
    }
    printf("unset %g %g\n", g->u[n / 2], wanted ? g->extra[n / 2] : 0);
}

static void freed(int n, int wanted)
{
    double *a = calloc(n + 1000000, sizeof *a);
    if (!wanted)
        free(a);
    for (int t = 0; t < 3; t++)
        if (wanted)
            scale(n, a);
    printf("freed %g\n", wanted ? a[n / 2] : 0);
}

static void late(int n)
{
    struct grid g;
    memset(&g, 0x55, sizeof g);
    for (int t = 0; t < 3; t++) {
        if (t == 0)
            g.u = calloc(n + 1, sizeof *g.u);
        scale(n, g.u);
    }
    printf("late %g\n", g.u[n / 2]);
}

static double *kept;

static struct view view_of(void)
{
    return (struct view){kept};
}

static void seen_by_value(int n)
{
    kept = calloc(n + 1, sizeof *kept);
    struct view saved = view_of();
    for (int t = 0; t < 3; t++) {
        scale(n, kept);
        printf("value %g %g\n", view_of().data[n / 2], saved.data[n / 3]);
    }
}

/* The second call gets the first call's shorter array. */
static void regrown(int n)
{
    static double *previous;
    static int length;
    for (int t = 0; t < 2 && previous; t++)
        scale(length, previous);
    printf("regrown %g\n", previous ? previous[length / 2] : 0);
    previous = calloc(n + 1, sizeof *previous);
    length = n;
}

static double *spare;

static void take_spare(void)
{
    kept = spare;
}

/* The loops come to use arrays that they never name. */
static void replaced(int n)
{
    struct view one = {calloc(n + 1, sizeof(double))}, other = {calloc(n + 1, sizeof(double))};
    spare = calloc(n + 1, sizeof *spare);
    for (int t = 0; t < 3; t++) {
        double *a = one.data, *b = kept;
        for (int i = 0; i < n; i++) /* ported */
            a[i] += i;
        for (int i = 0; i < n; i++) /* ported */
            b[i] += t;
#pragma GCC unroll 2
        for (int i = 1; i < n; i++)
            b[i] += 0.5 * b[i - 1];
        one = other;
        take_spare();
    }
    printf("replaced %g %g\n", one.data[n / 2], kept[n / 2]);
}

/* The arrays may have no elements, or be null. */
static void empty(int n)
{
    double *a = calloc(n, sizeof *a), *b = n > 1 ? calloc(n, sizeof *b) : NULL;
    for (int t = 0; t < 3; t++) {
        scale(n, a);
        scale(b ? n : 0, b);
        fwrite(a, 1, 0, stdout);
        if (t)
            printf("empty %g %g\n", n ? a[n - 1] : 0, b ? b[1] : 0);
    }
}

/* It hands its block to its caller, so the analysis knows the block by that call. */
static double *returned(int n)
{
    double *a = NULL;
    for (int t = 0; t < 3; t++) {
        if (!a)
            a = calloc(n + 1, sizeof *a);
        putchar('.');
        for (int i = 0; i < n; i++) /* ported */
            a[i] = a[i] * a[i] + i;
    }
    return a;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100;
    unset(n, n % 2);
    freed(n, n % 2);
    late(n);
    printf("returned %g\n", returned(n)[n / 2]);
    empty(n);
    seen_by_value(n);
    replaced(n);
    regrown(n);
    regrown(n + 1000000);
    return 0;
}
