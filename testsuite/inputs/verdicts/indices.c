/* Subscripts: flattened in three dimensions, blocked, collapsed, reversed, unsigned, and off a row's end. */
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static double grid[40][50];

static double checksum(const double *x, size_t n)
{
    double s = 0.0;
    for (size_t i = 0; i < n; i++)
        s += (i % 61 + 1) * x[i];
    return s;
}

static void layers(int nx, int ny, int nz, double *u, const double *v)
{
    int plane = nx * ny;
    for (int z = 1; z < nz - 1; z++) /* expect: parallel */
        for (int y = 0; y < ny; y++) /* expect: parallel */
            for (int x = 0; x < nx; x++)
                u[z * plane + y * nx + x] += v[(z + 1) * plane + y * nx + x];
    for (int z = 1; z < nz; z++) /* expect: serial */
        for (int y = 0; y < ny; y++) /* expect: parallel */
            for (int x = 0; x < nx; x++)
                u[(z * ny + y) * nx + x] = 0.5 * u[((z - 1) * ny + y) * nx + x] + 1;
    for (int x = 0; x < nx; x++) /* expect: parallel */
        for (int z = 0; z < nz; z++)
            for (int y = ny - 1; y >= 0; y--)
                u[x + nx * (y + ny * z)] = 0.5 * u[x + nx * (y + ny * z)] + y;
}

static void blocked(int n, int block, double *a)
{
    for (int start = 0; start < n; start += block) /* expect: parallel */
        for (int i = start; i < MIN(start + block, n); i++)
            a[i] = 0.5 * a[i] + i;
    for (int start = 0; start < n - 1; start += block) /* expect: serial|unknown */
        for (int i = start; i <= MIN(start + block, n - 1); i++)
            a[i] = 0.5 * a[i] + start;
}

static void eliminate(int n, double *a)
{
    for (int k = 0; k < n; k++) /* expect: serial */
        for (int i = k + 1; i < n; i++) { /* expect: parallel */
            double f = a[i * n + k] / (1000 + a[k * n + k]);
            for (int j = k; j < n; j++) /* expect: parallel */
                a[i * n + j] = a[i * n + j] - f * a[k * n + j];
        }
}

static void shortest(int n, double (*d)[n])
{
    for (int k = 0; k < n; k++) /* expect: serial */
        for (int i = 0; i < n; i++) /* expect: serial */
            for (int j = 0; j < n; j++)
                d[i][j] = 0.5 * (d[i][k] + d[k][j]);
}

static void shift(double *a, int n, int by)
{
    for (int i = 0; i < n; i++) /* expect: guarded */
        a[i] = 0.5 * a[i + by] + 1;
}

static void unsigned_sizes(unsigned rows, unsigned cols, size_t n, double *a)
{
    for (unsigned i = 0; i < rows; i++) /* expect: guarded */
        for (unsigned j = 0; j < cols; j++)
            a[i * cols + j] = 0.5 * a[i * cols + j] + j;
    for (size_t i = 1; i + 1 < n; i++) /* expect: parallel */
        for (size_t j = 1; j < n - 1; j++)
            a[i * n + j] = 0.5 * a[i * n + j] + i;
    while (rows--) /* expect: parallel */
        *a++ *= 2;
}

static void behind(double *a, size_t n, size_t by)
{
    for (size_t i = 1; i < n; i++) /* expect: guarded */
        a[i] = 0.5 * a[i + by] + 1;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 40 : 12, size = n * n * n + 2 * n + 4;
    double *u = calloc(size, sizeof *u), *v = calloc(size, sizeof *v);

    for (int c = 0; c < n * n; c++) { /* expect: parallel */
        int row = c / n, col = c % n;
        v[row * n + col] = row + 0.5 * col;
    }
    for (int i = 0; i < size; i++) /* expect: parallel */
        u[i] = v[size - 1 - i] + (i & 7) + (i >> 2);
    layers(n, n, n, u, v);
    blocked(size, 1 + n / 3, u);
    eliminate(n, u);
    shortest(n + 1, (double(*)[n + 1])u);
    shift(u, n, n);
    shift(u, n, 1);
    unsigned_sizes(n, n, n, u);
    behind(u, n, n);
    behind(u, n, -1);

    double *rest = u + 1;
    for (int i = 0; i < n; i++) /* expect: serial */
        rest[i] = 0.5 * u[i] + 1;
    rest = u + n;
    for (int i = 0; i < n; i++) /* expect: parallel */
        rest[i] = 0.5 * u[i] + 1;

    /* The first row's subscript runs on into the second. */
    for (int k = 0; k < 100; k++) /* expect: serial */
        grid[0][k] = 0.5 * grid[1][k] + k;
    for (int i = 0; i < 39; i++) /* expect: serial */
        for (int j = 0; j <= 50; j++)
            grid[i][j] = 0.5 * grid[i][j] + i;
    printf("%.10g %.10g %.10g\n", checksum(u, size), checksum(v, size), checksum(grid[0], 2000));
    free(u);
    free(v);
    return 0;
}
