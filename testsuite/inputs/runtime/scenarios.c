/* Host code as a port would have it.  Usage: PROGRAM SCENARIO N
 * With LW_DEVICE=none every loop runs as written here, which gives the right output. */
#include "lw.h"

#include "launchers.h"
#include "lw_launch.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PORTED(launcher, ...)                                                                                \
    do {                                                                                                     \
        if (!launcher) {                                                                                     \
            __VA_ARGS__;                                                                                     \
            lw_after_loop();                                                                                 \
        }                                                                                                    \
    } while (0)

static long n;

static double *fill(double *a, long count)
{
    for (long i = 0; i < count; i++)
        a[i] = (double)((i * 37 + 11) % 101) + 0.25;
    return a;
}

static double *filled(long count)
{
    return fill(malloc(count * sizeof(double)), count);
}

static void print_unhooked(const double *a, long count)
{
    double sum = 0;
    for (long i = 0; i < count; i++)
        sum += a[i] * (double)(i % 13 + 1);
    printf("%.10g\n", sum);
}

static void print(const double *a, long count)
{
    lw_host_reads(a, "print");
    print_unhooked(a, count);
}

static void smooth(long count, const double *from, double *to, int class)
{
    PORTED(lw_smooth(count, from, to, class),
           for (long i = 1; i < count - 1; i++) to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3);
}

static void bump_with(long low, long high, double *a, const double *extra, int has_extra, unsigned use,
                      int has_bounds, int class)
{
    PORTED(lw_bump(low, high, a, extra, has_extra, use, has_bounds, class),
           for (long i = low; i < high; i++) a[i] += 1 + (has_extra ? extra[i] : 0));
}

static void bump(long count, double *a)
{
    bump_with(0, count, a, NULL, 0, LW_REACHED, 1, 0);
}

/* ---- Residency ---- */

static void steps_with(int class, int host_work)
{
    double *u = filled(n), *v = filled(n), *swap;
    for (int step = 0; step < 50; step++) {
        smooth(n, u, v, class);
        swap = u, u = v, v = swap;
        if (host_work == 1) {
            lw_host_writes_range(u + n / 2, 8, "corner");
            u[n / 2] += 1;
        } else if (host_work == 2) {
            lw_host_timer("timer");
        }
    }
    print(u, n);
    free(u);
    free(v);
}

static void steps(void)
{
    steps_with(0, 0);
}

static void corner(void)
{
    steps_with(0, 1);
}

static void timers(void)
{
    steps_with(0, 2);
}

static void escaped(void)
{
    steps_with(LW_ESCAPED, 1);
}

static void missing_hook(void)
{
    double *a = filled(n);
    bump(n, a);
    print_unhooked(a, n);
}

/* Hooks of every kind, kernels, memcpy and memset on random ranges of three arrays. */
static void random_ranges(void)
{
    double *arrays[3] = {filled(n), filled(n), filled(n)};
    srand(7);
    for (int step = 0; step < 3000; step++) {
        double *a = arrays[rand() % 3], *b = arrays[rand() % 3];
        long low = rand() % n, high = low + rand() % (rand() % 2 ? n - low + 1 : 2), bytes = 8 * (high - low);
        switch (rand() % 12) {
        case 0:
            lw_host_reads_range(a + low, bytes, "range");
            print_unhooked(a + low, high - low);
            break;
        case 1:
            for (long i = low; i < high; i += 1 + n / 40) {
                lw_host_writes_range(a + i, 8, "column");
                a[i] /= 2;
            }
            break;
        case 2:
            lw_host_overwrites_range(a + low, bytes, "overwrite");
            fill(a + low, high - low);
            break;
        case 3:
            if (a != b)
                lw_memcpy(a + low, b + n - high, bytes, 0, "memcpy");
            break;
        case 4:
            lw_memset(a + low, 0, bytes, 0, "memset");
            break;
        case 5:
            if (step % 8 == 0) {
                lw_host_writes_class(0, "class");
                a[low] = step;
            }
            break;
        case 6:
            smooth(high - low, a + low, b + n - high, 0);
            break;
        default:
            bump_with(low, high, a, NULL, 0, rand() % 2 ? LW_REACHED : 0, rand() % 4, 0);
        }
    }
    lw_host_reads_class(LW_EVERY_CLASS, "all");
    for (int k = 0; k < 3; k++)
        print_unhooked(arrays[k], n);
}

static void copies(void)
{
    double *u = filled(n), *v = filled(n);
    for (int step = 0; step < 20; step++) {
        smooth(n, u, v, 0);
        lw_memcpy(u + 1, v + 1, 8 * (n - 2), 0, "memcpy");
        lw_memset(v, 0, 8 * n, 0, "memset");
    }
    print(u, n);
}

