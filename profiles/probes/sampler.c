/* Linked into the copy of a program that `loopwright profile` runs.
 *
 * Each loop raises its flag in lw_active while it runs. At each tick of the processor's timer, the time since
 * the last goes to every loop whose flag is up, so a loop's time takes in all that it calls. The loops count
 * their own runs and trips, and each file hands those in at exit.
 *
 * It writes lines of tab-separated fields to $LW_STATS:
 *   program SECONDS SAMPLES EXIT_STATUS
 *   loop    NUMBER RUNS TRIPS SECONDS SAMPLES */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

volatile short lw_active[LW_LOOPS];

static struct {
    unsigned long runs, trips, samples;
    double seconds;
} loops[LW_LOOPS];

static unsigned long samples;
static double first_reading, last_reading;
static timer_t timer;
static pid_t owner;
static int exit_status;

void lw_hand_in(int loop, unsigned long runs, unsigned long trips)
{
    loops[loop].runs += runs;
    loops[loop].trips += trips;
}

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void take_sample(int number)
{
    (void)number;
    int saved = errno;
    double now = processor_seconds();
    for (int i = 0; i < LW_LOOPS; i++)
        if (lw_active[i]) {
            loops[i].samples++;
            loops[i].seconds += now - last_reading;
        }
    samples++;
    last_reading = now;
    errno = saved;
}

static void note_exit(int status, void *data)
{
    (void)data;
    exit_status = status;
}

/* This timer stands still while the program waits, so its signal cuts no sleep short. */
__attribute__((constructor(101))) static void start_sampling(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMAX - 1};
    const struct timespec period = {.tv_nsec = 1000000};
    event._sigev_un._tid = owner = getpid();
    sigaction(event.sigev_signo, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART},
              NULL);
    on_exit(note_exit, NULL);
    first_reading = last_reading = processor_seconds();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

/* Its priority makes it run after the files' own destructors. */
__attribute__((destructor(101))) static void write_profile(void)
{
    const char *path = getenv("LW_STATS");
    FILE *out = path && getpid() == owner ? fopen(path, "w") : NULL;
    if (!out)
        return;
    timer_delete(timer);
    /* Nanoseconds, because the program may have chosen a locale with a decimal comma. */
    fprintf(out, "program\t%.0fe-9\t%lu\t%d\n", 1e9 * (processor_seconds() - first_reading), samples,
            exit_status);
    for (int i = 0; i < LW_LOOPS; i++)
        fprintf(out, "loop\t%d\t%lu\t%lu\t%.0fe-9\t%lu\n", i, loops[i].runs, loops[i].trips,
                1e9 * loops[i].seconds, loops[i].samples);
    fclose(out);
}
