/* What a port says of itself: the lines of LW_TRACE, and the file of LW_STATS, whose format is in
 * docs/runtime.md. All of this needs lw_lock. */
#ifndef LW_REPORT_H
#define LW_REPORT_H

#include "lw.h"
#include "support.h"

typedef enum { LW_UP, LW_DOWN } lw_direction;

typedef enum {
    LW_NO_FAILURE,
    LW_EMPTY,
    LW_SMALL,
    LW_GUARD,
    LW_POINTER,
    LW_NO_DEVICE,
    LW_NO_MEMORY,
    LW_NESTED,
    LW_FAILURE_COUNT,
} lw_failure;

typedef struct {
    const char *where, *name;
    unsigned long launches;
    double seconds;
} lw_kernel_account;

/* The runs of a region that went one way, where the runtime has a choice. */
typedef struct {
    const char *name;
    unsigned long runs, builds, timed_runs;
    double work, seconds;
} lw_way_account;

/* The work done for one region, or for one hook. */
typedef struct {
    const char *where;
    bool is_hook;
    unsigned long device_runs, fallbacks[LW_FAILURE_COUNT];
    lw_tiny_passes *passes; /* may be null */
    lw_failure last_failure;
    const char *last_detail;
    uint64_t bytes[2];
    double seconds, copy_seconds;
    /* For benchmarks: the bytes of its arrays in each run, under LW_EVENTS, and its products' multiply-adds.
     */
    double bytes_touched, product_terms;
    size_t term_size;
    double host_seconds; /* in the original loop; complete only under LW_EVENTS */
    double data_seconds; /* the part of `seconds` that is in a data account too */
    LW_LIST(lw_kernel_account) kernels;
    LW_LIST(lw_way_account) ways;
} lw_account;

/* Its further fall-backs for LW_SMALL, which never reached the launcher. */
static inline unsigned long lw_tiny_runs(const lw_account *account)
{
    return account->passes ? LW_GET(account->passes->lw_used) : 0;
}

/* Allocating and copying one class of memory, which serves all the regions that use it, whichever of them or
 * of the hooks happened to ask. */
typedef struct {
    double seconds;
    LW_LIST(const lw_account *) users;
} lw_data_account;

lw_account *lw_open_account(const char *where);
/* Opens `*data` if it is null. */
void lw_add_user(lw_data_account **data, const lw_account *user);

/* What happens until lw_end_charging is charged to a region's account, or to a hook. */
void lw_charge(lw_account *account);
void lw_charge_hook(const char *where);
void lw_end_charging(void);

/* The time in all the calls so far that have done work on the device. Within one, it counts from
 * lw_start_device_clock, or else from the first such work. It stays 0 under LW_RETREAT=0. */
double lw_seconds_for_device(void);
void lw_start_device_clock(void);

/* Before work on the device that is not a copy. */
void lw_begin_work(void);
double lw_begin_copy(void);
void lw_count_copy(lw_direction direction, size_t size, double start);
/* The seconds since lw_begin_copy; 0 unless events are timed. */
double lw_seconds_since(double start);
/* `data` may be null. */
void lw_count_data_seconds(lw_data_account *data, double seconds);
void lw_count_launch(const char *where, const char *kernel);
/* The same for a launch that was put off, whichever account is being charged. */
void lw_count_launch_for(lw_account *account, const char *where, const char *kernel);
void lw_count_kernel_seconds(double seconds);
lw_way_account *lw_count_way(const char *name); /* the result lasts until the next call */
/* `detail` may be null. It must last, as a literal does. */
void lw_count_fallback(lw_failure failure, const char *detail);
void lw_count_startup_wait(double seconds);
void lw_count_check(void);

typedef struct {
    uint64_t launches, fallbacks, bytes[2]; /* an empty loop is no fall-back */
} lw_totals;
lw_totals lw_totals_so_far(void);

/* LW_CHECK's verdict. Stops the program. */
__attribute__((noreturn)) void lw_report_difference(const char *message);

/* Fixes the file's place before the program can change its folder. */
void lw_prepare_stats(void);
void lw_write_stats(void);

#endif
