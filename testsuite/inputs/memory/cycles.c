/* Time loops of short kernels. Arguments: the points, the steps, and which loop to run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void smooth(int n, const double *from, double *to, double weight)
{
    for (int i = 1; i < n - 1; i++)
        to[i] = from[i] + weight * (from[i - 1] - 2 * from[i] + from[i + 1]);
}

static void count(int n, long *ticks, int by)
{
    for (int i = 0; i < n; i++)
        ticks[i] = (ticks[i] * 3 + by + i) % 1000003;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), steps = atoi(argv[2]);
    int is_watched = !strcmp(argv[3], "watched"), changes = !strcmp(argv[3], "changing");
    int grows = !strcmp(argv[3], "growing");
    double *u = calloc(n, sizeof *u), *v = calloc(n, sizeof *v);
    long *ticks = calloc(n, sizeof *ticks);
    for (int i = 1; i < n - 1; i++)
        u[i] = i % 7;
    for (int t = 0; t < steps; t++) {
        smooth(n, u, v, 0.25);
        double *old = u;
        u = v;
        v = old;
        count(n, ticks, changes ? t : 1);
        if (grows && t > steps / 2)
            count(n / 2, ticks, 2);
        if (is_watched && t % 211 == 210) {
            printf("%d: %.12f %ld\n", t, u[n / 2], ticks[n / 3]);
            ticks[n / 3] = t;
        }
    }
    for (int i = 0; i < n; i++)
        printf("%.12f %ld\n", u[i], ticks[i]);
    return 0;
}
