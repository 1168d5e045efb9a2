/* The calls that stand in the host's code. */
#include "hooks.h"

#include "device.h"
#include "lw.h"
#include "ranks.h"
#include "report.h"
#include "residency.h"
#include "run.h"
#include "startup.h"
#include "transfers.h"

#include <string.h>

enum {
    TINY = 512,       /* an allocation this small comes back whole */
    EXACT_MISSES = 8, /* after so many ranges the host is taken to be walking through the allocation */
    FIRST_WINDOW = 4096,
    EAGER_TIMERS = 3,
    WORTH_A_CALL = 4096, /* bytes that memset would rather write on the device than send there */
};

static void enter(const char *site)
{
    lw_lock();
    lw_charge_hook(site);
}

static void leave(void)
{
    lw_end_charging();
    lw_unlock();
}

static lw_interval range_of(const volatile void *first, size_t bytes)
{
    uintptr_t low = (uintptr_t)first;
    return (lw_interval){low, low + bytes < low ? UINTPTR_MAX : low + bytes};
}

static lw_interval with_read_ahead(lw_allocation *allocation, lw_interval range)
{
    if (lw_length(allocation->extent) <= TINY)
        return allocation->extent;
    if (!lw_bytes_inside(&allocation->dirty, range) || ++allocation->misses <= EXACT_MISSES)
        return range;
    size_t window = (size_t)FIRST_WINDOW << LW_MIN(allocation->misses - EXACT_MISSES, 18);
    return lw_overlap(allocation->extent,
                      (lw_interval){range.low - LW_MIN(window, range.low), range.high + window});
}

static void touch_part(lw_allocation *allocation, lw_interval range, lw_touch touch)
{
    if (!lw_is_tracked(allocation))
        return;
    lw_vouch_for(allocation);
    if (touch != LW_OVERWRITES && allocation->dirty.count) {
        lw_to_host(allocation, with_read_ahead(allocation, range));
        lw_settle();
    }
    if (touch != LW_READS)
        lw_host_changes(allocation, range);
}

void lw_touch_range(lw_interval range, lw_touch touch)
{
    if (!(touch == LW_READS ? lw_may_be_dirty : lw_is_watching))
        return;
    for (lw_allocation *allocation; (allocation = lw_find_used(range)); range.low = allocation->extent.high) {
        lw_touch_range((lw_interval){range.low, allocation->extent.low}, touch);
        touch_part(allocation, lw_overlap(range, allocation->extent), touch);
    }
}

static void range_hook(const volatile void *first, long bytes, lw_touch touch, const char *site)
{
    enter(site);
    lw_touch_range(range_of(first, bytes > 0 ? (size_t)bytes : 0), touch);
    leave();
}

void(lw_host_reads_range)(const volatile void *first, long bytes, const char *site)
{
    if (lw_may_be_dirty)
        range_hook(first, bytes, LW_READS, site);
}

void(lw_host_writes_range)(const volatile void *first, long bytes, const char *site)
{
    if (lw_is_watching)
        range_hook(first, bytes, LW_WRITES, site);
}

void(lw_host_overwrites_range)(const volatile void *first, long bytes, const char *site)
{
    if (lw_is_watching)
        range_hook(first, bytes, LW_OVERWRITES, site);
}

static void pointer_hook(uintptr_t address, lw_touch touch, const char *site)
{
    enter(site);
    lw_allocation *allocation = lw_find_used((lw_interval){address, address + 1});
    if (!allocation)
        allocation = lw_find_used((lw_interval){address - 1, address});
    if (allocation)
        touch_part(allocation, allocation->extent, touch);
    leave();
}

void(lw_host_reads)(const volatile void *pointer, const char *site)
{
    if (lw_may_be_dirty)
        pointer_hook((uintptr_t)pointer, LW_READS, site);
}

void(lw_host_writes)(const volatile void *pointer, const char *site)
{
    if (lw_is_watching)
        pointer_hook((uintptr_t)pointer, LW_WRITES, site);
}

static void class_hook(int number, bool is_written, const char *site)
{
    enter(site);
    lw_class_to_host(number == LW_EVERY_CLASS ? NULL : lw_class_numbered(number), is_written);
    leave();
}

