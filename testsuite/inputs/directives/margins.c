/* Arrays whose lengths are hard to come by: inside their blocks, in a struct that is returned, and behind a condition. */
#include <stdio.h>
#include <stdlib.h>

enum { MARGIN = 4 };

typedef struct {
    int *shift;
    double *weight;
} stencil;

static void make_line(double **line, int n)
{
    *line = calloc(n + 2 * MARGIN, sizeof **line);
    *line += MARGIN;
}

static stencil begin_stencil(int n)
{
    stencil begun;
    begun.shift = malloc((n + 1) * sizeof *begun.shift);
    return begun;
}

static double *make_weights(int count)
{
    double *weight = malloc(++count * sizeof *weight);
    for (int k = 0; k < count; k++)
        weight[k] = 0.25 * (k + 1);
    for (int k = 0; k < count; k++)
        weight[k] *= 0.9;
    return weight;
}

/* No clause may name made.weight before it is set. */
static stencil make_stencil(int n)
{
    stencil made = begin_stencil(n);
    for (int i = 0; i < n; i++)
        made.shift[i] = i * 7 % (2 * MARGIN + 1) - MARGIN;
    if (n >= 0)
        made.weight = make_weights(2);
    else
        made.weight = make_weights(3);
    return made;
}

static void gather(int n, stencil by, const double *from, double *to)
{
    for (int i = 0; i < n; i++) /* ported */
        to[i] = 1 + by.weight[abs(by.shift[i]) % 3] * from[i + by.shift[i]];
}

static void clip(int n, const stencil *by, double *line)
{
    for (int i = 0; i < n; i++) /* ported */
        if (line[i] > 1.5)
            line[i] *= by->weight[i % 3];
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100;
    double *now, *next;
    make_line(&now, n);
    make_line(&next, n);
    stencil by = make_stencil(n);
    for (int t = 0; t < 6; t++) {
        now[-1] = now[n + MARGIN - 1] = t;
        gather(n, by, now, next);
        double *old = now;
        now = next;
        next = old;
    }
    clip(n, &by, now);
    for (int i = -MARGIN; i < n + MARGIN; i += 1 + n / 8)
        printf("%.10g\n", now[i]);
    free(now - MARGIN);
    free(next - MARGIN);
    free(by.shift);
    free(by.weight);
    return 0;
}
