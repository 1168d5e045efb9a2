/* Colours and signs that alternate, strides that are unrelated or are shifts, fields that share an array,
   and a work array that is sorted. */
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static void relax(int n, double u[n][n], int first)
{
    int i, j, k, colour;
    for (j = 1, colour = first; j < n - 1; j++, colour = 3 - colour) /* expect: parallel */
        for (i = colour; i < n - 1; i += 2)
            u[j][i] = (u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1]) / 4;
    for (j = 1, colour = 1; j < n - 1; j++, colour = 4 - colour) /* expect: serial */
        for (i = colour; i < n - 1; i += 2)
            u[j][i] = (u[j - 1][i] + u[j + 1][i]) / 2;
    for (j = 1, colour = 0; j < n - 1; j++, colour ^= 1) /* expect: parallel */
        for (i = 1 + colour; i < n - 1; i += 2)
            u[j][i] = (u[j - 1][i] + u[j + 1][i]) / 2;
    for (j = 1, k = 0; j < n - 1; j++, k = (k + 1) % 3) /* expect: unsafe */
        for (i = 1 + k; i < n - 1; i += 2)
            u[j][i] = (u[j - 1][i] + u[j + 1][i]) / 2;
    for (j = 1; j < n - 1; j++) /* expect: parallel */
        for (i = 1; i < n - 1; i++)
            if ((i ^ j ^ first) & 1)
                u[j][i] = (u[j - 1][i] + u[j + 1][i]) / 2;
    for (j = 1; j < n - 1; j++) /* expect: unsafe */
        for (i = 1; i < n - 1; i++)
            if ((i ^ j) & 2)
                u[j][i] = (u[j - 1][i] + u[j + 1][i]) / 2;
    for (j = 0; j < n; j++) /* expect: guarded */
        for (i = (j + first) & 1; i < n; i += 2)
            u[j][i] = (u[(j + n - 1) % n][i] + u[(j + 1) % n][i]) / 2;
    printf("colours %d %d\n", colour, k);
}

static void signs(int n, double *y)
{
    double sign = 1, scale = 1, total = 0;
    int odd = 0;
    for (int i = 0; i < n; i++) { /* expect: reduction */
        total += sign / (2 * i + 1);
        sign = -sign;
    }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        y[i] += odd ? sign : 2;
        sign *= -1;
        odd = !odd;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        y[i] += scale;
        scale *= -0.5;
    }
    for (int i = 0; i < n; i++) { /* expect: serial */
        y[i] += sign;
        if (y[i] > 1)
            sign = -sign;
    }
    printf("signs %.10g %g %d\n", total, sign, odd);
}

static void strided(double *a, int n, int row, int plane)
{
    for (int k = 0; k < n; k++) /* expect: guarded */
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < n; i++)
                a[i + j * row + k * plane] = a[i + j * row + k * plane] / 2 + k;
}

static void shifted(double *a, int n, int bits)
{
    for (int j = 0; j < 3; j++) /* expect: guarded */
        for (int i = 0; i < n; i++)
            a[(j << bits) + i] = a[(j << bits) + i] / 2 + j;
}

static void fields(double *a, int nx, int ny, int low, int high)
{
    for (int i = low; i < high; i++) { /* expect: guarded */
        a[i + ny] = a[i] / 2 + i;
        a[i + 2 * ny] += a[i + ny];
    }
    for (int j = low; j < high; j++)       /* expect: guarded */
        for (int i = low; i < high; i++) { /* expect: guarded */
            a[i + nx * (j + ny)] = a[i + nx * j] / 2 + j;
            a[i + nx * (j + 2 * ny)] += 1;
        }
}

static void add_multiple(int n, double factor, const double *x, double *y)
{
    int odd = n % 2;
    for (int i = 0; i < odd; i++)
        y[i] += factor * x[i];
    for (int i = odd; i < n; i += 2) {
        y[i] += factor * x[i];
        y[i + 1] += factor * x[i + 1];
    }
}

static void eliminate(double *a, int n, int height, int pivot)
{
    for (int j = 1; j < n; j++) { /* expect: guarded */
        double top = a[pivot + j * height];
        a[pivot + j * height] = a[j * height];
        add_multiple(n - 1, top / 64, a + 1, a + 1 + j * height);
    }
    for (int j = 1; j < n; j++) { /* expect: guarded */
        double top = a[pivot + j * 30];
        for (int i = height - n; i < height; i++)
            a[i + j * 30] = (a[i + j * 30] + top) / 2;
    }
}

static void sort(double *a, int count)
{
    for (int done = 0; !done;) {
        done = 1;
        for (int at = 0; at < count - 1; at += a[at] < 0 ? 2 : 1)
            if (a[at] > a[at + 1]) {
                double larger = a[at];
                a[at] = a[at + 1];
                a[at + 1] = larger;
                done = 0;
            }
    }
}

static void medians(int n, const double *x, double *y)
{
    double window[3], wider[4] = {0};
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int k = 0; k < 3; k++)
            window[k] = x[i + k];
        sort(window, 3);
        y[i] = window[1];
    }
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        for (int k = 0; k < 3; k++)
            wider[k] = x[i + k];
        sort(wider, 4);
        y[i] += wider[1];
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 64 : 20, cells = 4 * (n + 8) * (n + 8);
    double *x = malloc(cells * sizeof *x), *y = calloc(n + 1, sizeof *y);
    for (int i = 0; i < cells; i++)
        x[i] = i * 37 % 101 / 16.0 - 2;
    for (int side = n + 1; side < n + 3; side++)
        relax(side, (void *)x, 1 + side % 2);
    show("relax", x, cells);
    signs(n, y);
    show("signs", y, n);
    const int strides[][2] = {{n, 3 * n}, {n * n, n}, {n, 2 * n}, {1, n}};
    for (int s = 0; s < 4; s++)
        strided(x, n, strides[s][0], strides[s][1]);
    for (int bits = 2; bits < 7; bits += 4)
        shifted(x, n, bits);
    for (int gap = n - 1; gap < n + 1; gap++) {
        fields(x, n + 2, gap, 2, n + 2);
        fields(x + cells - (n + 2) * (n + 2), n + 2, -gap, 2, n + 2);
    }
    for (int pivot = 1; pivot < 40; pivot += 33)
        for (int height = n; height < n + 4; height += 3)
            eliminate(x, n, height, pivot);
    show("strides", x, cells);
    medians(n, x, y);
    show("medians", y, n);
    free(x);
    free(y);
    return 0;
}
