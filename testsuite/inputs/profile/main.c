#include <stdio.h>
#include <stdlib.h>
#include "parts/work.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define CLEAR(v) do { for (int k = 0; k < 3; k++) (v)[k] = 0; } while (0)

static int depth(int n)
{
    int total = 1;
    for (int i = 0; i < n; i++) /* recursive */
        total += depth(n - 1);
    return total;
}

int main(int argc, char **argv)
{
    int steps = atoi(argv[1]);
    double v[3], x = 0;
    CLEAR(v);
    EACH(step, steps) { /* steps */
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) /* tiny */
            v[k] += 1;
        x += heavy(x) + light(x);
    }
    for (int i = 0;; i++) /* left by goto */
        if (i == 6)
            goto out;
out:
    for (int i = 0; i < argc - 5; i++) /* empty */
        x++;
    fprintf(fopen("result.dat", "w"), "%g %g %d\n", x, v[0], depth(3));
    for (int i = 0; i < 9; i++) /* left by exit */
        if (i == 3)
            exit(0);
}
