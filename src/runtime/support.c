#include "support.h"

#include "device.h"
#include "report.h"
#include "wrapped.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void *lw_zeroed(size_t size)
{
    void *block = lw_libc_calloc(1, LW_MAX(size, 1));
    if (!block)
        lw_fatal("the host is out of memory (%zu more bytes were needed)", size);
    return block;
}

void *lw_resized(void *block, size_t size)
{
    block = lw_libc_realloc(block, LW_MAX(size, 1));
    if (!block)
        lw_fatal("the host is out of memory (%zu more bytes were needed)", size);
    return block;
}

void lw_release(void *block)
{
    lw_libc_free(block);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread int lock_depth, saved_errno;

void lw_lock(void)
{
    if (lock_depth++ == 0) {
        saved_errno = errno;
        pthread_mutex_lock(&mutex);
    }
}

void lw_unlock(void)
{
    if (--lock_depth == 0) {
        pthread_mutex_unlock(&mutex);
        errno = saved_errno;
    }
}

bool lw_holds_lock(void)
{
    return lock_depth > 0;
}

uint64_t lw_fresh_number(void)
{
    static uint64_t last;
    return ++last;
}

/* ---- Settings ---- */

lw_settings lw_set = {.device_memory = SIZE_MAX};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The value's place among the choices, which are separated by '|'. */
static int choice_setting(const char *name, const char *choices, int otherwise)
{
    const char *value = setting(name), *choice = choices;
    if (!value)
        return otherwise;
    for (int place = 0; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return place;
        choice += length + (choice[length] == '|');
    }
    lw_fatal("%s must be one of %s, or unset", name, choices);
}

static double number_setting(const char *name, double otherwise)
{
    const char *value = setting(name);
    if (!value)
        return otherwise;
    char *end;
    double number = strtod(value, &end);
    if (*end || !(number >= 0 && number < 1e19))
        lw_fatal("%s must be a number that is not negative, or unset", name);
    return number;
}

void lw_read_settings(void)
{
#ifdef LW_STRICT
    lw_set.strict = true;
#endif
#ifdef LW_ALWAYS_WANTED
    lw_set.start = LW_START_IN_BACKGROUND;
#endif
#ifdef LW_STARTUP_PAID
    lw_set.start = LW_START_EARLY;
#endif
    lw_set.trace = choice_setting("LW_TRACE", "0|1", false);
    lw_set.check = choice_setting("LW_CHECK", "0|1", false);
    lw_set.strict = choice_setting("LW_STRICT", "0|1", lw_set.strict);
    lw_set.events = choice_setting("LW_EVENTS", "0|1", false);
    lw_set.force = choice_setting("LW_FORCE", "0|1", lw_device_is_emulated || lw_set.check);
    lw_set.graphs = choice_setting("LW_GRAPHS", "0|1", true);
    lw_set.retreats = choice_setting("LW_RETREAT", "0|1", !lw_device_is_emulated && !lw_set.events);
    lw_set.cold_timers = choice_setting("LW_TIMERS", "warm|cold", false);
    lw_set.no_device = choice_setting("LW_DEVICE", "auto|none", false);
    lw_set.start = (lw_start)choice_setting("LW_START", "late|background|early", (int)lw_set.start);
    lw_set.products = (lw_product_way)choice_setting("LW_PRODUCTS", "auto|loops|tiles|cublas", 0);
    lw_set.pairs = (lw_pair_way)choice_setting("LW_PAIRS", "auto|direct|cells|verlet", 0);
    lw_set.sweeps = (lw_sweep_way)choice_setting("LW_SWEEPS", "auto|held|alone", 0);
    lw_set.device_memory = (size_t)LW_MIN(number_setting("LW_DEVICE_MEMORY", 1e18), (double)(SIZE_MAX / 2));
    lw_set.hand_over = (long)LW_MIN(number_setting("LW_HAND_OVER", 0), 1e18);
    lw_set.seed = (uint64_t)number_setting("LW_SEED", 1);
    lw_set.tolerance = number_setting("LW_TOLERANCE", 0);
    lw_set.stats = setting("LW_STATS");
}

double lw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- Probing ---- */

static bool is_in_callers_frames(uintptr_t address, size_t size)
{
    static __thread uintptr_t bottom, top;
    if (!top) {
        pthread_attr_t attributes;
        void *start = NULL;
        size_t length = 1;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &start, &length);
            pthread_attr_destroy(&attributes);
        }
        bottom = (uintptr_t)start;
        top = bottom + length;
    }
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return frame >= bottom && address >= frame && address < top && size <= top - address;
}

/* The linker's marks around the program's writable variables. */
extern char start_of_data[] __asm__("__data_start") __attribute__((weak));
extern char end_of_data[] __asm__("_end");

/* The kernel answers a bad address with EFAULT, where a load would raise a signal. */
static bool kernel_can_read_ends(uintptr_t address, size_t size)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool can =
        write(ends[1], (void *)address, 1) == 1 && write(ends[1], (void *)(address + size - 1), 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return can;
}

bool lw_is_near(uintptr_t address, size_t size)
{
    uintptr_t low = (uintptr_t)start_of_data, high = (uintptr_t)end_of_data;
    return (low && address >= low && address < high && size <= high - address) ||
           is_in_callers_frames(address, size);
}

bool lw_is_readable(uintptr_t address, size_t size)
{
    if (address < 4096 || address + size < address)
        return false;
    return lw_is_near(address, size) || kernel_can_read_ends(address, size);
}

void lw_fatal(const char *format, ...)
{
    static bool is_stopping;
    fflush(NULL);
    va_list arguments;
    va_start(arguments, format);
    /* On all but the first of several ranks, the stream leads nowhere. */
    dprintf(STDERR_FILENO, "lw: ");
    vdprintf(STDERR_FILENO, format, arguments);
    dprintf(STDERR_FILENO, "\n");
    va_end(arguments);
    if (!__atomic_exchange_n(&is_stopping, true, __ATOMIC_SEQ_CST))
        lw_write_stats();
    _exit(LW_EXIT_STATUS);
}
