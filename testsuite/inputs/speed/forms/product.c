/* ../product.c, written in other ways. Arguments: the form, and then those of that program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct matrix {
    int rows, columns;
    double *at;
};
#define AT(m, i, j) (m)->at[(size_t)(i) * (m)->columns + (j)]

static void flattened(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++) /* timed: flattened */
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static void in_structs(const struct matrix *a, const struct matrix *b, struct matrix *c)
{
    for (int i = 0; i < a->rows; i++) /* timed: struct */
        for (int j = 0; j < b->columns; j++) {
            AT(c, i, j) = 0;
            for (int k = 0; k < a->columns; k++)
                AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
        }
}

static void by_rows(int n, double a[n][n], double b[n][n], double c[n][n])
{
    for (int i = 0; i < n; i++) { /* timed: reordered */
        for (int j = 0; j < n; j++)
            c[i][j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += a[i][k] * b[k][j];
    }
}

int main(int argc, char **argv)
{
    int n = atoi(argv[2]), products = atoi(argv[3]);
    double *a = malloc(sizeof *a * n * n), *b = malloc(sizeof *b * n * n), *c = malloc(sizeof *c * n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i * n + j] = (1 + (i * 7 + j * 13) % 19) / (10.0 * n);
            b[i * n + j] = (1 + (i + 3 * j) % 11) / 6.0;
        }
    for (int p = 0; p < products; p++) {
        if (strcmp(argv[1], "flattened") == 0)
            flattened(n, a, b, c);
        else if (strcmp(argv[1], "struct") == 0)
            in_structs(&(struct matrix){n, n, a}, &(struct matrix){n, n, b}, &(struct matrix){n, n, c});
        else
            by_rows(n, (double(*)[n])a, (double(*)[n])b, (double(*)[n])c);
        double *old = b;
        b = c;
        c = old;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += b[i * n + j] * (1 + (i + 2 * j) % 5);
    printf("%.8e\n", total);
    return 0;
}
