/* A library that is preloaded into a port with directives, to see what becomes of each. It stands between the
 * program and GCC's runtime, and knows a directive by the function that the compiler made of it.
 *
 * At exit it writes lines of tab-separated fields to $LW_LAUNCHES:
 *   launch  ADDRESS RUNS DECLINED UNSERVED SECONDS
 *   threads COUNT
 *   elapsed SECONDS
 * RUNS were on a device, or on several threads. DECLINED had a false `if` clause, and UNSERVED found no
 * device, or one thread. The last two rows serve any compiler. */
#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_DIRECTIVES = 8192, MOST_OPENACC_WORDS = 8 };

typedef void (*outlined)(void *);
typedef enum { RAN, DECLINED, UNSERVED, FATE_COUNT } fate;

typedef struct {
    outlined function;
    unsigned long counts[FATE_COUNT];
    double seconds;
} tally;

static tally tallies[MOST_DIRECTIVES];
static char *path;
static pid_t owner;
static double started;
/* The launches within another are part of it. */
static _Atomic int depth;

#define REAL(name) __extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name)

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ask(const char *name)
{
    int (*question)(void) = __extension__(__typeof__(question)) dlsym(RTLD_NEXT, name);
    return question ? question() : 0;
}

/* Returns the time, or 0 within another launch. */
static double begin(void)
{
    return depth++ ? 0 : now();
}

static void end(double start, outlined function, fate outcome)
{
    size_t slot = (size_t)function / 16 % MOST_DIRECTIVES;
    for (int tries = 0; start > 0 && tries < MOST_DIRECTIVES; tries++, slot = (slot + 1) % MOST_DIRECTIVES)
        if (!tallies[slot].function || tallies[slot].function == function) {
            tallies[slot].function = function;
            tallies[slot].counts[outcome]++;
            tallies[slot].seconds += outcome == RAN ? now() - start : 0;
            break;
        }
    depth--;
}

/* ---- The host's threads. GCC asks for one where the `if` clause is false. ---- */

static fate fate_of_team(unsigned threads)
{
    static _Atomic int offered;
    if (!offered)
        offered = ask("omp_get_max_threads");
    return threads == 1 ? DECLINED : threads > 1 || offered > 1 ? RAN : UNSERVED;
}

#define STANDS_FOR_TEAM(name, parameters, ...)                                                               \
    void name parameters;                                                                                    \
    void name parameters                                                                                     \
    {                                                                                                        \
        static __typeof__(&(name)) _Atomic real;                                                             \
        if (!real)                                                                                           \
            real = REAL(name);                                                                               \
        double start = begin();                                                                              \
        real(function, data, threads, __VA_ARGS__);                                                          \
        end(start, function, fate_of_team(threads));                                                         \
    }
#define STANDS_FOR_LOOP(schedule)                                                                            \
    STANDS_FOR_TEAM(GOMP_parallel_loop_##schedule,                                                           \
                    (outlined function, void *data, unsigned threads, long first, long bound, long step,     \
                     long chunk, unsigned flags),                                                            \
                    first, bound, step, chunk, flags)

STANDS_FOR_TEAM(GOMP_parallel, (outlined function, void *data, unsigned threads, unsigned flags), flags)
STANDS_FOR_LOOP(nonmonotonic_dynamic)
STANDS_FOR_LOOP(nonmonotonic_guided)

/* ---- A device ---- */

void GOMP_target_ext(int device, outlined function, size_t count, void **addresses, size_t *sizes,
                     unsigned short *kinds, unsigned flags, void **dependences, void **options);
void GOMP_target_ext(int device, outlined function, size_t count, void **addresses, size_t *sizes,
                     unsigned short *kinds, unsigned flags, void **dependences, void **options)
{
    enum { HOST_FALLBACK = -2 };
    double start = begin();
    (REAL(GOMP_target_ext))(device, function, count, addresses, sizes, kinds, flags, dependences, options);
    end(start, function, device == HOST_FALLBACK ? DECLINED : ask("omp_get_num_devices") ? RAN : UNSERVED);
}

/* The words that follow a tag in an OpenACC launch. */
static unsigned operands_of(unsigned tag)
{
    enum { DIMENSIONS = 1, ASYNC, WAIT, FULL = 0xffff };
    unsigned code = tag >> 28, operand = tag & FULL;
    return code == DIMENSIONS ? (unsigned)__builtin_popcount(operand)
           : code == ASYNC    ? operand == FULL
           : code == WAIT     ? operand
                              : 0;
}

void GOACC_parallel_keyed(int flags, outlined function, size_t count, void **addresses, size_t *sizes,
                          unsigned short *kinds, ...);
void GOACC_parallel_keyed(int flags, outlined function, size_t count, void **addresses, size_t *sizes,
                          unsigned short *kinds, ...)
{
    enum { HOST_FALLBACK = 1, HOST_DEVICE = 2 };
    unsigned w[MOST_OPENACC_WORDS + 1] = {0};
    va_list rest;
    va_start(rest, kinds);
    for (unsigned k = 0, owed = 0; (w[k] = va_arg(rest, unsigned)) || owed; k++) {
        owed = owed ? owed - 1 : operands_of(w[k]);
        if (k == MOST_OPENACC_WORDS) {
            fputs("lw-check: a directive waits for more queues than the checker can pass on\n", stderr);
            abort();
        }
    }
    va_end(rest);
    double start = begin();
    (REAL(GOACC_parallel_keyed))(flags, function, count, addresses, sizes, kinds, w[0], w[1], w[2], w[3],
                                 w[4], w[5], w[6], w[7], 0);
    end(start, function,
        ~flags & HOST_FALLBACK                      ? DECLINED
        : ask("acc_get_device_type") == HOST_DEVICE ? UNSERVED
                                                    : RAN);
}

/* ---- The record ---- */

/* The programs that this one starts are not the port. */
__attribute__((constructor)) static void start_watching(void)
{
    const char *given = getenv("LW_LAUNCHES");
    path = given ? strdup(given) : NULL;
    unsetenv("LW_LAUNCHES");
    owner = getpid();
    started = now();
}

static int take_first_base(struct dl_phdr_info *object, size_t size, void *base)
{
    (void)size;
    *(size_t *)base = object->dlpi_addr;
    return 1;
}

/* A runtime keeps its threads to the end. */
static long count_threads(void)
{
    char line[256];
    long count = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "Threads:", strlen("Threads:")) == 0)
            count = strtol(line + strlen("Threads:"), NULL, 10);
    if (status)
        fclose(status);
    return count;
}

__attribute__((destructor)) static void write_record(void)
{
    double elapsed = now() - started;
    FILE *out = path && getpid() == owner ? fopen(path, "we") : NULL;
    if (!out)
        return;
    size_t base = 0;
    dl_iterate_phdr(take_first_base, &base);
    for (const tally *each = tallies; each < tallies + MOST_DIRECTIVES; each++)
        if (each->function)
            fprintf(out, "launch\t%zx\t%lu\t%lu\t%lu\t%.0fe-9\n", (size_t)each->function - base,
                    each->counts[RAN], each->counts[DECLINED], each->counts[UNSERVED], 1e9 * each->seconds);
    fprintf(out, "threads\t%ld\nelapsed\t%.0fe-9\n", count_threads(), 1e9 * elapsed);
    fclose(out);
}
