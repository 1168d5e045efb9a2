/* A comment gives all that `check` must find at its line, as SEVERITY ID. Other lines have no finding. */
#include <omp.h>
#include <stdio.h>

#define N 1000
#define DEPTH 2
#define PRAGMA(text) _Pragma(#text)
#define SHARED_OUT PRAGMA(omp parallel for)
#define TWO_LOOPS(first, second)                                                                             \
    do {                                                                                                     \
        for (int k = 1; k < N; k++)                                                                          \
            first;                                                                                           \
        SHARED_OUT for (int k = 1; k < N; k++) second;                                                       \
    } while (0)

double a[N], b[N], m[N][N], total;
int index_of[N];

void dependences(int gap)
{
#pragma omp parallel for /* error directive-race */
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 1; j < N; j++)
            m[i][j] = m[i][j - 1];
#pragma omp parallel for collapse(DEPTH) /* error directive-race */
    for (int i = 0; i < N; i++)
        for (int j = 1; j < N; j++)
            m[i][j] = m[i][j - 1];
#pragma omp parallel for /* warning unproven-directive */
    for (int i = 0; i < N / 2; i++)
        a[i + gap] = a[i];
#pragma omp parallel for if (gap >= N / 2)
    for (int i = 0; i < N / 2; i++)
        a[i + gap] = a[i];
#pragma omp parallel for /* warning unproven-directive */
    for (int i = 1; i < N - 1; i++)
        if (index_of[i])
            a[i] = a[i - 1] + a[i + 1];
#pragma omp parallel for ordered
    for (int i = 1; i < N; i++)
#pragma omp ordered
        a[i] = a[i - 1] + 1;
#pragma omp parallel for /* error directive-race */
    for (int i = 1; i < N; i++)
#pragma omp critical
        a[i] = a[i - 1] + 1;
}

void planes(int n)
{
    static double p[2][8][8];
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        p[0][i][0] += 1;
        p[1][i][0] += 1;
    }
}

void lanes(void)
{
#pragma omp simd safelen(4)
    for (int i = 4; i < N; i++)
        a[i] = a[i - 4];
#pragma omp simd safelen(8) /* error directive-race */
    for (int i = 4; i < N; i++)
        a[i] = a[i - 4];
#pragma omp simd
    for (int i = 1; i < N; i++)
        a[i - 1] = a[i];
#pragma acc kernels loop /* note not-checked */
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1];
#pragma acc kernels loop independent /* error directive-race */
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1];
}

void from_macros(void)
{
    SHARED_OUT /* error directive-race */
        for (int i = 1; i < N; i++) a[i] = a[i - 1];
    TWO_LOOPS(a[k] = a[k - 1], b[k] = a[k]);
    TWO_LOOPS(b[k] = a[k], a[k] = a[k - 1]); /* error directive-race */
#if N < 10 || defined _OPENMP
#pragma omp parallel for
#endif
    for (int i = 1; i < N; i++)
        a[i] = a[i - 1];
}

double scalars(void)
{
    int i, j;
    double t, sum = 0, work[4];
#pragma omp parallel for /* error missing-private */
    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++)
            m[i][j] = 0;
#pragma omp parallel for /* error missing-private */
    for (i = 0; i < N; i++) {
        for (int k = 0; k < 4; k++)
            work[k] = a[i] * k;
        b[i] = work[1] + work[3];
    }
#pragma acc parallel loop
    for (i = 0; i < N; i++) {
        t = a[i];
        b[i] = t * t;
    }
#pragma omp parallel private(t)
    {
        double part = 0;
#pragma omp for
        for (i = 0; i < N; i++) {
            t = a[i];
            part += t;
        }
#pragma omp atomic
        sum += part;
#pragma omp barrier
#pragma omp single
        total += sum;
    }
#pragma omp parallel /* error directive-race */
    total += 1;
#pragma omp parallel for shared(a, sum, b) /* error missing-reduction */
    for (i = 0; i < N; i++)
        sum += a[i];
#pragma omp parallel for /* error missing-reduction */
    for (i = 0; i < N; i++) {
        sum += a[i];
#pragma omp critical
        total += b[i];
    }
#pragma acc parallel loop /* error missing-reduction */
    for (i = 0; i < N; i++)
        sum += a[i];
    return sum;
}

void not_modelled(omp_lock_t *lock)
{
#pragma omp parallel for /* note not-checked */
    for (int i = 0; i < N; i++) {
        omp_set_lock(lock);
        total += a[i];
        omp_unset_lock(lock);
    }
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for /* note not-checked */
        for (int i = 0; i < N; i++)
            b[me] += a[i];
    }
#pragma omp parallel
    {
#pragma omp for nowait /* warning unproven-directive */
        for (int i = 0; i < N; i++)
            a[i] = i;
#pragma omp single
        printf("%g\n", a[9]);
    }
}

void malformed(void)
{
#pragma omp parallel for privat(total) /* error bad-directive */
    for (int i = 0; i < N; i++)
        a[i] = 0;
#pragma omp parallel for reduction(total) /* error bad-directive */
    for (int i = 0; i < N; i++)
        total += a[i];
#pragma omp parallel for private(total /* error bad-directive */
    for (int i = 0; i < N; i++)
        a[i] = 0;
#pragma opm parallel for /* error bad-directive */
    for (int i = 0; i < N; i++)
        a[i] = 0;
#pragma omp parallel for /* error bad-directive */
    while (total < 1)
        total++;
}

int main(int argc, char **argv)
{
    omp_lock_t lock;
    dependences(argc);
    not_modelled(&lock);
    return !argv;
}

static void split(double x, double *whole, double *part)
{
    *whole = (int)x;
    *part = x - *whole;
}

static void add_to(double *total, double x)
{
    *total += x;
}

static void take_from(double *total, double x)
{
    *total -= x;
}

double through_addresses(int n, double *restrict a)
{
    double whole, part, total = 0;
#pragma omp parallel for private(whole) /* error missing-private */
    for (int i = 0; i < n; i++) {
        split(a[i], &whole, &part);
        a[i] = whole * part;
    }
#pragma omp parallel for private(whole, part) reduction(+ : total)
    for (int i = 0; i < n; i++) {
        split(a[i], &whole, &part);
        add_to(&total, whole * part);
    }
#pragma omp parallel for /* error missing-reduction */
    for (int i = 0; i < n; i++)
        add_to(&total, a[i]);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp critical
        take_from(&total, a[i]);
    }
    return total;
}

/* Neither assignment can happen. */
int in_dead_code(int n, int *restrict a)
{
    int last = 0, from = 2;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        if (n != n)
            last = last * 3 + i;
        a[i] = last;
    }
    if (from < 2) {
#pragma omp parallel for /* note not-checked */
        for (int i = from; i < n; i++)
            a[i + 1] = a[i];
    }
    return last;
}

/* The copies start at the far ends, so each thread's first value is never tried as a maximum. */
double joined_by_else(int n, const double *a)
{
    double low = 0, high = low;
#pragma omp parallel for reduction(min : low) reduction(max : high) /* warning unproven-directive */
    for (int i = 0; i < n; i++)
        if (a[i] < low)
            low = a[i];
        else if (a[i] > high)
            high = a[i];
    return high - low;
}
