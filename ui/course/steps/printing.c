#include <math.h>
#include <stdio.h>

#define N 1000
double x[N], y[N];

void compute(int n)
{
    for (int i = 0; i < n; i++) {
        y[i] = exp(-x[i]) * sin(x[i]);
        printf("point %d: %.12f\n", i, y[i]);
    }
}
