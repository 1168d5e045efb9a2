/* Loads down columns beside stores along rows, written in several ways. Arguments: the rows and the columns. */
#include <stdio.h>
#include <stdlib.h>

struct image {
    int width, height;
    float *pixels;
};

static void transpose(int m, int n, double b[m][n], double a[n][m])
{
    for (int i = 0; i < m; i++) /* turned-tiles */
        for (int j = 0; j < n; j++)
            b[i][j] = a[j][i];
}

static void mix(int m, int n, double *c, const double *a, const short *weight)
{
    for (int j = 1; j < n; j++) /* turned-tiles */
        for (int i = 0; i < m; i++) {
            double x = a[j * m + i] * a[j * m + i] - a[(j - 1) * m + i] * weight[j * m + i];
            if (x < 0)
                continue;
            c[i * n + j] += x;
        }
}

static float pixel(const struct image *image, int x, int y)
{
    return image->pixels[y * image->width + x];
}

static void rotate(struct image *to, const struct image *from)
{
    for (int y = 0; y < to->height; y++) /* turned-tiles */
        for (int x = 0; x < to->width; x++)
            to->pixels[y * to->width + x] = pixel(from, y, from->height - 1 - x);
}

static void corner(int m, int n, double *b, const double *a)
{
    for (int i = 0; i < m + 40; i++) /* plain: most of these elements do not exist */
        for (int j = 0; j < n; j++)
            if (i < m)
                b[i * n + j] += a[j * m + i];
}

int main(int argc, char **argv)
{
    int m = argc > 2 ? atoi(argv[1]) : 3000, n = argc > 2 ? atoi(argv[2]) : 2000;
    double *a = malloc(m * n * sizeof *a), *b = malloc(m * n * sizeof *b);
    short *weight = malloc(m * n * sizeof *weight);
    struct image from = {m, n, malloc(m * n * sizeof(float))}, to = {n, m, malloc(m * n * sizeof(float))};
    for (int k = 0; k < m * n; k++)
        from.pixels[k] = a[k] = weight[k] = rand() % 100;
    transpose(m, n, (void *)b, (void *)a);
    mix(m, n, b, a, weight);
    rotate(&to, &from);
    corner(m, n, b, a);
    unsigned long hash = 0;
    for (int k = 0; k < m * n; k++)
        hash = hash * 1000003 + (unsigned long)b[k] + 31 * (unsigned long)to.pixels[k];
    printf("%lu\n", hash);
    return 0;
}
