/* Functions for Python to call. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { double x; float v[2]; int id; } particle;
double scaled(double x);

void axpy(int n, double a, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

static double dot(size_t n, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

void jacobi(int n, int m, int steps, double *u, double *v)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < m - 1; j++)
                v[i * m + j] = 0.25 * (u[(i - 1) * m + j] + u[(i + 1) * m + j] + u[i * m + j - 1] + u[i * m + j + 1]);
        double *old = u;
        u = v;
        v = old;
    }
}

void transpose(int n, int m, const double a[n][m], double b[restrict m][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[j][i] = a[i][j];
}

/* Host code before, between and after its kernels. */
double meddle(int n, double *x)
{
    double first = x[0];
    for (int i = 0; i < n; i++)
        x[i] = scaled(x[i]);
    x[n / 2] += first;
    for (int i = 0; i < n; i++)
        x[i] += 1;
    return x[n - 1];
}

void running_sum(int n, double *x)
{
    for (int i = 1; i < n; i++)
        x[i] += x[i - 1];
}

void gather(int n, const int *index, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] = x[index[i]];
}

void halve(int n, double *x, int limit)
{
    double copy[64];
    for (int i = 0; i < 64; i++)
        copy[i] = x[i];
    for (int i = 0; i < n; i++) {
        assert(x[i] >= 0);
        x[i] /= 2;
    }
    if (n > limit)
        exit(3);
    x[0] = copy[limit % 64];
}

void push(int n, particle *p, float dt)
{
    for (int i = 0; i < n; i++)
        p[i].x += dt * p[i].v[1] + p[i].id;
}

/* What it keeps from call to call is its own. */
static double *kept;
static const double *source;

void remember(int n, const double *x)
{
    source = x;
    kept = realloc(kept, n * sizeof *kept);
    for (int i = 0; i < n; i++)
        kept[i] = source[i] * 2;
}

void recall(int n, double *y)
{
    memcpy(y, kept, n * sizeof *y);
}

_Bool report(unsigned char small, unsigned long large, const double *maybe)
{
    printf("%d %lu %g\n", small, large, maybe ? maybe[1] : -1);
    return small > 100;
}

/* Each array is used in a way of its own, and none is written. */
static double row_sum(int m, const double *row)
{
    double sum = 0;
    for (const double *p = row; p < row + m; p++)
        sum += *p;
    return sum;
}

double reaches(int n, int step, int extra, const double *strided, const double *ring, const double *packed, const double *below,
               const double *rows, const double *edge, const double *optional, const double *backwards)
{
    double sum = 0;
    for (short i = 0; i < n; i += step)
        sum += strided[i];
    for (int i = 0; i < n; i++) {
        sum += ring[(i + 1) % n] * ring[(i - 1 + n) % n] + row_sum(3, rows + 3u * i);
        for (int j = 0; j <= i; j++)
            sum += packed[i * (i + 1) / 2 + j];
        for (int j = 0; j < i; j++)
            sum += below[(i - 1) * n + j];
        if (i > 0 && i + 1 < n)
            sum += edge[i - 1] + edge[i + 1];
        for (int j = i + 1; j < n; j++)
            sum += ring[j] - ring[i];
        if (extra)
            sum += optional[i];
    }
    for (int i = n; i-- > 0;)
        sum += backwards[i - extra / 2];
    return sum;
}

int main(void)
{
    double x[] = {1, 2, 3};
    printf("%g\n", dot(3, x, x));
}