/* ---- Lifetimes ---- */

static double first_global[64], second_global[64];
LW_TRACK_GLOBAL(first_global);
LW_TRACK_GLOBAL(second_global);

static void on_stack(int is_printed)
{
    double local[n];
    LW_TRACK_LOCAL(local);
    static double kept[32];
    LW_TRACK_STATIC(kept);
    bump_with(0, n, fill(local, n), NULL, 0, 0, 0, 0);
    bump_with(0, 32, kept, NULL, 0, 0, 0, 0);
    if (is_printed) {
        print(local, n);
        print(kept, 32);
    }
}

static void variables(void)
{
    on_stack(0);
    on_stack(1);
    bump_with(0, 64, first_global, NULL, 0, 0, 0, 0);
    bump_with(-64, 0, second_global + 64, NULL, 0, LW_REACHED, 1, 0);
    bump_with(-64, 0, first_global + 64, NULL, 0, LW_REACHED, 1, 0);
    lw_host_reads_class(0, "globals");
    print_unhooked(first_global, 64);
    print_unhooked(second_global, 64);
}

static void heap(void)
{
    void *aligned = NULL;
    if (posix_memalign(&aligned, 4096, 8 * n) != 0)
        exit(1);
    double *blocks[] = {aligned, calloc(n, 8), aligned_alloc(64, 64 * n), reallocarray(NULL, n, 8)};
    for (int k = 0; k < 4; k++) {
        bump_with(0, n, fill(blocks[k], n), NULL, 0, 0, 0, 0);
        double *longer = realloc(blocks[k], 8 * 3 * n);
        fill(longer + n, 2 * n);
        bump_with(0, 3 * n, longer, NULL, 0, 0, 0, 0);
        print(longer, 3 * n);
        bump(3 * n, longer);
        free(longer);
        double *again = filled(3 * n);
        bump(3 * n, again);
        print(again, 3 * n);
        free(again);
    }
}

static void *allocate_and_launch(void *result)
{
    double *a = filled(n);
    void *blocks[64] = {0};
    for (int k = 0; k < 100000; k++) {
        free(blocks[k % 64]);
        blocks[k % 64] = malloc(k % 97 ? k % 300 : 20000);
        if (k % 1000 == 0)
            bump(n, a);
    }
    *(double **)result = a;
    return NULL;
}

static void threads(void)
{
    pthread_t workers[4];
    double *results[4];
    for (int k = 0; k < 4; k++)
        pthread_create(&workers[k], NULL, allocate_and_launch, &results[k]);
    for (int k = 0; k < 4; k++) {
        pthread_join(workers[k], NULL);
        print(results[k], n);
    }
}

static double *left_for_exit;

static void print_at_exit(void)
{
    bump(n, left_for_exit);
    print(left_for_exit, n);
}

static void processes(void)
{
    left_for_exit = filled(n);
    atexit(print_at_exit);
    bump(n, left_for_exit);
    if (fork() == 0)
        exit(0);
    wait(NULL);
    bump(n, left_for_exit);
    exit(0);
}

static void keeps_errno(void)
{
    double *a = filled(n);
    errno = EDOM;
    bump_with(0, n, a, (double *)0x7000, 0, 0, 0, 0);
    lw_host_writes(a, "errno");
    printf("%d\n", errno == EDOM);
}

/* ---- Pointers ---- */

static void pointers(void)
{
    double *a = filled(n), *dummy = filled(1), *gone = (double *)0x7000;
    bump_with(0, n, a, dummy, 0, 0, 1, 0);
    bump_with(0, n, a, gone, 0, 0, 1, 0);
    bump_with(0, n, a, a, 1, LW_REACHED, 1, 0);
    for (int has_bounds = 0; has_bounds < 2; has_bounds++) {
        double *volatile before = a;
        bump_with(1, n + 1, before - 1, NULL, 0, LW_BEFORE, has_bounds, 0);
        bump_with(0, n, a, NULL, 0, LW_BEFORE, has_bounds, 0);
    }
    print(a, n);
}

static void far_before(void)
{
    double *other = filled(200), *volatile a = filled(200);
    bump_with(100, 300, a - 100, NULL, 0, LW_BEFORE, 0, 0);
    print(a, 200);
    print(other, 200);
}

