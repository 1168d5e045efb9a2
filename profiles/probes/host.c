/* Measures the host for `loopwright calibrate`, and prints a line for each figure. Each time is the best of
 * several, because other programs can only make it longer. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPEATS = 5, CHAIN = 10000000, FORKS = 2000 };

static double *a, *b, *c;

static double best_seconds(void (*work)(long), long size)
{
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        double start = omp_get_wtime();
        work(size);
        best = fmin(best, omp_get_wtime() - start);
    }
    return best;
}

static void add_doubles(long count)
{
    static volatile double kept = 1e-9;
    double sum = 0, term = kept;
    for (long i = 0; i < count; i++)
        sum += term;
    kept = sum / count;
}

/* An addition of two registers takes one cycle. Some processors add a constant in none. */
static void add_integers(long count)
{
    long sum = 0, term = 1;
    __asm__ volatile("" : "+r"(term));
#pragma GCC unroll 16
    for (long i = 0; i < count; i++) {
        sum += term;
        __asm__ volatile("" : "+r"(sum));
    }
}

static void triad(long count)
{
    for (long i = 0; i < count; i++)
        a[i] = b[i] + 3 * c[i];
}

static void parallel_triad(long count)
{
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        a[i] = b[i] + 3 * c[i];
}

static void fork_and_join(long count)
{
    for (long i = 0; i < count; i++)
        parallel_triad(omp_get_max_threads());
}

static double bandwidth(void (*work)(long), double bytes)
{
    return bytes / best_seconds(work, (long)(bytes / (3 * sizeof(double))));
}

static void report(const char *name, double value)
{
    printf("%s\t%.6g\n", name, value);
}

int main(void)
{
    const double memory_bytes = 768e6;
    long count = (long)(memory_bytes / (3 * sizeof(double)));
    a = malloc(3 * count * sizeof *a);
    if (!a) {
        fprintf(stderr, "the probe needs %.0f MB of memory\n", memory_bytes / 1e6);
        return 1;
    }
    b = a + count;
    c = b + count;
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        a[i] = b[i] = c[i] = 1;

    double own = fmax((double)sysconf(_SC_LEVEL2_CACHE_SIZE), 256e3);
    double from_memory = bandwidth(triad, memory_bytes), from_shared = bandwidth(triad, 4 * own);
    /* The last level is shared with other programs, so its useful size is where the speed has fallen halfway.
     */
    double shared = 4 * own;
    while (shared < memory_bytes / 4 && from_shared > 1.2 * from_memory &&
           bandwidth(triad, 1.5 * shared) > (from_memory + from_shared) / 2)
        shared *= 1.5;

    report("host_cores", omp_get_num_procs());
    report("host_clock", CHAIN / best_seconds(add_integers, CHAIN));
    report("host_add_seconds", best_seconds(add_doubles, CHAIN) / CHAIN);
    report("host_cache_bytes", own);
    report("host_shared_bytes", shared);
    report("host_shared_bandwidth", from_shared);
    report("host_bandwidth", from_memory);
    report("host_total_bandwidth", bandwidth(parallel_triad, memory_bytes));
    report("host_fork_seconds", best_seconds(fork_and_join, FORKS) / FORKS);
    free(a);
    return 0;
}
