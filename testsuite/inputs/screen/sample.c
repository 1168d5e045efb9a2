#include <math.h>
#include <stdio.h>
enum { N = 100000 };
double a[N], b[N];
void halve(int n, const double *from, double *to)
{
    for (int i = 0; i < n; i++)
        to[i] = 0.5 * from[i];
}
int main(int argc, char **argv)
{
    double t, sum = 0;
    int steps = argc > 1 ? 2 : 10000;
    for (int i = 0; i < N; i++) {
        t = i;
        for (int k = 0; k < steps; k++)
            t += cos(i + k);
        a[i] = t;
    }
    for (int i = 1; i < N; i++)
        a[i] = 0.5 * a[i - 1] + a[i];
    halve(N - 1, a, b);
    halve(N - 1, b, b + argc);
    for (int i = 0; i < N; i++)
        sum += b[i];
    printf("%g\n", sum);
}
