/* Extremes through macros with temporaries, time levels, ghost rows, periodic streaming, memory that called
 * functions allocate, and variables that are put back after use. Each stands beside its near misses. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double first, second, seen, other, largest;
#define LARGER(a, b) (first = (a), second = (b), first > second ? first : second)
#define LEAKY(a, b) (seen = (a), other = (b), seen > other ? seen : other)
#define LESSER(a, b) ({ __typeof__(a) a_ = (a); __typeof__(b) b_ = (b); a_ < b_ ? a_ : b_; })

typedef struct {
    int nx, ny, ghosts;
    double *v, (*law)(double);
    char name[4];
} field;
#define AT(f, i, j) (f).v[((j) + (f).ghosts) * ((f).nx + 2 * (f).ghosts) + (i) + (f).ghosts]

static const int cx[5] = {0, 1, 0, -1, 0}, cy[5] = {0, 0, 1, 0, -1};

static double half(double x)
{
    return x / 2;
}

static double third(double x)
{
    return x / 3;
}

static double noted(double x)
{
    largest = LEAKY(largest, x);
    return x;
}

static void extremes(int n, const double *x, double *y)
{
    double m = -1, low = 9;
    long check = 0;
    for (int i = 0; i < n; i++) { /* expect: reduction */
        m = LARGER(m, fabs(x[i]));
        y[i] = LARGER(x[i], 0.5);
        low = LESSER(LESSER(x[i], 0.3), low);
    }
    for (int i = 0; i < n; i++) { /* expect: serial|unknown */
        m = LEAKY(m, x[i] * i);
        y[i] += seen;
    }
    for (int i = 0; i < n; i++) /* expect: serial|unknown */
        y[i] += LEAKY(0.0, noted(x[i]));
    for (int i = 0; i < n; i++) /* expect: serial|unknown */
        low = LESSER(low + 0.1, x[i]);
    for (int i = 0; i < n; i++) /* expect: unknown */
        check = (check + i * i) % 1009;
    for (int i = 0; i < n; i++) /* expect: serial */
        check = (check * 31 + i) % 1009;
    printf("%g %g %ld\n", m, low, check);
}

static void levels(int n, const double *x, int from, int to)
{
    n = n % 20 + 3;
    double(*u)[n][n] = calloc(3, sizeof *u), (*f)[n][5] = calloc(n, sizeof *f), total = 0;
    for (int t = 0; t < 4; t++)
        for (int i = 1; i < n; i++) /* expect: parallel */
            for (int j = 1; j < n; j++)
                u[(t + 1) % 3][i][j] = u[t % 3][i - 1][j - 1] + x[i];
    for (int i = 1; i < n; i++) /* expect: guarded */
        for (int j = 0; j < n; j++)
            u[to][i][j] += u[from][i - 1][j];
    for (int t = 0; t < 2; t++)
        for (int i = 1; i < n; i++) /* expect: unsafe */
            for (int j = 0; j < n; j++)
                u[(t + 3) % 3][i][j] += u[t % 3][i - 1][j];
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = 0; j < n; j++)
            for (int q = 0; q < 5; q++)
                f[(i + cx[q] + n) % n][(j + cy[q] + n) % n][q] = u[1][i][j] + q;
    for (int i = 0; i < n; i++) /* expect: unsafe */
        for (int j = 0; j < n; j++)
            for (int q = 0; q < 5; q++)
                f[(i + cx[q] + n) % n][(j + cy[q] + n) % n][0] = u[0][i][j] + q;
    for (int k = 0; k < n * n; k++) { /* expect: parallel */
        int i = k / n, j = k - i * n;
        u[2][i][j] += f[i][j][k % 5];
    }
    for (int k = 0; k < n * n; k++)
        total += u[2][k / n][k % n] * (k % 7);
    printf("%.9g\n", total);
}

/* Once n has changed, the rows are shorter than the loop over j. */
static void changed_length(int n)
{
    double(*u)[n] = calloc(n + 2, sizeof *u);
    n++;
    for (int i = 0; i < n; i++) /* expect: unsafe */
        for (int j = 0; j < n; j++)
            ((double *)u[i])[j] = i;
    printf("%g\n", u[1][0]);
}

static void fill_ghosts(field *f)
{
    for (int i = -f->ghosts; i < f->nx + f->ghosts; i++) { /* expect: parallel|guarded */
        AT(*f, i, -1) = AT(*f, i, 0);
        AT(*f, i, f->ny) = AT(*f, i, f->ny - 1);
    }
}

static void fields(int n, const double *x)
{
    field g[2];
    for (int k = 0; k < 2; k++)
        g[k] = (field){n, 4, 1, calloc(6 * (n + 2), sizeof(double)), k ? half : third, "ice"};
    for (int t = 0, now = 0; t < 3; t++, now = 1 - now) {
        for (int j = 0; j < 4; j++) /* expect: guarded */
            for (int i = 0; i < n; i++)
                AT(g[1 - now], i, j) = g[now].law(AT(g[now], i, j - 1) + AT(g[now], i + 1, j + 1)) + x[i] +
                                       (strcmp(g[now].name, "iced") < 0) * strlen(g[now].name);
        fill_ghosts(&g[1 - now]);
    }
    printf("%.9g\n", AT(g[1], n / 2, 3) + AT(g[1], 0, -1));
}

static double *ramp(int n, double start)
{
    double *v = calloc(n + 1, sizeof *v);
    if (!v)
        exit(1);
    for (int i = 1; i <= n; i++)
        v[i] += v[i - 1] + start;
    return v;
}

static double leaks(int n, double x)
{
    double *v = ramp(n, x);
    if (x < 0)
        return 0;
    x = v[n];
    free(v);
    return x;
}

static void allocations(int n, const double *x, double *y)
{
    for (int i = 0; i < n; i++) { /* expect: parallel */
        double *kept = ramp(3, x[i]);
        for (int j = 0; j < 40; j++) {
            double *a = ramp(n, x[i] + j), *b = ramp(2, 1);
            y[i] += a[i] * b[2] + kept[j % 4];
            free(a);
            free(b);
        }
        free(kept);
    }
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = 0; j < 40; j++)
            y[i] += leaks(2, x[i]);
}

static void resets(int n, const double *x, double *y)
{
    double sum = 0, late = 1;
    int k = 0;
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = 0; j < 3; j++) {
            while (k < 4)
                sum += x[i + j + k++];
            y[i] += sum;
            sum = 0.0;
            k = 0;
        }
    for (int i = 0; i < n; i++) { /* expect: serial */
        y[i] += late += x[i];
        late = 0;
    }
    for (int i = 0; i < n; i++) { /* expect: serial|unknown */
        y[i] += sum += x[i];
        if (x[i] > 0)
            sum = 0;
    }
    sum = 0;
    for (int t = 0; t < 2; t++, sum = 5)
        for (int i = 0; i < n; i++) { /* expect: serial */
            y[i] += sum += x[i];
            sum = 0;
        }
    printf("%g %g %d\n", sum, late, k);
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 30;
    double *x = calloc(n + 30, sizeof *x), *y = calloc(n + 1, sizeof *y), total = 0;
    for (int i = 0; i < n + 30; i++)
        x[i] = sin(i);
    extremes(n, x, y);
    levels(n, x, 0, 1);
    levels(n, x, 1, 1);
    changed_length(n + 1);
    fields(n, x);
    allocations(n, x, y);
    resets(n, x, y);
    for (int i = 0; i < n; i++)
        total += y[i];
    printf("%.9g\n", total);
    return 0;
}