static void adjacent(void)
{
    static double both[2][8];
    lw_track(both[0], sizeof both[0], NULL);
    lw_track(both[1], sizeof both[1], NULL);
    bump_with(-8, 0, both[1], NULL, 0, 0, 1, 0); /* either may be meant */
    bump_with(-8, 0, both[1], NULL, 0, LW_REACHED, 1, 0);
    bump_with(0, 4, both[1], NULL, 0, 0, 1, 0);
    print(both[0], 8);
    print(both[1], 8);
}

static void unregistered(void)
{
    double *a = fill(mmap(NULL, 8 * n, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), n);
    bump_with(0, n, a, a, 1, LW_REACHED, 1, LW_ESCAPED);
    bump_with(0, n, a, NULL, 0, 0, 1, LW_ESCAPED);
    print_unhooked(a, n);
}

static void through(struct grid **holder, int divisor, int is_safe)
{
    int i = -1;
    PORTED(
        lw_through(holder, divisor, &i), for (i = 0; is_safe && i < (*holder)->n / divisor; i++) {
            (*holder)->u[i] += i;
            (*holder)->last = (*holder)->u[i];
        });
    printf("%d\n", i);
}

static void peeks(void)
{
    struct grid *grid = malloc(sizeof *grid), *none = NULL, *wild = (struct grid *)0x7000;
    double *other = filled(n), *u = filled(n);
    *grid = (struct grid){(int)n, u, 0};
    through(&grid, 1, 1);
    through(&grid, 2, 1);
    lw_host_writes(grid, "swap");
    printf("%d %g\n", grid->u == u, grid->last);
    grid->u = other;
    through(&grid, 1, 1);
    through(&none, 1, 0);
    through(&wild, 1, 0);
    through(&grid, 0, 0);
    print_unhooked(u, n);
    print_unhooked(other, n);
}

static double **new_rows(long count, long room, long width)
{
    double **rows = calloc(room, sizeof *rows);
    for (long i = 0; i < count; i++)
        rows[i] = filled(width);
    return rows;
}

static void add_rows(long count, long width, double **to, double **from, int has_bounds)
{
    PORTED(lw_rows_add(count, width, to, from, has_bounds),
           for (long i = 0; i < count; i++) for (long j = 0; j < width; j++) to[i][j] += from[i][j]);
}

static void print_rows(long count, long width, double **rows)
{
    double sum = 0;
    lw_host_reads_class(2, "rows");
    for (long i = 0; i < count; i++)
        for (long j = 0; j < width; j++)
            sum += rows[i][j] * (double)((i + j) % 5);
    printf("%.10g\n", sum);
}

static void rows(void)
{
    double **a = new_rows(n, n, 3), **b = new_rows(n, n, 3);
    for (int step = 0; step < 6; step++)
        add_rows(n - step, 3, step % 2 ? a : b, step % 2 ? b : a, 1);
    print_rows(n, 3, a);
}

static void changing_rows(void)
{
    double **a = new_rows(n, n, 4), **b = new_rows(0, n, 4), *block = filled(4 * n), *first = a[0];
    for (long i = 0; i < n; i++)
        b[i] = block + 4 * i;
    add_rows(n, 4, a, b, 1);
    add_rows(n, 4, b, a, 1);
    add_rows(n, 4, b, b, 1);
    lw_host_writes(a, "swap");
    a[0] = a[n - 1];
    add_rows(n, 4, a, b, 1); /* a row twice */
    add_rows(n - 1, 4, a, b, 1);
    lw_host_writes(a, "swap");
    a[n - 1] = first;
    free(a[1]);
    a[1] = filled(4);
    add_rows(n, 4, a, b, 1);
    lw_host_writes(b, "overlap");
    b[1] = block + 2;
    add_rows(n, 2, b, a, 1);
    add_rows(n, 4, b, a, 1); /* rows that overlap at this width */
    print_rows(n, 4, a);
    print_rows(n, 4, b);
}

/* The slots past n hold a wild pointer, one to libc's memory, and one to a block that no hook covers. */
static void junk_slots(void)
{
    double **a = new_rows(n, n + 3, 4), **b = new_rows(n, n, 4), *stranger = filled(4);
    a[n] = (double *)0x1234567;
    a[n + 1] = (double *)stdout;
    a[n + 2] = stranger;
    for (int step = 0; step < 3; step++) {
        add_rows(n, 4, a, b, 0);
        stranger[1] += 5;
        print_rows(n, 4, a);
        print_unhooked(stranger, 4);
    }
    add_rows(n, 4, a, b, 0);
    stranger[2] += 5;
    bump(4, stranger);
    print_rows(n, 4, a);
    print(stranger, 4);
}

