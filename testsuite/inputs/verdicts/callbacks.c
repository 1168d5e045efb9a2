/* Loops that call through a pointer with several targets, and blocks whose size only a run knows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef double function(double);
typedef struct {
    function *shape;
    double gain;
} model;

static double calls, scale = 1;

static double square(double x)
{
    return scale * x * x;
}

static double cube(double x);

static double counted(double x)
{
    return x + calls++;
}

static double integral(function *f, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) /* expect: reduction */
        sum += f((i + 0.5) / n);
    return sum;
}

static double in_order(function *f, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) /* expect: unsafe */
        sum += f(i) * i;
    return sum;
}

static double slope(function *f, double x)
{
    return f(x + 0.5) - f(x);
}

static void apply(const model *m, int n, double *restrict y)
{
    for (int i = 0; i < n; i++) /* expect: parallel */
        y[i] += m->gain * slope(m->shape, i) + slope(i % 3 ? cube : sqrt, i);
}

static double cube(double x)
{
    return x * x * x;
}

static void transpose(int n, int m, int size, const double *restrict a, double *restrict b)
{
    for (int ii = 0; ii < n; ii += size) /* expect: guarded|parallel */
        for (int jj = 0; jj < m; jj += size)
            for (int i = ii; i < ii + size && i < n; i++)
                for (int j = jj; j < jj + size && j < m; j++)
                    b[j * n + i] = a[i] + j;
    for (int ii = 0; ii < n; ii += size) /* expect: unsafe */
        for (int j = 0; j < m; j++)
            for (int i = ii; i <= ii + size && i < n; i++)
                b[j * n + i] = b[j * n + i] / 2 + ii;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 70;
    double *y = calloc(n + 1, sizeof *y), *b = calloc(5 * n + 1, sizeof *b), sum = 0;
    scale += n % 2;
    printf("%g %g %g %g\n", integral(square, n), integral(cube, n), integral(sin, n), integral(cos, n));
    printf("%g\n", in_order(square, n));
    printf("%g\n", in_order(counted, n));
    apply(&(model){square, 2}, n, y);
    apply(&(model){cube, 3}, n, y);
    transpose(n, 3 + n % 3, 2 + n % 4, y, b);
    for (int i = 0; i < 5 * n; i++)
        sum += (i % 7 + 1) * b[i];
    printf("%.10g\n", sum);
    free(y), free(b);
    return 0;
}
