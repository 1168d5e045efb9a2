/* Nests of known size. A comment on a loop gives its decision, and words that the reason must hold. */
#include <math.h>
#include <stdio.h>

#define N 3000
#define M 200

static double a[N][N], b[N][N], c[N][N], x[N], y[N], cube[M][M][M], other[M][M][M];

static void by_rows(void)
{
    for (int i = 0; i < N; i++) /* on-gpu: each (i, j); neighbouring threads differ in j */
        for (int j = 0; j < N; j++) /* inside-region: different threads */
            a[i][j] = sin(b[i][j]);
}

static void by_columns(void)
{
    for (int i = 0; i < N; i++) /* on-gpu: each (j, i); neighbouring threads differ in i */
        for (int j = 0; j < N; j++)
            a[j][i] = sin(b[j][i]);
}

static void three_axes(void)
{
    for (int i = 1; i < M - 1; i++) /* on-gpu: each (i, j, k); neighbouring threads differ in k */
        for (int j = 1; j < M - 1; j++)
            for (int k = 1; k < M - 1; k++)
                cube[i][j][k] = other[i - 1][j][k] + other[i][j + 1][k] + other[i][j][k - 1];
}

static void sibling_loops_on_one_axis(void)
{
    for (int i = 0; i < N; i++) { /* on-gpu: each (i, j) */
        for (int j = 0; j < N; j++) /* inside-region: different threads */
            c[i][j] *= 0.5;
        for (int k = 0; k < N; k++) /* inside-region: in order */
            for (int j = 0; j < N; j++) /* inside-region: different threads */
                c[i][j] += a[i][k] * b[k][j];
    }
}

static void axis_under_a_serial_loop(void)
{
    for (int i = 1; i < N; i++) /* on-gpu: each j, which runs the loop over i in order */
        for (int j = 0; j < N; j++)
            a[i][j] = 0.5 * a[i - 1][j] + b[i][j];
}

static void columns_mix(void)
{
    for (int i = 1; i < N; i++) /* holds-regions */
        for (int j = 1; j < N; j++) /* on-gpu: each j */
            a[i][j] = sin(a[i - 1][j - 1]) + exp(b[i][j]);
}

static void matrix_times_vector(void)
{
    for (int i = 0; i < N; i++) { /* on-gpu: team of threads for each i */
        double sum = 0;
        for (int j = 0; j < N; j++) /* inside-region: a team */
            sum += a[i][j] * x[j];
        y[i] = sum;
    }
}

static void parts_differ(void)
{
    for (int i = 0; i < N; i++) { /* on-gpu: as 2 kernels */
        y[i] = 1;
        for (int j = 0; j < N; j++) {
            c[i][j] = 0;
            for (int k = 0; k < N; k++)
                c[i][j] += a[k][i] * b[k][j];
        }
    }
}

static double row_norm(int i)
{
    double sum = 0;
    for (int j = 0; j < 64; j++) /* called-from-region: Only kernels call row_norm */
        sum += exp(a[i][j]);
    return sum;
}

static void calls_a_loop(void)
{
    for (int i = 0; i < N; i++) /* on-gpu */
        y[i] = row_norm(i);
}

void never_called(void)
{
    for (int i = 0; i < N; i++) /* never-runs */
        for (int j = 0; j < N; j++)
            a[i][j] = sin(b[i][j]);
}

int main(void)
{
    double weights[8];
    for (int i = 0; i < 8; i++) /* too-small */
        weights[i] = i;
    for (int step = 0; step < 50; step++) { /* holds-regions */
        by_rows();
        by_columns();
        three_axes();
        sibling_loops_on_one_axis();
        axis_under_a_serial_loop();
        columns_mix();
        matrix_times_vector();
        parts_differ();
        calls_a_loop();
        for (int i = 0; i < 500; i++) /* stays-with-data: One thread for each i */
            x[i] = y[i];
        for (int i = 1; i < 8; i++) /* stays-with-data: One thread runs the loop as written */
            x[i] = 0.5 * x[i - 1] + y[i];
    }
    for (int i = 1; i < N; i++) /* not-independent */
        x[i] = 0.5 * x[i - 1] + y[i];
    printf("%g %g %g\n", x[N - 1], cube[5][5][5], c[5][5] + weights[3]);
    return 0;
}