static void cube(void)
{
    int ***cells = malloc(n * sizeof *cells);
    long sum = 0;
    for (long k = 0; k < n * n; k++) {
        if (k % n == 0)
            cells[k / n] = malloc(n * sizeof **cells);
        cells[k / n][k % n] = calloc(n, sizeof(int));
    }
    for (int step = 0; step < 3; step++)
        PORTED(lw_cube(n, cells),
               for (long k = 0; k < n * n * n; k++) cells[k / n / n][k / n % n][k % n] += k);
    lw_host_reads_class(5, "cube");
    for (long k = 0; k < n * n * n; k++)
        sum += cells[k / n / n][k / n % n][k % n] * (k % 3);
    printf("%ld\n", sum);
}

static void bodies(void)
{
    struct body *all = calloc(n, sizeof *all);
    for (long k = 0; k < n; k++)
        all[k] = (struct body){(double)k, k % 3 ? filled(4) : NULL, 0};
    for (int step = 0; step < 4; step++) {
        PORTED(
            lw_bodies(n, all), for (long k = 0; k < n; k++) {
                all[k].mass *= 1.5;
                if (all[k].trail)
                    all[k].trail[all[k].steps] = all[k].mass;
                all[k].steps++;
            });
        lw_host_reads_range((char *)&all[1].trail + 3, 2, "half a pointer");
    }
    lw_host_reads(all, "bodies");
    for (long k = 1; k < n; k += 3) {
        printf("%g %d\n", all[k].mass, all[k].steps);
        print(all[k].trail, 4);
    }
}

/* ---- Guards and fall-backs ---- */

static void overlap(void)
{
    double *a = filled(2 * n);
    smooth(n, a, a + n, 0);
    smooth(n, a + n, a + n - 1, 0);
    smooth(n, a + n, a, 0);
    print(a, 2 * n);
}

static void scatter(const int *index, double *a, int is_ascending)
{
    PORTED(lw_scatter(n, index, a, is_ascending), for (long k = 0; k < n; k++) a[index[k]] += k);
}

static void indices(void)
{
    int *index = malloc(n * sizeof *index);
    double *a = filled(100 * n);
    for (int spread = 1; spread <= 100; spread += 99) {
        lw_host_writes(index, "index");
        for (long k = 0; k < n; k++)
            index[k] = (int)k * spread;
        scatter(index, a, 1);
        lw_host_writes_range(index, 8, "swap");
        index[0] = spread, index[1] = 0;
        scatter(index, a, 0);
        scatter(index, a, 1); /* out of order */
        lw_host_writes_class(9, "repeat");
        index[n - 1] = 0;
        scatter(index, a, 0); /* a repeat */
    }
    print(a, 100 * n);
}

static void nested(void)
{
    double *a = filled(n);
    bump(n, a);
    PORTED(lw_smooth(n, a, a, 0), bump(n - 2, a + 1); a[1] = 4);
    bump(n, a);
    print(a, n);
}

static void crowded(void)
{
    double *a = filled(n), *b = filled(n), *c = filled(n), *huge = filled(4 * n);
    for (int step = 0; step < 3; step++) {
        smooth(n, a, b, 0);
        smooth(n, b, c, 0);
        smooth(n, c, a, 0);
    }
    bump(4 * n, huge);
    smooth(n, a, b, 0);
    print(b, n);
    print(huge, 4 * n);
}

/* ---- Choosing a side ---- */

static void tiny(void)
{
    smooth_seconds = 1e-7;
    steps();
}

static void small_between_large(void)
{
    double *u = filled(n), *v = filled(n);
    bump_seconds = 1e-8;
    bump(4, u);
    smooth_seconds = 1;
    for (int step = 0; step < 5; step++) {
        smooth(n, u, v, 0);
        bump_with(0, 4, v, NULL, 0, 0, 0, 0);
    }
    for (int step = 0; step < 2000; step++)
        bump_with(0, 4, v, NULL, 0, 0, 0, 0);
    print(v, n);
}

/* Each step takes 10 ms on the host, and claims a tenth of that. */
static void adding_up(void)
{
    double *a = filled(n);
    bump_seconds = 1e-3;
    for (int step = 0; step < 120; step++)
        PORTED(lw_bump(0, n, a, NULL, 0, 0, 0, 0), for (long i = 0; i < n; i++) a[i] += 1; usleep(10000));
    print(a, n);
}

/* ---- Kernels' helpers ---- */

