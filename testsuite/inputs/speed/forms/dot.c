/* ../dot.c, written in other ways. Arguments: the form, and then those of that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct samples {
    size_t count;
    double *x, *y, shift, sum;
};

static void in_struct(struct samples *s)
{
    s->sum = 0;
    for (size_t i = 0; i < s->count; i++) /* timed: struct */
        s->sum += (s->x[i] - s->shift) * s->y[i];
}

static double backwards(long n, const double *x, const double *y, double shift)
{
    double sum = 0;
    for (long i = n - 1; i >= 0; i--) /* timed: reordered */
        sum += (x[i] - shift) * y[i];
    return sum;
}

int main(int argc, char **argv)
{
    long n = atol(argv[2]);
    int products = atoi(argv[3]);
    struct samples s = {n, malloc(n * sizeof *s.x), malloc(n * sizeof *s.y), 0, 0};
    for (long i = 0; i < n; i++) {
        s.x[i] = 1 + i % 7;
        s.y[i] = 1.0 / (1 + i % 11);
    }
    for (int p = 0; p < products; p++) {
        if (strcmp(argv[1], "struct") == 0)
            in_struct(&s);
        else
            s.sum = backwards(n, s.x, s.y, s.shift);
        s.shift = s.sum / n;
    }
    printf("%.8e\n", s.shift);
    return 0;
}
