/* With an argument, two elements share a destination, and some iterations depend on others. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double twice(double x)
{
    double pair[2] = {x, x}, *copy = malloc(sizeof pair);
    memcpy(copy, pair, sizeof pair);
    x = copy[0] + copy[1];
    free(copy);
    return x;
}

int main(int argc, char **argv)
{
    int to[50];
    double a[50], b[50], last = 0, t;
    for (int i = 0; i < 50; i++)
        to[i] = a[i] = b[i] = i;
    if (argc > 1)
        to[30] = 12;
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 50; i++) { /* update */
            double own[2] = {1, 2};
            t = twice(a[to[i]]) + own[i % 2];
            a[to[i]] = t;
        }
    for (int i = 0; i < 50; i++) /* scatter */
        b[to[i]] = i;
    for (int i = 0; i < 50; i++) { /* carried */
        if (to[i] == i)
            last = a[i];
        b[i] = last;
    }
    printf("%g %g\n", a[12], b[30]);
}
