/* Preloaded into each program that the checker runs: control of its clocks.
 *
 * LW_CLOCK_START is what time() first returns, so that a seed taken from it is the same in every run.
 * LW_CLOCK=slow makes over a day pass between any two readings, and LW_CLOCK=fast makes almost no time pass.
 * Whatever a program then prints differently came from a clock. */
#undef _TIME_BITS

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) (__extension__(__typeof__(&function)) dlsym(RTLD_NEXT, #function))

enum { BILLION = 1000000000, CLOCKS = 16 };

/* A day, an hour, a minute, seven seconds and a fraction: every field of a printed time changes. */
static const int64_t slow_step = 90067 * (int64_t)BILLION + 345678912;

static enum { REAL, SLOW, FAST } pace;
static time_t start;
static int (*read_clock)(clockid_t, struct timespec *);

typedef struct {
    int64_t first, readings;
} history;

__attribute__((constructor)) static void read_settings(void)
{
    const char *setting = getenv("LW_CLOCK"), *given_start = getenv("LW_CLOCK_START");
    pace = !setting ? REAL : strcmp(setting, "slow") == 0 ? SLOW : FAST;
    start = given_start ? (time_t)strtoll(given_start, NULL, 10) : 0;
    read_clock = NEXT(clock_gettime);
}

static int64_t real_nanoseconds(clockid_t clock_id)
{
    struct timespec reading = {0};
    if (!read_clock)
        read_settings();
    read_clock(clock_id, &reading);
    return reading.tv_sec * (int64_t)BILLION + reading.tv_nsec;
}

static int64_t since_first(history *past, int64_t reading)
{
    /* Past this many readings the sum of the steps would overflow. */
    const int64_t most_steps = 50000;
    if (past->readings++ == 0)
        past->first = reading;
    int64_t elapsed = reading - past->first, steps = past->readings - 1;
    if (pace == SLOW)
        return elapsed + slow_step * (steps < most_steps ? steps : most_steps);
    return pace == FAST ? elapsed / 100000 + 1000 * steps : elapsed;
}

/* Processor time starts at zero, so a program may print a single reading of it. */
static int64_t distort(history *past, int64_t reading)
{
    int64_t elapsed = since_first(past, reading);
    return past->first + elapsed + (pace == SLOW ? slow_step : 0);
}

int clock_gettime(clockid_t clock_id, struct timespec *reading)
{
    static history past[CLOCKS];
    if (!read_clock)
        read_settings();
    if (pace == REAL || clock_id < 0 || clock_id >= CLOCKS)
        return read_clock(clock_id, reading);
    int64_t value = distort(&past[clock_id], real_nanoseconds(clock_id));
    *reading = (struct timespec){value / BILLION, value % BILLION};
    return 0;
}

static struct timeval distorted_timeval(clockid_t clock_id)
{
    struct timespec reading;
    clock_gettime(clock_id, &reading);
    return (struct timeval){reading.tv_sec, reading.tv_nsec / 1000};
}

int gettimeofday(struct timeval *reading, void *zone)
{
    if (zone)
        memset(zone, 0, sizeof(struct timezone));
    *reading = distorted_timeval(CLOCK_REALTIME);
    return 0;
}

int timespec_get(struct timespec *reading, int time_base)
{
    return time_base == TIME_UTC && clock_gettime(CLOCK_REALTIME, reading) == 0 ? time_base : 0;
}

time_t time(time_t *result)
{
    static history past;
    int64_t reading = real_nanoseconds(CLOCK_REALTIME);
    time_t value = start ? start + since_first(&past, reading) / BILLION : reading / BILLION;
    if (result)
        *result = value;
    return value;
}

clock_t clock(void)
{
    struct timeval reading = distorted_timeval(CLOCK_PROCESS_CPUTIME_ID);
    return reading.tv_sec * CLOCKS_PER_SEC + reading.tv_usec;
}

int getrusage(__rusage_who_t who, struct rusage *usage)
{
    int status = NEXT(getrusage)(who, usage);
    if (status == 0 && pace != REAL) {
        usage->ru_utime = usage->ru_stime = distorted_timeval(CLOCK_PROCESS_CPUTIME_ID);
        usage->ru_maxrss = 3 * usage->ru_maxrss + (1 << 21);
    }
    return status;
}

static clock_t distorted_ticks(clockid_t clock_id)
{
    struct timeval reading = distorted_timeval(clock_id);
    long rate = sysconf(_SC_CLK_TCK);
    return reading.tv_sec * rate + reading.tv_usec * rate / 1000000;
}

clock_t times(struct tms *usage)
{
    clock_t ticks = NEXT(times)(usage);
    if (pace == REAL)
        return ticks;
    if (usage)
        usage->tms_utime = usage->tms_stime = distorted_ticks(CLOCK_PROCESS_CPUTIME_ID);
    return distorted_ticks(CLOCK_MONOTONIC);
}
