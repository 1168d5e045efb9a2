/* ../triad.c, written in other ways. Arguments: the form, and then those of that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct vector {
    size_t length;
    double *at;
};

static void in_structs(struct vector *a, const struct vector *b, const struct vector *c, double factor)
{
    for (size_t i = 0; i < a->length; i++) /* timed: struct */
        a->at[i] = b->at[i] + factor * c->at[i];
}

static void backwards(long n, double *a, const double *b, const double *c)
{
    for (long i = n - 1; i >= 0; i--) /* timed: reordered */
        a[i] = b[i] + 0.3 * c[i];
}

int main(int argc, char **argv)
{
    long n = atol(argv[2]);
    int sweeps = atoi(argv[3]);
    double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), *c = malloc(n * sizeof *c);
    for (long i = 0; i < n; i++) {
        b[i] = 1 + i % 7;
        c[i] = 1.0 / (1 + i % 11);
    }
    for (int s = 0; s < sweeps; s++) {
        if (strcmp(argv[1], "struct") == 0)
            in_structs(&(struct vector){n, a}, &(struct vector){n, b}, &(struct vector){n, c}, 0.3);
        else
            backwards(n, a, b, c);
        double *old = b;
        b = a;
        a = old;
    }
    double total = 0;
    for (long i = 0; i < n; i++)
        total += b[i];
    printf("%.8e\n", total);
    return 0;
}
