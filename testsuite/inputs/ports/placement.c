/* Loops in places where a careless edit would change the program. This file is C89. */
#include <stdio.h>
#include <stdlib.h>

#define ONCE(statement) do { statement } while (0)

static double scale = 3, x[300];

static double scaled(int i)
{
    return scale * i;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, round = 0;
    register int i = 0;
    register double sum = 0;
    double scale = 0.5;

    if (n > 1)
        for (i = 0; i < n; i++) /* kernel */
            x[i] = scaled(i);
    else
        puts("small");
    printf("%d %g at line %d\n", i, x[n / 2], __LINE__);
again:
    for (i = 0; i < n; i++) /* kernel */
        sum += scale * x[i];
    printf("%g\n", sum);
    if (++round < 2)
        goto again;

#pragma GCC unroll 4
    for (i = 0; i < n; i++) x[i] += 1; /* kernel */
    printf("%g at line %d\n", x[n / 2], __LINE__);
    ONCE(for (i = 0; i < n; i++) x[i] *= 2;);
    printf("%g\n", x[n / 2]);
    return 0;
}
