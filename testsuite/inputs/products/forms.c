/* Matrix products in many forms, and nests that only look like them. Each nest's first line says which it is.
 * Arguments: the rows, the columns, the terms, and `exact`, `rough` or `special` for the data; a fifth runs
 * the near misses too. Exact data are small whole numbers, whose sums are the same in any order. Special ones
 * have NaNs and infinities too. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int rows, columns;
    double *values;
} matrix;

typedef struct {
    double re, im;
} number;

static double get(const matrix *of, int row, int column)
{
    return of->values[row * of->columns + column];
}

static double dot(int count, const double *x, const double *y, int step)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += x[k] * y[k * step];
    return sum;
}

static double dot_and_one(int count, const double *x, const double *y)
{
    double sum = 1;
    for (int k = 0; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

/* ---- Products ---- */

static void textbook(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* product */
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum > 0 ? sum : sum / 4;
        }
}

static void scaled_first(int m, int n, int p, double alpha, double beta, double a[m][p], double b[p][n],
                         double c[m][n])
{
    int i, j, k;
    for (i = 0; i < m; i++) { /* product */
        for (j = 0; j < n; j++)
            c[i][j] *= beta;
        for (k = 0; k < p; k++) {
            double scaled = alpha * a[i][k];
            for (j = 0; j < n; j++)
                c[i][j] = c[i][j] + scaled * b[k][j];
        }
    }
}

static void by_calls(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* product */
        for (int j = 0; j < n; j++)
            c[i * n + j] -= 2 * dot(p, a + i * p, b + j, n);
}

static void in_batches(int count, int m, int n, int p, double **a, const double *b, double *c)
{
    for (int t = 0; t < count; t++) /* product */
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < p; k++)
                    c[(t * m + i) * n + j] += a[t * m + i][k] * b[(t * p + k) * n + j];
}

static void sum_outermost(unsigned m, unsigned n, unsigned p, const double *a, const double *b, double *c)
{
    for (unsigned k = 0; k < p; k++) /* product */
        for (unsigned j = 0; j < n; j++)
            for (unsigned i = 0; i < m; i++)
                c[i + j * m] -= b[k + j * p] * a[i + k * m] / 2;
}

static void in_structs(const matrix *a, const matrix *b, matrix *c)
{
    for (int i = 0; i < a->rows; i++) /* product */
        for (int j = 0; j < b->columns; j++) {
            double sum = 0;
            for (int k = 0; k < a->columns; k++)
                sum += get(a, i, k) * get(b, k, j);
            c->values[i * c->columns + j] = sum;
        }
}

static void in_rows(int m, int n, int p, double **a, double **b, double **c)
{
    for (int i = 0; i < m; i++) /* product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] * b[k][j];
}

static void by_pointers(int m, int n, int p, const float *a, const float *b, float *c)
{
    for (int i = 0; i < m; i++) /* product */
        for (int j = 0; j < n; j++) {
            const float *left = a + i * p, *right = b + j * p;
            float sum = 1;
            for (int k = 0; k < p; k++)
                sum += *left++ * *right++;
            c[i * n + j] = sum;
        }
}

static void wide_sums(int m, int n, int p, const float *a, const float *b, float *c)
{
    for (int i = 0; i < m; i++) /* product */
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[k * m + i] * b[k * n + j];
            c[i * n + j] = (float)sum;
        }
}

static void odd_bounds(int m, int n, int p, const number *a, const double *b, double *c)
{
    for (int i = m - 1; i >= 1; i--) /* product */
        for (int j = 1; j < n; j += 2)
            for (int k = p - 1; k >= 2; k--)
                c[i * n + j] += -a[(i - 1) * p + k].im * b[(k - 2) * n + j];
}

static void below_diagonal(int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) /* product */
        for (int k = 0; k < p; k++)
            for (int j = 0; j < i; j++)
                c[i * n + j] += a[j * p + k] * 3 * b[i * p + k] + b[j * p + k] * 3 * a[i * p + k];
}