static void reductions(void)
{
    double *a = filled(n);
    struct summary s = {0.5, -1, -2, -3, 4, 5, 50};
    struct bins bins = {0};
    PORTED(
        lw_summarise(n, a, &s), for (long k = 0; k < n; k++) {
            s.sum += a[k];
            s.least = a[k] < s.least ? (float)a[k] : s.least;
            if (a[k] > s.most)
                s.most = a[k], s.where = k;
            if (a[k] < 3)
                s.latest = a[k] + k, s.count++, s.bits ^= (unsigned char)k;
        });
    printf("%.17g %g %g %ld %ld %d %g\n", s.sum, s.most, s.latest, s.where, s.count, s.bits, s.least);
    PORTED(
        lw_bin(n, a, &bins), for (long k = 0; k < n; k++) {
            int b = (int)a[k] % 7;
            bins.counts[b]++;
            bins.weights[b] += a[k];
            bins.bytes[b] += 3;
            bins.least[b] = -k % 1000 < bins.least[b] ? -k % 1000 : bins.least[b];
            bins.most[b] = a[k] > bins.most[b] ? a[k] : bins.most[b];
            bins.bits[b] ^= k * k;
        });
    for (int b = 0; b < 7; b++)
        printf("%d %.17g %d %d %g %lld\n", bins.counts[b], bins.weights[b], bins.bytes[b], bins.least[b],
               bins.most[b], bins.bits[b]);
}

static void float_sum(void)
{
    float *a = malloc(n * sizeof *a), sum = 1;
    for (long k = 0; k < n; k++)
        a[k] = 0.1F;
    PORTED(lw_float_sum(n, a, &sum), for (long k = 0; k < n; k++) sum += a[k]);
    printf("%.9g\n", sum);
}

static void normalise(long count, long width, enum fault fault)
{
    double *a = filled(count * width);
    PORTED(
        lw_normalise(count, width, a, fault), for (double *row = a; row < a + count * width; row += width) {
            double sum = 0;
            for (long j = 0; j < width; j++)
                sum += row[j];
            for (long j = 0; j < width; j++)
                row[j] /= sum;
            row[0] += row[width - 1];
        });
    print(a, count * width);
}

static void teams(void)
{
    normalise(n, 45, NO_FAULT);
    normalise(3, 40 * n + 1, NO_FAULT);
}

static void scratch(void)
{
    double *a = filled(n * 9), *row = filled(9);
    PORTED(
        lw_reverse(n, 9, a, row), for (long i = 0; i < n; i++) {
            for (long j = 0; j < 9; j++)
                row[j] = a[i * 9 + j];
            for (long j = 0; j < 9; j++)
                a[i * 9 + j] = row[8 - j];
        });
    print(a, n * 9);
}

static void grids(void)
{
    const long shapes[][3] = {{n, 3, 2}, {3, n, 2}, {1, 2, n}, {33, 9, 5}, {1, 1, 70000}};
    for (int s = 0; s < 5; s++) {
        long x = shapes[s][0], y = shapes[s][1], z = shapes[s][2], sum = 0;
        int *a = calloc(x * y * z, sizeof *a);
        PORTED(lw_number(x, y, z, a),
               for (long k = 0; k < x * y * z; k++) a[k] += k % x + 3 * (k / x % y) + 5 * (k / x / y));
        lw_host_reads(a, "grids");
        for (long k = 0; k < x * y * z; k++)
            sum += a[k] * (k % 7);
        printf("%ld\n", sum);
    }
}

/* Here N is the fault to plant. */
static void planted(void)
{
    double *a = filled(100);
    if (n == MISSING_BARRIER)
        normalise(4, 45, MISSING_BARRIER);
    else
        PORTED(lw_faulty(100, a, (enum fault)n), for (long k = 0; k < 100; k++) a[k] = 2 * k);
    print(a, 100);
}

#define S(scenario)                                                                                          \
    {                                                                                                        \
#scenario, scenario                                                                                  \
    }
static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {S(steps),        S(corner),        S(timers),        S(escaped),
                 S(missing_hook), S(random_ranges), S(copies),        S(variables),
                 S(heap),         S(threads),       S(processes),     S(keeps_errno),
                 S(pointers),     S(far_before),    S(adjacent),      S(unregistered),
                 S(peeks),        S(rows),          S(changing_rows), S(junk_slots),
                 S(cube),         S(bodies),        S(overlap),       S(indices),
                 S(nested),       S(crowded),       S(tiny),          S(small_between_large),
                 S(adding_up),    S(reductions),    S(float_sum),     S(teams),
                 S(scratch),      S(grids),         S(planted)};

int main(int count, char **arguments)
{
    for (size_t k = 0; count == 3 && k < sizeof scenarios / sizeof *scenarios; k++) {
        if (strcmp(arguments[1], scenarios[k].name) == 0) {
            n = atol(arguments[2]);
            scenarios[k].run();
            return 0;
        }
    }
    return 2;
}
