/* The caller's arrays, as allocations for the time of one call. Where the caller has a copy on the device,
 * that is the mirror. */
#include "lw_callable.h"

#include "device.h"
#include "lw.h"
#include "residency.h"
#include "run.h"
#include "startup.h"

/* A loan comes back valid on the device if that takes an upload of at most this many times what is there. */
enum { MOST_TO_COMPLETE = 3 };

static void *scope_of_loans;

const char *lw_library_open(void)
{
    lw_lock();
    lw_read_settings();
    lw_set.start = LW_START_WHEN_NEEDED; /* the process is not ours, nor is its environment */
    lw_start_runtime();
    const char *absence = lw_need_device() ? NULL : lw_startup_so_far()->text;
    lw_unlock();
    return absence;
}

void lw_library_counts(uint64_t counts[4])
{
    lw_lock();
    lw_totals totals = lw_totals_so_far();
    lw_unlock();
    counts[0] = totals.launches;
    counts[1] = totals.fallbacks;
    counts[2] = totals.bytes[LW_UP];
    counts[3] = totals.bytes[LW_DOWN];
}

static lw_interval extent_of(const char *start, const lw_loan *loan)
{
    return (lw_interval){(uintptr_t)start, (uintptr_t)start + loan->bytes};
}

void lw_accept_loans(lw_loan *loans, int count, int class_number)
{
    lw_lock();
    for (const lw_loan *loan = loans; loan < loans + count; loan++) {
        lw_interval extent = extent_of(loan->host, loan);
        lw_register(extent, &scope_of_loans);
        lw_allocation *allocation = lw_find_used(extent);
        lw_adopt(allocation, class_number, false);
        if (!loan->device)
            continue;
        allocation->mirror = (lw_block){.address = loan->device};
        lw_include(&lw_foreign_memory, extent_of(loan->device, loan));
        lw_watch(allocation->class);
        if (!loan->host_is_valid)
            lw_device_changes(allocation, extent);
        else if (loan->device_is_valid)
            lw_include(&allocation->current, extent);
    }
    lw_unlock();
}

static void make_one_side_whole(lw_allocation *allocation, const lw_loan *loan)
{
    size_t there = lw_bytes_inside(&allocation->current, allocation->extent);
    if (loan->device && loan->bytes - there <= MOST_TO_COMPLETE * there)
        lw_to_device(allocation, allocation->extent);
    else
        lw_to_host(allocation, allocation->extent);
}

void lw_return_loans(lw_loan *loans, int count)
{
    lw_lock();
    lw_charge_hook("return");
    lw_release_held();
    for (const lw_loan *loan = loans; loan < loans + count; loan++)
        make_one_side_whole(lw_find_used(extent_of(loan->host, loan)), loan);
    lw_settle();
    for (lw_loan *loan = loans; loan < loans + count; loan++) {
        const lw_allocation *allocation = lw_find_used(extent_of(loan->host, loan));
        loan->host_is_valid = !allocation->dirty.count;
        loan->device_is_valid =
            loan->device && lw_bytes_inside(&allocation->current, allocation->extent) == loan->bytes;
        lw_unregister_variable((uintptr_t)loan->host, &scope_of_loans);
    }
    lw_foreign_memory.count = 0;
    lw_end_charging();
    lw_unlock();
}

void lw_abandon_frames(uintptr_t low, uintptr_t high)
{
    while (lw_is_in_original_loop())
        lw_after_loop();
    for (const lw_allocation *local; (local = lw_find_used((lw_interval){low, high}));)
        lw_unregister_variable(local->extent.low, local->scope);
}