static void mirrored(int n, int p, double a[p][n], double c[n][n])
{
    for (int i = 0; i < n; i++) { /* product */
        c[i][i] = 1;
        for (int j = i + 1; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < p; k++)
                c[i][j] += a[k][i] * a[k][j];
            c[j][i] = c[i][j];
        }
    }
}

static void trailing_block(int n, int done, double a[n][n])
{
    for (int i = done; i < n; i++) /* product */
        for (int j = done; j < n; j++)
            for (int k = 0; k < done; k++)
                a[i][j] -= a[i][k] * a[k][j];
}

/* ---- Near misses ---- */

static void in_place(int n, const double a[n][n], double b[n][n])
{
    for (int i = 0; i < n; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                b[i][j] += a[i][k] / 1024 * b[k][j];
}

static void second_store(int m, int n, int p, const double *a, const double *b, double *c, double *d)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++) {
                c[i * n + j] += a[i * p + k] * b[k * n + j];
                d[i * n + j] += c[i * n + j];
            }
}

static void second_result(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++) {
            double sum = 0, last = 0;
            for (int k = 0; k < p; k++) {
                last = a[i * p + k];
                sum += last * b[k * n + j];
            }
            c[i * n + j] = sum + last;
        }
}

static void through_pointer(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++) {
            double sum = 0, last = 0, *kept = &last;
            for (int k = 0; k < p; k++) {
                sum += a[i * p + k] * b[k * n + j];
                *kept = a[i * p + k];
            }
            c[i * n + j] += sum + last;
        }
}

static void decaying(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++) {
                sum += a[i * p + k] * b[k * n + j];
                sum /= 2;
            }
            c[i * n + j] = sum;
        }
}

static void alternating(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i * n + j] = a[i * p + k] * b[k * n + j] - c[i * n + j];
}

static void delayed(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++) {
            double before = 0;
            for (int k = 0; k < p; k++) {
                c[i * n + j] += before * b[k * n + j];
                before = a[i * p + k];
            }
        }
}

static void weighted(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * k * b[k * n + j];
}

static void skipping(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++) {
                double x = a[i * p + k], y = b[k * n + j];
                if (x < y)
                    continue;
                c[i * n + j] += x * y;
            }
}

static void growing_sums(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k <= i; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void sliding(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i + j + k] * b[k * n + j];
}

static void by_other_calls(int m, int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            c[i * n + j] += dot_and_one(p, a + i * p, b + j * p) + (i < j ? dot(p, a + i * p, b + j, n) : 0);
}

