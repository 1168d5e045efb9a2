/* What host code does around its loops, and loops that the ranks cannot share. It reads a size and a factor. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    int count;
    double *weights;
} site;

static void write_and_read_back(int n, double *a)
{
    FILE *log = fopen("log.txt", "a"), *file = fopen("field.bin", "w+b");
    fprintf(log, "one line\n");
    fclose(log);
    fwrite(a, sizeof *a, n, file);
    long size = ftell(file);
    fseek(file, size / 2 / sizeof *a * sizeof *a, SEEK_SET);
    size_t count = fread(a, sizeof *a, n, file);
    fclose(file);
    printf("%ld %zu %d %d\n", size, count, fopen("absent.txt", "r") == NULL, remove("field.bin"));
}

/* Ranks that read their own clocks would make different numbers of steps, and wait for each other for ever. */
static void step_for_a_while(int n, double *b)
{
    double sum = 0;
    for (clock_t start = clock(); sum == 0 || clock() - start < CLOCKS_PER_SEC / 100;)
        for (int i = 0; i < n; i++)
            sum += b[i] = 1;
}

static void results(int n, const double *a)
{
    int untouched = 2, negative = 0, bits = 5, at = 0;
    double product = 3, least = NAN;
    for (int i = 0; i < n; i++) {
        if (a[i] > 1e9)
            untouched = untouched && a[i] < 2e9;
        negative = negative || a[i] < -0.9;
        bits ^= i * i;
        product *= 1 + a[i] / 100;
    }
    for (int i = 0; i < n; i++)
        if (i > n - 3)
            least = fmin(least, a[i]);
    for (int i = 0; i < n; i++) /* whole: keeps the place of an extreme */
        if (a[i] > a[at])
            at = i;
    printf("%d %d %d %.10g %g %d\n", untouched, negative, bits, product, least, at);
}

int main(int argc, char **argv)
{
    int n = 0;
    double factor = 0, sum = 0, bins[4] = {0};
    if (scanf("%d %lf", &n, &factor) != 2) {
        fprintf(stderr, "give a size and a factor\n");
        return 3;
    }
    double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), **rows = malloc(n * sizeof *rows);
    site *sites = malloc(n * sizeof *sites);
    for (int i = 0; i < n; i++) {
        rows[i] = calloc(3, sizeof **rows);
        sites[i] = (site){0, rows[i]};
    }
    for (int i = 0; i < n; i++)
        a[i] = factor * sin(i);
    /* The rank that the argument names leaves, and the others must not wait for it. */
    if (argc > 1 && getenv("OMPI_COMM_WORLD_RANK") && !strcmp(getenv("OMPI_COMM_WORLD_RANK"), argv[1]))
        exit(0);
    write_and_read_back(n, a);
    step_for_a_while(n, b);
    results(n, a);
    memset(b, 0, n * sizeof *b);
    for (int i = 0; i < n; i++) /* whole: may update the same */
        bins[(int)fabs(a[i]) % 4] += a[i];
    for (int i = 0; i < n; i++) /* whole: whose rows lie apart */
        for (int k = 0; k < 3; k++)
            rows[i][k] = a[(i + k) % n];
    for (int i = 0; i < n; i++) /* whole: also holds pointers */
        sites[i].count = i % 3 + 1;
    for (int i = 0; i < n; i++)
        for (int k = 0; k < sites[n - 1 - i].count; k++)
            b[i] += sites[n - 1 - i].weights[k];
    for (int i = 0; i < n / 2; i++) /* parts that interleave */
        for (int k = 0; k < i % 2 + 1; k++)
            a[k * (n / 2) + i] += b[i];
    for (int i = 0; i < n; i++)
        sum += (a[i] + b[i]) * (i % 7);
    printf("%.10g %.10g\n", sum, bins[0] + 2 * bins[1]);
    return 0;
}
