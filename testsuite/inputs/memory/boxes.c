/* Stencils in three dimensions that go to and fro between two arrays. Each ends by printing a hash of every bit of
 * both arrays, whose rims differ. Arguments: the layers, the rows, the columns, and the steps. */
#include <stdio.h>
#include <stdlib.h>

static int l, m, n, steps;

static void *noise(size_t size)
{
    void *cells = malloc(l * m * n * size);
    for (int k = 0; k < l * m * n; k++)
        if (size == sizeof(float))
            ((float *)cells)[k] = rand() % 1000 / 7.0f;
        else
            ((double *)cells)[k] = rand() % 1000 / 7.0;
    return cells;
}

static void show(const char *name, const void *a, const void *b, size_t size)
{
    unsigned long hash = 0;
    for (size_t k = 0; k < l * m * n * size; k++)
        hash = hash * 1000003 + ((const unsigned char *)a)[k] + 257 * ((const unsigned char *)b)[k];
    printf("%s %lu\n", name, hash);
}

static void swapped(void)
{
    double(*u)[m][n] = noise(8), (*v)[m][n] = noise(8);
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < l - 1; i++) /* blocked */
            for (int j = 1; j < m - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    v[i][j][k] = 0.2 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] - u[i][j + 1][k] +
                                        u[i][j][k - 1] + 2 * u[i][j][k + 1]);
        double(*old)[m][n] = u;
        u = v;
        v = old;
    }
    show("swapped", u, v, 8);
}

#define AT(i, j, k) (((i) * m + (j)) * n + (k))

/* One has corners within a layer and a source, and the other goes against the order of memory. */
static void two_sweeps(void)
{
    float *a = noise(4), *b = noise(4), *source = noise(4);
    int i, j, k;
    for (int t = 0; t < steps; t += 2) {
        for (i = 1; i < l - 1; i++) /* blocked */
            for (j = 1; j < m - 1; j++)
                for (k = 1; k < n - 1; k++)
                    b[AT(i, j, k)] = 0.3f * (a[AT(i, j - 1, k + 1)] + a[AT(i, j + 1, k - 1)] + a[AT(i + 1, j, k)]) +
                                     source[AT(i, j, k)] + i;
        for (k = 1; k < n - 1; k++) /* partner */
            for (j = 1; j < m - 1; j++)
                for (i = 1; i < l - 1; i++)
                    a[AT(i, j, k)] = b[AT(i - 1, j, k)] - 0.7f * b[AT(i, j + 1, k)] + (j - 2 * k);
    }
    show("two_sweeps", a, b, 4);
}

struct field {
    size_t width, height, depth;
    double *now, *next;
};

static void relax(struct field *f)
{
    size_t layer = f->width * f->height;
    for (size_t y = 1; y < f->height - 1; y++) /* blocked */
        for (size_t z = 1; z < f->depth - 1; z++)
            for (size_t x = 1; x < f->width - 1; x++) {
                size_t at = z * layer + y * f->width + x;
                f->next[at] = (f->now[at - layer] + f->now[at + f->width] + f->now[at - 1]) / 3;
            }
    double *old = f->now;
    f->now = f->next;
    f->next = old;
}

/* The host looks in and sets a rim's cell along the way. */
static void interrupted(void)
{
    struct field f = {n, m, l, noise(8), noise(8)};
    for (int t = 0; t < 2 * steps; t++) {
        relax(&f);
        if (t == 5)
            printf("%a %a\n", f.now[AT(l / 2, m / 2, n / 2)], f.next[AT(l / 2, m / 2, n / 2)]);
        if (t == 9)
            f.next[AT(0, m / 2, n / 2)] = 5;
    }
    show("interrupted", f.now, f.next, 8);
}

/* A layer's last row reads the next layer's first, which holds points too. */
static void wrapped(void)
{
    double *u = noise(8), *v = noise(8);
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < l - 1; i++) /* alone */
            for (int j = 0; j < m; j++)
                for (int k = 1; k < n - 1; k++)
                    v[AT(i, j, k)] = (u[AT(i, j - 1, k)] + u[AT(i, j + 1, k)]) / 2;
        double *old = u;
        u = v;
        v = old;
    }
    show("wrapped", u, v, 8);
}

static void near_misses(void)
{
    double *a = noise(8), *b = noise(8);
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < l - 1; i++) /* never: a corner in another layer */
            for (int j = 1; j < m - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    b[AT(i, j, k)] = a[AT(i - 1, j - 1, k - 1)] - a[AT(i, j, k)];
        for (int i = 2; i < l - 2; i++) /* never: it reaches too far */
            for (int j = 2; j < m - 2; j++)
                for (int k = 2; k < n - 2; k++)
                    a[AT(i, j, k)] = b[AT(i, j, k - 2)] - b[AT(i, j, k + 2)];
    }
    show("near_misses", a, b, 8);
}

int main(int argc, char **argv)
{
    l = m = n = 200, steps = 100;
    if (argc > 4)
        l = atoi(argv[1]), m = atoi(argv[2]), n = atoi(argv[3]), steps = atoi(argv[4]);
    swapped();
    two_sweeps();
    interrupted();
    wrapped();
    near_misses();
    return 0;
}
