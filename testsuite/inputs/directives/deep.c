/* Data behind pointers that lie in memory: rows in one block and in their own, three levels, lists in an array of
   structs, and a struct within a struct. The host reads, writes and swaps them between the loops. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int count;
    int *items;
    double total;
} list;

typedef struct {
    int size;
    double *values;
} field;

typedef struct {
    field *heat;
} model;

static double **new_slab(int rows, int columns)
{
    double **table = malloc((rows + 1) * sizeof *table);
    table[0] = calloc((size_t)rows * columns + 1, sizeof **table);
    for (int i = 1; i < rows; i++)
        table[i] = table[i - 1] + columns;
    return table;
}

static void relax(int n, double **to, double **from)
{
    for (int i = 1; i < n - 1; i++) /* ported */
        for (int j = 1; j < n - 1; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) + 1;
}

static void slabs(int n)
{
    double **now = new_slab(n, n), **next = new_slab(n, n), sum = 0;
    for (int step = 0; step < 12; step++) {
        relax(n, next, now);
        for (int i = 0; i < n; i++) /* ported */
            next[i][n - 1] = step + i;
        double **old = now;
        now = next;
        next = old;
        if (step == 5 && n > 2)
            printf("middle %.10g\n", now[n / 2][n / 2]);
        if (step == 8 && n > 2)
            now[1][1] = -40;
    }
    relax(n, now, now);
    double *flat = now[0];
    for (int k = 0; k < n * n; k++) /* ported */
        sum += flat[k] * (k % 7);
    printf("slab %.10g\n", sum);
    free(now[0]);
    free(next[0]);
    free(now);
    free(next);
}

static void cube(int n)
{
    float ***cells = malloc((n + 1) * sizeof *cells);
    double sum = 0;
    for (int i = 0; i < n; i++) {
        cells[i] = malloc(5 * sizeof **cells);
        for (int j = 0; j < 4; j++)
            cells[i][j] = malloc((n + 1) * sizeof ***cells);
    }
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < n; k++)
                cells[i][j][k] = (i + 2 * j + 3 * k) % 11;
    if (n > 1) {
        float *row = cells[0][1];
        cells[0][1] = cells[1][2];
        cells[1][2] = row;
    }
    for (int i = 0; i < n; i++) /* ported */
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < n; k++)
                sum += cells[i][j][k] * (i + j + k % 3);
    printf("cube %.10g\n", sum);
}

static void lists(int n)
{
    list *all = calloc(n + 1, sizeof *all);
    double sum = 0;
    for (int i = 0; i < n; i++) {
        all[i].count = i % 5;
        if (all[i].count)
            all[i].items = malloc(all[i].count * sizeof(int));
        for (int k = 0; k < all[i].count; k++)
            all[i].items[k] = rand() % 9;
    }
    for (int i = 0; i < n; i++) { /* ported */
        double total = 0;
        for (int k = 0; k < all[i].count; k++)
            total += all[i].items[k] * (k + 1);
        all[i].total = total;
    }
    for (int i = 0; i < n; i++) {
        sum = 0.9 * sum + all[i].total + (all[i].count ? all[i].items[0] : 0);
        free(all[i].items);
    }
    printf("lists %.10g\n", sum);
    free(all);
}

static void warm(model *m, int n)
{
    for (int i = 0; i < n; i++) /* ported */
        m->heat->values[i] += i % 3 + m->heat->size;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 20;
    slabs(n);
    cube(n);
    lists(n);
    field heat = {n, calloc(n + 1, sizeof(double))};
    model m = {&heat};
    for (int step = 0; step < 3; step++) {
        warm(&m, n);
        printf("step %d\n", step);
    }
    printf("model %.10g\n", heat.values[n / 2]);
    return 0;
}
