/* Histograms and scattered sums, written in several ways. Arguments: the number of samples, and of bins. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct cell {
    int hits;
    double mass;
};

struct tally {
    int size;
    unsigned short *counts;
};

static long tenths[10];

static void plain(int n, const int *key, int *count)
{
    for (int i = 0; i < n; i++) /* block-bins */
        count[key[i]]++;
}

static double spelt_out(int n, const int *key, const double *x, double *sum)
{
    double all = 0;
    for (int i = 0; i < n; i++) { /* block-bins */
        sum[key[i]] = sum[key[i]] - x[i];
        tenths[(int)(x[i] * 10)] += 1L << 33;
        all += x[i];
    }
    return all;
}

static void in_structs(int n, const int *key, const double *x, struct cell *cells, struct tally *tally)
{
    for (int i = 0; i < n; i++) { /* block-bins */
        cells[key[i]].hits++;
        cells[key[i]].mass += x[i];
        tally->counts[key[i] % tally->size]--;
    }
}

static void deposit(float *grid, int at, float amount)
{
    grid[at] += amount;
}

static void by_calls(int n, const int *key, float *even, float *odd)
{
    for (int i = 0; i < n; i++) { /* block-bins */
        deposit(even, key[i], 0.5f);
        deposit(odd, key[n - 1 - i], 0.25f);
    }
}

static void in_rows(int n, int width, const int *key, const double *x, double **centres)
{
    for (int i = 0; i < n - width; i++) /* block-bins */
        for (int j = 0; j < width; j++)
            centres[key[i] % 5][j] += x[i + j];
}

static void pairs(int n, int bins, const double *x, long *apart)
{
    for (int i = 0; i < n; i++) /* block-bins */
        for (int j = i + 1; j < n; j++)
            apart[(int)(fabs(x[i] - x[j]) * bins)]++;
}

static void extremes(int n, const int *key, int *last)
{
    for (int i = 0; i < n; i++) /* plain */
        if (i > last[key[i]])
            last[key[i]] = i;
}

/* These reductions keep complex numbers in shared memory. The products are exact. */
static double turned(int n, const double *x)
{
    double complex z = 0, turn = 1;
    for (int i = 0; i < n; i++) { /* plain */
        z += x[i] * I + 1;
        turn *= x[i] < 0.5 ? I : 1;
    }
    return creal(z + turn) - cimag(z + 2 * turn);
}

static void by_columns(int rows, int columns, const double *x, int *signs)
{
    for (int j = 0; j < columns; j++) { /* plain: its teams are abreast, and the last block has just one */
        double complex z = 0;
        for (int i = 0; i < rows; i++)
            z += x[i * columns + j] * I;
        signs[1 + (cimag(z) >= 0)]++;
    }
}

#define SEVEN(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6)
#define DECLARE(k) double top##k = -1; int at##k = 0, key##k = 0, next##k = 0;
#define TRY(k) if (x[i + k] > top##k) { top##k = x[i + k]; at##k = i; key##k = key[i]; next##k = key[i + 1]; }
#define ADD(k) + at##k + key##k + next##k

static int crowded(int n, const int *key, const double *x, int *count)
{
    SEVEN(DECLARE)
    for (int i = 0; i < n - 7; i++) { /* plain: its reductions need the shared memory */
        count[key[i]]++;
        SEVEN(TRY)
    }
    return SEVEN(ADD);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, bins = argc > 2 ? atoi(argv[2]) : 20, width = 3;
    int *key = malloc(n * sizeof *key), *count = calloc(bins, sizeof *count), *last = calloc(bins, sizeof *last);
    double *x = malloc(n * sizeof *x), *sum = malloc((bins + 1) * sizeof *sum), *centres[5];
    float *even = calloc(bins, sizeof *even), *odd = calloc(bins, sizeof *odd);
    long *apart = calloc(bins, sizeof *apart);
    struct cell *cells = calloc(bins, sizeof *cells);
    struct tally tally = {7, calloc(7, sizeof *tally.counts)};
    for (int i = 0; i < n; i++) {
        key[i] = rand() % bins;
        x[i] = rand() % 1024 / 1024.0;
    }
    for (int k = 0; k <= bins; k++)
        sum[k] = -0.0;
    for (int k = 0; k < 5; k++)
        centres[k] = calloc(width, sizeof(double));

    plain(n, key, count);
    plain(n / 2, key, count);
    printf("%.17g %.17g\n", spelt_out(n, key, x, sum), turned(n, x));
    in_structs(n, key, x, cells, &tally);
    by_calls(n, key, even, odd);
    in_rows(n, width, key, x, centres);
    pairs(n / 40, bins, x, apart);
    extremes(n, key, last);
    int *signs = calloc(3, sizeof *signs), *again = calloc(bins, sizeof *again);
    by_columns(n / 201, 201, x, signs);
    int found = crowded(n / 40, key, x, again);

    for (int k = 0; k < bins; k++)
        printf("%d %.17g %d %.17g %.9g %.9g %ld %d\n", count[k], sum[k], cells[k].hits, cells[k].mass, even[k], odd[k],
               apart[k], last[k]);
    for (int k = 0; k < 15; k++)
        printf("%ld %d %.17g\n", tenths[k % 10], tally.counts[k % 7], centres[k / 3][k % 3]);
    printf("%s %d %d %d\n", signbit(sum[bins]) ? "negative" : "positive", signs[2], found, again[0]);
    return 0;
}