void(lw_host_reads_class)(int class_number, const char *site)
{
    if (lw_may_be_dirty)
        class_hook(class_number, false, site);
}

void(lw_host_writes_class)(int class_number, const char *site)
{
    if (lw_is_watching)
        class_hook(class_number, true, site);
}

/* A program that times its whole computation should see the cost of fetching the results. One that reads the
 * clock on every step must not fetch them each time, and nor must ranks, each of which would get them all. */
void lw_host_timer(const char *site)
{
    static int fetches;
    enter(site);
    if (lw_state_of_device() == LW_RUNNING) {
        lw_begin_work();
        lw_device_wait();
        if (lw_set.cold_timers || (lw_may_be_dirty && !lw_ranks && fetches++ < EAGER_TIMERS))
            lw_class_to_host(NULL, lw_set.cold_timers);
    }
    leave();
}

/* ---- memcpy and memset ---- */

/* The tracked allocation that holds the whole range, if the device could treat it as plain bytes. */
static lw_allocation *plain_holder(lw_allocation *allocation, lw_interval range)
{
    bool holds = allocation && lw_length(range) && lw_encloses(allocation->extent, range);
    return holds && !allocation->translations ? allocation : NULL;
}

static bool is_mostly_on_device(const lw_allocation *allocation, lw_interval range)
{
    return allocation && lw_is_tracked(allocation) && !allocation->is_doubtful &&
           lw_bytes_inside(&allocation->current, range) > lw_length(range) / 2;
}

static bool device_may_write(int class_number)
{
    return class_number >= 0 && lw_state_of_device() == LW_RUNNING && !lw_is_in_original_loop();
}

/* Unlike a kernel, these may store pointers. */
static void changed_on_device(lw_allocation *target, lw_interval range)
{
    lw_device_changes(target, range);
    target->host_version = target->version;
}

static bool copy_on_device(lw_interval to, lw_interval from, int to_class)
{
    lw_allocation *source = plain_holder(lw_find_used(from), from);
    if (!device_may_write(to_class) || !is_mostly_on_device(source, from) || lw_length(lw_overlap(to, from)))
        return false;
    lw_allocation *target = plain_holder(lw_find(to.low), to);
    bool host_could = !lw_bytes_inside(&source->dirty, from);
    if (!target || (host_could && !is_mostly_on_device(target, to)))
        return false;
    lw_adopt(target, to_class, false);
    if (!lw_give_mirror(target))
        return false;
    lw_to_device(source, from);
    lw_settle();
    lw_begin_work();
    if (lw_ranks)
        lw_ranks->copy(target, to.low, source, from);
    else
        lw_device_copy(lw_mirror_of(target, to.low), lw_mirror_of(source, from.low), lw_length(to));
    changed_on_device(target, to);
    return true;
}

void *lw_memcpy(void *to, const void *from, size_t bytes, int to_class, const char *site)
{
    bool is_done = false;
    if (lw_is_watching) {
        enter(site);
        is_done = copy_on_device(range_of(to, bytes), range_of(from, bytes), to_class);
        if (!is_done) {
            lw_touch_range(range_of(from, bytes), LW_READS);
            lw_touch_range(range_of(to, bytes), LW_OVERWRITES);
        }
        leave();
    }
    return is_done ? to : memmove(to, from, bytes);
}

void *lw_memset(void *to, int byte, size_t bytes, int to_class, const char *site)
{
    bool is_done = false;
    if (lw_is_watching) {
        enter(site);
        lw_interval range = range_of(to, bytes);
        lw_allocation *target = plain_holder(lw_find_used(range), range);
        is_done = bytes >= WORTH_A_CALL && device_may_write(to_class) && is_mostly_on_device(target, range);
        if (is_done) {
            lw_begin_work();
            if (lw_ranks)
                lw_ranks->fill(target, range, byte);
            else
                lw_device_fill(lw_mirror_of(target, range.low), byte, bytes);
            changed_on_device(target, range);
        } else {
            lw_touch_range(range, LW_OVERWRITES);
        }
        leave();
    }
    return is_done ? to : memset(to, byte, bytes);
}
