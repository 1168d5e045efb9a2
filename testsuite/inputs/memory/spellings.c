/* Each computation comes four times: on arrays of rows, flattened, behind a struct, and in another loop order.
 * Arguments: the planes, the rows and the columns. */
#include <stdio.h>
#include <stdlib.h>

struct mesh {
    size_t nx, ny, nz;
    double *from, *to;
};

#define AT(g, z, y, x) (((z) * (g)->ny + (y)) * (g)->nx + (x))

static void cube(int l, int m, int n, double (*u)[m][n], double (*v)[m][n])
{
    for (int i = 1; i < l - 1; i++) /* strips */
        for (int j = 1; j < m - 1; j++)
            for (int k = 1; k < n - 1; k++)
                v[i][j][k] = u[i - 1][j][k] - u[i + 1][j][k] + u[i][j - 1][k] - u[i][j + 1][k] + u[i][j][k + 1];
}

static void cube_flat(int l, int m, int n, const double *u, double *v)
{
    int i, j, k, c;
    for (i = 1; i < l - 1; i++) /* strips */
        for (j = 1; j < m - 1; j++)
            for (k = 1; k < n - 1; k++) {
                c = k + n * (j + m * i);
                v[c] = u[c - m * n] - u[c + m * n] + u[c - n] - u[c + n] + u[c + 1];
            }
}

static void cube_struct(const struct mesh *g)
{
    for (size_t z = 1; z + 1 < g->nz; z++) /* strips */
        for (size_t y = 1; y + 1 < g->ny; y++)
            for (size_t x = 1; x + 1 < g->nx; x++)
                g->to[AT(g, z, y, x)] = g->from[AT(g, z - 1, y, x)] - g->from[AT(g, z + 1, y, x)] +
                                        g->from[AT(g, z, y - 1, x)] - g->from[AT(g, z, y + 1, x)] +
                                        g->from[AT(g, z, y, x + 1)];
}

static void cube_reordered(int l, int m, int n, double (*u)[m][n], double (*v)[m][n])
{
    for (int k = 1; k < n - 1; k++) /* strips */
        for (int i = l - 2; i > 0; i--)
            for (int j = 1; j < m - 1; j++)
                v[i][j][k] = u[i - 1][j][k] - u[i + 1][j][k] + u[i][j - 1][k] - u[i][j + 1][k] + u[i][j][k + 1];
}

static void square(int m, int n, double (*u)[n], double (*v)[n])
{
    for (int i = 1; i < m - 1; i++) /* strips */
        for (int j = 1; j < n - 1; j++)
            v[i][j] = u[i - 1][j] - u[i + 1][j] + u[i][j - 1] - u[i][j + 1];
}

static void square_flat(int m, int n, const double *u, double *v)
{
    for (int i = 1; i < m - 1; i++) /* strips */
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = u[(i - 1) * n + j] - u[(i + 1) * n + j] + u[i * n + j - 1] - u[i * n + j + 1];
}

static double cell(const struct mesh *g, size_t y, size_t x)
{
    return g->from[y * g->nx + x];
}

static void square_struct(const struct mesh *g)
{
    for (size_t y = 1; y + 1 < g->ny; y++) /* strips */
        for (size_t x = 1; x + 1 < g->nx; x++)
            g->to[y * g->nx + x] = cell(g, y - 1, x) - cell(g, y + 1, x) + cell(g, y, x - 1) - cell(g, y, x + 1);
}

static void square_reordered(int m, int n, double (*u)[n], double (*v)[n])
{
    for (int j = 1; j < n - 1; j++) /* strips */
        for (int i = 1; i < m - 1; i++)
            v[i][j] = u[i - 1][j] - u[i + 1][j] + u[i][j - 1] - u[i][j + 1];
}

static void columns(int m, int n, double (*u)[n], double *sum)
{
    for (int j = 0; j < n; j++) /* abreast */
        for (int i = 0; i < m; i++)
            sum[j] += u[i][j];
}

static void columns_flat(int m, int n, const double *u, double *sum)
{
    for (int j = 0; j < n; j++) { /* abreast */
        double s = sum[j];
        for (int i = 0; i < m; i++)
            s += u[i * n + j];
        sum[j] = s;
    }
}

static void columns_struct(const struct mesh *g)
{
    for (size_t x = 0; x < g->nx; x++) /* abreast */
        for (size_t y = 0; y < g->ny; y++)
            g->to[x] += cell(g, y, x);
}

static void columns_reordered(int m, int n, double (*u)[n], double *sum)
{
    for (int i = 0; i < m; i++) /* block-bins: a team cannot share out the outer loop */
        for (int j = 0; j < n; j++)
            sum[j] += u[i][j];
}

static void seidel(int m, int n, double (*v)[n])
{
    for (int i = 1; i < m - 1; i++) /* waves */
        for (int j = 1; j < n - 1; j++)
            v[i][j] = (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]) / 4;
}

static void seidel_flat(int m, int n, double *v)
{
    for (int i = 1; i < m - 1; i++) /* waves */
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = (v[(i - 1) * n + j] + v[(i + 1) * n + j] + v[i * n + j - 1] + v[i * n + j + 1]) / 4;
}

static void seidel_struct(const struct mesh *g)
{
    for (size_t y = 1; y + 1 < g->ny; y++) /* waves */
        for (size_t x = 1; x + 1 < g->nx; x++) {
            double *here = &g->to[y * g->nx + x];
            *here = (*(here - g->nx) + here[g->nx] + here[-1] + here[1]) / 4;
        }
}

static void seidel_reordered(int m, int n, double (*v)[n])
{
    for (int j = 1; j < n - 1; j++) /* waves */
        for (int i = 1; i < m - 1; i++)
            v[i][j] = (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]) / 4;
}

/* Prints a hash of the results, and clears them for the next spelling. */
static void show(size_t count, double *v)
{
    unsigned long hash = 0;
    for (size_t k = 0; k < count; k++) {
        hash = hash * 1000003 + (long)(v[k] * 1024);
        v[k] = k % 5;
    }
    printf("%lu\n", hash);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    int l = atoi(argv[1]), m = atoi(argv[2]), n = atoi(argv[3]);
    size_t all = (size_t)l * m * n;
    double *u = malloc(all * sizeof *u), *v = calloc(all, sizeof *v);
    struct mesh g = {n, m, l, u, v};
    for (size_t k = 0; k < all; k++)
        u[k] = rand() % 1000;
    show(all, v);
    cube(l, m, n, (void *)u, (void *)v);
    show(all, v);
    cube_flat(l, m, n, u, v);
    show(all, v);
    cube_struct(&g);
    show(all, v);
    cube_reordered(l, m, n, (void *)u, (void *)v);
    show(all, v);
    square(m, n, (void *)u, (void *)v);
    show(all, v);
    square_flat(m, n, u, v);
    show(all, v);
    square_struct(&g);
    show(all, v);
    square_reordered(m, n, (void *)u, (void *)v);
    show(all, v);
    columns(m, n, (void *)u, v);
    show(all, v);
    columns_flat(m, n, u, v);
    show(all, v);
    columns_struct(&g);
    show(all, v);
    columns_reordered(m, n, (void *)u, v);
    show(all, v);
    seidel(m, n, (void *)v);
    show(all, v);
    seidel_flat(m, n, v);
    show(all, v);
    seidel_struct(&g);
    show(all, v);
    seidel_reordered(m, n, (void *)v);
    show(all, v);
    return 0;
}
