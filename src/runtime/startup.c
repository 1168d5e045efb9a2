#include "startup.h"

#include "device.h"
#include "ranks.h"
#include "report.h"
#include "residency.h"
#include "wrapped.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* CUDA takes itself down in exit handlers of its own, so our last use of it must come before any handler. */
LW_WRAPPED(int, main, int count, char **arguments, char **environment);
__attribute__((noreturn)) LW_WRAPPED(void, exit, int status);
LW_WRAPPED(int, atexit, void (*handler)(void));

static lw_device_state state;
static lw_startup startup = {.text = "no loop asked for one"}, opened;
static pthread_t starter;
static bool starter_is_done, is_abandoned, is_in_main, has_exit_handlers;
static __thread bool is_starter, is_forking;

static void open_device(void)
{
    opened.has_device = lw_device_open(opened.text, sizeof opened.text);
}

static void *run_starter(void *unused)
{
    is_starter = true;
    open_device();
    __atomic_store_n(&starter_is_done, true, __ATOMIC_RELEASE);
    return unused;
}

void lw_start_in_background(void)
{
    if (state != LW_STOPPED)
        return;
    /* The program's signals are for its own threads. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    if (pthread_create(&starter, NULL, run_starter, NULL) == 0)
        state = LW_STARTING;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void lw_start_ahead(void)
{
    if (lw_device_is_emulated)
        lw_need_device();
    lw_start_in_background();
}

bool lw_start_is_abandoned(void)
{
    return __atomic_load_n(&is_abandoned, __ATOMIC_RELAXED);
}

bool lw_need_device(void)
{
    if (state == LW_STOPPED || state == LW_STARTING) {
        double start = lw_now();
        if (state == LW_STARTING)
            pthread_join(starter, NULL);
        else
            open_device();
        startup = opened;
        state = startup.has_device ? LW_RUNNING : LW_ABSENT;
        startup.seconds = lw_now() - start;
        lw_count_startup_wait(startup.seconds);
    }
    return state == LW_RUNNING;
}

lw_device_state lw_state_of_device(void)
{
    if (state == LW_STARTING && __atomic_load_n(&starter_is_done, __ATOMIC_ACQUIRE))
        lw_need_device();
    return state;
}

const lw_startup *lw_startup_so_far(void)
{
    return &startup;
}

/* The driver forks and registers exit handlers too. */
static bool is_in_driver(void)
{
    return is_starter || lw_holds_lock();
}

/* A child cannot use its parent's device, so it needs everything on the host. */
static void before_fork(void)
{
    is_forking = !is_in_driver();
    if (!is_forking)
        return;
    lw_lock();
    lw_charge_hook("fork");
    lw_class_to_host(NULL, false);
    lw_end_charging();
    lw_lock_table();
}

static void after_fork(void)
{
    if (!is_forking)
        return;
    lw_unlock_table();
    lw_unlock();
}

static void after_fork_in_child(void)
{
    if (state != LW_STOPPED) {
        state = LW_ABSENT;
        startup = (lw_startup){.text = "the parent process has it"};
    }
    after_fork();
}

static void stop_device(void)
{
    lw_lock();
    /* The driver's exit handlers must not run beside a call of it, so the call in hand is waited for. */
    if (state == LW_STARTING) {
        __atomic_store_n(&is_abandoned, true, __ATOMIC_RELAXED);
        lw_need_device();
    } else if (state == LW_RUNNING) {
        lw_charge_hook("exit");
        if (has_exit_handlers)
            lw_class_to_host(NULL, true);
        lw_begin_work();
        lw_device_wait();
        lw_end_charging();
    }
    state = LW_ABSENT;
    lw_unlock();
}

int lw_wrapped_atexit(void (*handler)(void))
{
    if (is_in_main && !is_in_driver())
        has_exit_handlers = true;
    return lw_libc_atexit(handler);
}

void lw_wrapped_exit(int status)
{
    /* A signal handler may have interrupted the runtime itself. */
    if (!is_in_driver())
        stop_device();
    lw_libc_exit(status);
}

void lw_start_runtime(void)
{
    lw_prepare_stats();
    if (lw_set.stats)
        lw_libc_atexit(lw_write_stats);
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (lw_set.no_device) {
        state = LW_ABSENT;
        startup = (lw_startup){.text = "LW_DEVICE=none"};
    } else if (lw_set.start == LW_START_EARLY) {
        lw_need_device();
    } else if (lw_set.start == LW_START_IN_BACKGROUND && !lw_device_is_emulated) {
        lw_start_in_background();
    }
}

int lw_wrapped_main(int count, char **arguments, char **environment)
{
    lw_lock();
    lw_read_settings();
    if (lw_join_ranks)
        lw_join_ranks(arguments);
    lw_start_runtime();
    lw_unlock();

    is_in_main = true;
    int status = lw_libc_main(count, arguments, environment);
    stop_device();
    return status;
}
