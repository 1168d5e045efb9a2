/* Host loops around a ported one. A comment gives the trips that the port should announce.
 * Arguments: the form of the loop, the length, and the steps. It stops after three, unforeseeably. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STEPS (2 * steps)

struct options {
    long steps;
    struct options *more;
};

static long n, done;
static double *x;

static void count(void)
{
    if (++done == 3) {
        printf("%.6f\n", x[n / 2]);
        exit(0);
    }
}

static void step(void)
{
    for (long i = 0; i < n; i++)
        x[i] = exp(sin(x[i] + i));
    count();
}

static void downwards(const struct options *o)
{
    if (o)
        for (long t = o->steps; t >= 1; t--) { /* (double)(o->steps) */
            for (long i = 0; i < n; i++)
                x[i] = exp(sin(x[i] - i));
            count();
        }
}

static void in_time(long steps, double dt)
{
#pragma GCC unroll 1
    for (double t = 0; t < STEPS; t += dt) { /* ((double)(STEPS)) / dt */
        for (long i = 0; i < n; i++)
            x[i] = exp(cos(x[i] + i));
        count();
    }
}

static void unforeseen(const struct options *o, volatile long steps)
{
    for (long t = 0; t < o->steps; t++) {
        for (long i = 0; i < n; i++)
            x[i] = exp(sin(x[i] * i));
        count();
        if (done > 100)
            break;
    }
    for (long t = 0; t < o->steps; t++) {
        if (done > 100)
            for (long i = 0; i < n; i++)
                x[i] = exp(cos(x[i] * i));
        count();
    }
    for (long t = 0; t < steps; t++) {
        for (long i = 0; i < n; i++)
            x[i] = exp(cos(x[i] - i));
        count();
    }
    for (long t = 0; t < o->more->steps; t++) {
        for (long i = 0; i < n; i++)
            x[i] = exp(cos(x[i] + 2 * i));
        count();
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    n = atol(argv[2]);
    x = calloc(n, sizeof *x);
    long steps = atol(argv[3]);
    struct options o = {steps, &o};
    switch (argv[1][0]) {
    case 'c':
        for (long t = 0; t < steps; t++) /* (double)steps */
            step();
        break;
    case 'd':
        downwards(&o);
        break;
    case 't':
        in_time(steps, 2);
        break;
    default:
        unforeseen(&o, steps);
    }
    return 0;
}
