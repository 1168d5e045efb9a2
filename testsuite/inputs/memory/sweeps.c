/* Stencils that go to and fro between two arrays, written in several ways. Each ends by printing a hash of every
 * bit of both arrays, whose rims differ. Arguments: the rows, the columns, and the steps. */
#include <stdio.h>
#include <stdlib.h>

static int m, n, steps;

static void *noise(size_t size, int is_real)
{
    char *cells = malloc(m * n * size);
    for (int k = 0; k < m * n; k++)
        if (!is_real)
            cells[k] = rand() % 3 == 0;
        else if (size == sizeof(float))
            ((float *)cells)[k] = rand() % 1000 / 7.0f;
        else
            ((double *)cells)[k] = rand() % 1000 / 7.0;
    return cells;
}

static void show(const char *name, const void *a, const void *b, size_t size)
{
    unsigned long hash = 0;
    for (size_t k = 0; k < m * n * size; k++)
        hash = hash * 1000003 + ((const unsigned char *)a)[k] + 257 * ((const unsigned char *)b)[k];
    printf("%s %lu\n", name, hash);
}

static void swapped(void)
{
    double(*u)[n] = noise(8, 1), (*v)[n] = noise(8, 1);
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < m - 1; i++) /* blocked */
            for (int j = 1; j < n - 1; j++)
                v[i][j] = 0.3 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        double(*old)[n] = u;
        u = v;
        v = old;
    }
    show("swapped", u, v, 8);
}

/* The second sweep is another stencil, in the other loop order. */
static void two_sweeps(void)
{
    double *a = noise(8, 1), *b = noise(8, 1);
    int i, j;
    for (int t = 0; t < steps; t += 2) {
        for (i = 1; i < m - 1; i++) /* blocked */
            for (j = 1; j < n - 1; j++)
                b[i * n + j] = 0.2 * (a[i * n + j] + a[(i - 1) * n + j - 1] + a[(i + 1) * n + j + 1]) + i;
        for (j = 1; j < n - 1; j++) /* partner */
            for (i = 1; i < m - 1; i++)
                a[i * n + j] = b[(i - 1) * n + j] - 0.7 * b[i * n + j + 1] + j;
    }
    show("two_sweeps", a, b, 8);
}

static void copied_back(void)
{
    float(*u)[n] = noise(4, 1), (*v)[n] = noise(4, 1);
    for (int t = 0; t < steps; t += 2) {
        for (int i = 2; i < m - 2; i++) /* blocked */
            for (int j = 2; j < n - 2; j++)
                v[i][j] = (u[i - 2][j + 1] + u[i + 2][j - 2] + u[i][j + 2] + u[i + 1][j]) / 3;
        for (int i = 2; i < m - 2; i++) /* partner */
            for (int j = 2; j < n - 2; j++)
                u[i][j] = v[i][j];
    }
    show("copied_back", u, v, 4);
}

struct field {
    size_t width, height;
    double *now, *next, *source, weight;
};

static double around(const double *u, size_t at, size_t width)
{
    return u[at - 1] + u[at + 1] + u[at - width] + u[at + width];
}

static void relax(struct field *f)
{
    for (size_t y = 1; y < f->height - 1; y++) /* blocked */
        for (size_t x = 1; x < f->width - 1; x++) {
            size_t at = y * f->width + x;
            f->next[at] = f->weight * around(f->now, at, f->width) + f->source[at];
        }
    double *old = f->now;
    f->now = f->next;
    f->next = old;
}

/* The host looks in, sets a rim's cell and changes a weight along the way. */
static void interrupted(void)
{
    struct field f = {n, m, noise(8, 1), noise(8, 1), noise(8, 1), 0.21};
    for (int t = 0; t < 3 * steps; t++) {
        relax(&f);
        if (t == 7)
            printf("%a %a\n", f.now[m / 2 * n + n / 2], f.next[m / 2 * n + n / 2]);
        if (t == 15)
            f.next[1] = 5;
        if (t == 24)
            f.weight = 0.19;
    }
    show("interrupted", f.now, f.next, 8);
}

static void generation(unsigned char *to, const unsigned char *from)
{
    for (int i = 1; i < m - 1; i++) { /* blocked */
        const unsigned char *up = from + (i - 1) * n, *row = up + n, *down = row + n;
        for (int j = 1; j < n - 1; j++) {
            int alive = up[j - 1] + up[j] + up[j + 1] + row[j - 1] + row[j + 1] + down[j - 1] + down[j] + down[j + 1];
            if (row[j])
                to[i * n + j] = alive == 2 || alive == 3;
            else
                to[i * n + j] = alive == 3;
        }
    }
}

static void life(void)
{
    unsigned char *a = noise(1, 0), *b = noise(1, 0);
    for (int t = 0; t < steps; t += 2) {
        generation(b, a);
        generation(a, b);
    }
    show("life", a, b, 1);
}

/* A row's last point reads the next row's first, which is a point too. */
static void wrapped(void)
{
    double *u = noise(8, 1), *v = noise(8, 1);
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < m - 1; i++) /* alone */
            for (int j = 0; j < n; j++)
                v[i * n + j] = (u[i * n + j - 1] + u[i * n + j + 1]) / 2;
        double *old = u;
        u = v;
        v = old;
    }
    show("wrapped", u, v, 8);
}

static void leap(double *next, const double *now, const double *before)
{
    for (int i = 1; i < m - 1; i++) /* alone */
        for (int j = 1; j < n - 1; j++)
            next[i * n + j] = now[i * n + j - 1] + now[i * n + j + 1] - before[i * n + j];
}

/* What looks like a fixed array is one of the two. */
static void leapfrog(void)
{
    double *u = noise(8, 1), *v = noise(8, 1);
    for (int t = 0; t < steps; t += 2) {
        leap(v, u, u);
        leap(u, v, u);
    }
    show("leapfrog", u, v, 8);
}

static void near_misses(void)
{
    unsigned char *a = noise(1, 0), *b = noise(1, 0), table[] = {1, 0, 1};
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < m - 1; i++) /* never: the values decide an address */
            for (int j = 1; j < n - 1; j++)
                b[i * n + j] = table[a[i * n + j - 1] + a[i * n + j + 1]];
        for (int i = 1; i < m - 1; i++) /* never: some points keep their old values */
            for (int j = 1; j < n - 1; j++)
                if (b[i * n + j - n])
                    a[i * n + j] = b[i * n + j + n];
    }
    show("near_misses", a, b, 1);
}

int main(int argc, char **argv)
{
    m = argc > 3 ? atoi(argv[1]) : 400, n = argc > 3 ? atoi(argv[2]) : 500, steps = argc > 3 ? atoi(argv[3]) : 100;
    swapped();
    two_sweeps();
    copied_back();
    interrupted();
    life();
    wrapped();
    leapfrog();
    near_misses();
    return 0;
}