static void of_integers(int m, int n, int p, const int *a, const int *b, int *c)
{
    for (int i = 0; i < m; i++) /* no product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
}

/* ---- Running them ---- */

static const char *kind = "exact";
static long size;

static double draw(void)
{
    if (strcmp(kind, "rough") == 0)
        return rand() / (double)RAND_MAX - 0.5;
    if (strcmp(kind, "special") == 0 && rand() % 200 == 0)
        return rand() % 3 == 0 ? NAN : rand() % 2 ? INFINITY : -INFINITY;
    return rand() % 7 - 3;
}

static double *drawn(long count)
{
    double *values = malloc(sizeof(double) * (count + 1));
    for (long k = 0; k < count; k++)
        values[k] = draw();
    return values;
}

static double **drawn_rows(int rows, int columns)
{
    double **table = malloc(sizeof(double *) * (rows + 1));
    for (int i = 0; i < rows; i++)
        table[i] = drawn(columns);
    return table;
}

/* A digest of every bit, but for the signs of zeros and NaNs. */
static unsigned long mixed(unsigned long digest, double value)
{
    unsigned long bits = 1;
    if (value == value && value != 0)
        memcpy(&bits, &value, sizeof bits);
    return (digest << 7 | digest >> 57) * 31 + bits + (value == 0);
}

static void show(const char *name, const double *values)
{
    unsigned long digest = 0;
    for (long k = 0; k < size; k++)
        digest = mixed(digest, values[k]);
    printf("%s %lu\n", name, digest);
}

static void show_floats(const char *name, const float *values)
{
    unsigned long digest = 0;
    for (long k = 0; k < size; k++)
        digest = mixed(digest, values[k]);
    printf("%s %lu\n", name, digest);
}

static void run_products(int m, int n, int p, double *a, double *b)
{
    double *c = drawn(size);
    textbook(m, n, p, a, b, c);
    show("textbook", c);
    scaled_first(m, n, p, 2, 0, (void *)a, (void *)b, (void *)(c = drawn(size)));
    show("scaled_first", c);
    sum_outermost(m, n, p, a, b, c = drawn(size));
    show("sum_outermost", c);
    by_calls(m, n, p, a, b, c = drawn(size));
    show("by_calls", c);
    in_batches(2, m, n, p, drawn_rows(2 * m, p), drawn(2 * size), c = drawn(2 * size));
    show("in_batches", c + m * n / 2);
    matrix left = {m, p, a}, right = {p, n, b}, result = {m, n, drawn(size)};
    in_structs(&left, &right, &result);
    show("in_structs", result.values);
    odd_bounds(m, n, p, (number *)drawn(2 * size), b, c = drawn(size));
    show("odd_bounds", c);
    below_diagonal(m, p, a, b, c = drawn(size));
    show("below_diagonal", c);
    mirrored(n, p, (void *)b, (void *)(c = drawn(size)));
    show("mirrored", c);
    trailing_block(m, m / 2, (void *)(c = drawn(size)));
    show("trailing_block", c);

    double **rows = drawn_rows(m, n);
    in_rows(m, n, p, drawn_rows(m, p), drawn_rows(p, n), rows);
    for (int i = 0; i < m; i++)
        memcpy(c + i * n, rows[i], sizeof(double) * n);
    show("in_rows", c);

    float *x = malloc(sizeof(float) * size), *y = malloc(sizeof(float) * size),
          *z = calloc(size, sizeof(float));
    for (long k = 0; k < size; k++) {
        x[k] = (float)draw();
        y[k] = (float)draw();
    }
    by_pointers(m, n, p, x, y, z);
    show_floats("by_pointers", z);
    wide_sums(m, n, p, x, y, z);
    show_floats("wide_sums", z);
}

static void run_near_misses(int m, int n, int p, double *a, double *b)
{
    double *c = drawn(size), *d = drawn(size);
    textbook(m, n, p, c, b, c);
    show("aliased", c);
    in_place(m, (void *)a, (void *)(c = drawn(size)));
    second_store(m, n, p, a, b, c = drawn(size), d);
    show("second_store", d);
    second_result(m, n, p, a, b, c);
    through_pointer(m, n, p, a, b, c);
    show("second_result", c);
    decaying(m, n, p, a, b, c);
    show("decaying", c);
    alternating(m, n, p, a, b, c = drawn(size));
    delayed(m, n, p, a, b, c);
    weighted(m, n, p, a, b, c);
    skipping(m, n, p, a, b, c);
    growing_sums(m, a, b, c);
    sliding(m, n, p, a, b, c);
    by_other_calls(m, n, p, a, b, c);
    show("the others", c);
    int *x = malloc(sizeof(int) * size), *z = calloc(size, sizeof(int));
    for (long k = 0; k < size; k++)
        x[k] = rand() % 100;
    of_integers(m, n, p, x, x, z);
    printf("of_integers %d\n", z[m * n / 2]);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    int m = atoi(argv[1]), n = atoi(argv[2]), p = atoi(argv[3]);
    int side = m > n ? m : n;
    kind = argv[4];
    size = (side + 1L) * (side > p ? side : p) + side + 1;
    double *a = drawn(size), *b = drawn(size);
    run_products(m, n, p, a, b);
    if (argc > 5)
        run_near_misses(m, n, p, a, b);
    return 0;
}
