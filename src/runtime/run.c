/* A launcher's calls, in the order in which it makes them. The lock is held from lw_begin until the launcher
 * returns, and not while the original loop runs. */
#include "run.h"

#include "device.h"
#include "hooks.h"
#include "lw.h"
#include "ranks.h"
#include "residency.h"
#include "startup.h"
#include "transfers.h"

#include <pthread.h>
#include <string.h>

enum { SLAB_BUDGET = 1 << 30, LEAN_SLAB_BUDGET = 1 << 20 };

typedef union {
    lw_data data;
    lw_cell cell;
    lw_work work;
} record;

/* The second serves the launchers that an original loop reaches through its calls. */
static __thread lw_run *runs[2];
__thread int lw_original_loops;

bool lw_fail(lw_run *run, lw_failure failure, const char *detail)
{
    if (!run->failure) {
        run->failure = failure;
        run->detail = detail;
    }
    return false;
}

void *lw_new_record(lw_run *run)
{
    if (run->records_used == run->records.count)
        LW_APPEND(run->records, lw_zeroed(sizeof(record)));
    return memset(run->records.items[run->records_used++], 0, sizeof(record));
}

bool lw_is_in_original_loop(void)
{
    return lw_original_loops > 0;
}

lw_run *lw_outermost_original_loop(void)
{
    return lw_original_loops == 1 ? runs[0] : NULL;
}

void lw_leave_original_loop(void)
{
    lw_original_loops = 0;
}

/* An ending thread leaves its runs to the next one. */
static LW_LIST(lw_run *) spare_runs;

static void leave_runs(void *unused)
{
    (void)unused;
    lw_lock();
    for (size_t k = 0; k < 2; k++) {
        if (runs[k])
            LW_APPEND(spare_runs, runs[k]);
        runs[k] = NULL;
    }
    lw_unlock();
}

static lw_run *new_run(void)
{
    static pthread_key_t ending;
    static bool has_key;
    has_key = has_key || pthread_key_create(&ending, leave_runs) == 0;
    if (has_key)
        pthread_setspecific(ending, &ending);
    return spare_runs.count ? spare_runs.items[--spare_runs.count] : lw_zeroed(sizeof(lw_run));
}

lw_run *lw_begin(lw_site *site)
{
    lw_lock();
    if (!site->history) {
        site->history = lw_zeroed(sizeof *site->history);
        site->history->account = lw_open_account(site->where);
    }
    lw_charge(site->history->account);

    lw_run **own = &runs[lw_original_loops > 0];
    if (!*own)
        *own = new_run();
    lw_run *run = *own;
    run->history = site->history;
    run->number = lw_fresh_number();
    run->failure = lw_original_loops ? LW_NESTED : LW_NO_FAILURE;
    run->detail = NULL;
    run->suits_device = NULL;
    if (site->is_dropped)
        lw_fail(run, LW_SMALL, "its kernels lost to it when the port was tuned");
    run->trips = 1;
    run->product_depth = 0;
    run->loop_start = run->runs_ahead = 0;
    run->has_known_end = run->may_hand_over = false;
    run->done = lw_original_loops ? 0 : lw_end_trial();
    run->reaches_further = false;
    run->alarm = 0;
    run->has_alarm = run->needs_backup = false;
    run->fails_condition = run->tests_assumptions = false;
    run->bases_are_unknown = run->reorders = run->is_checking = run->has_estimate = false;
    run->arrays.count = run->cells.count = run->works.count = run->guards.count = 0;
    run->cell_bytes.count = run->finals.count = run->records_used = 0;
    return run;
}

/* ---- The description ---- */

void lw_cannot_evaluate(lw_run *run)
{
    run->bases_are_unknown = true;
    lw_fail(run, LW_POINTER, "a size or an address cannot be worked out before the loop");
}

static bool can_load(lw_interval range)
{
    if (lw_is_near(range.low, lw_length(range)))
        return lw_length(range) > 0;
    const lw_allocation *allocation = lw_find(range.low);
    return (allocation && lw_encloses(allocation->extent, range)) ||
           lw_is_readable(range.low, range.high - range.low);
}

void lw_peek_bytes(lw_run *run, void *value, const void *address, size_t size)
{
    lw_interval range = {(uintptr_t)address, (uintptr_t)address + size};
    if (can_load(range)) {
        lw_touch_range(range, LW_READS);
        memcpy(value, address, size);
    } else {
        memset(value, 0, size);
        lw_cannot_evaluate(run);
    }
}

void lw_trips(lw_run *run, long trips)
{
    run->trips = trips;
    if (trips > 0 || run->bases_are_unknown || run->failure == LW_NESTED)
        return;
    run->failure = LW_EMPTY;
    run->detail = NULL;
}

void lw_reaches_further(lw_run *run, bool does)
{
    run->reaches_further |= does;
}

void lw_expect(lw_run *run, double host_seconds, double threads, long launches)
{
    run->has_estimate = !lw_set.force && host_seconds == host_seconds;
    run->host_seconds =
        LW_MAX(host_seconds, 0) * (run->done ? 1 - (double)run->done / (double)run->trips : 1);
    run->threads = threads;
    run->launches = launches;
}

void lw_allow_passes(lw_run *run, lw_tiny_passes *passes)
{
    run->history->account->passes = passes;
}

lw_data *lw_use_bytes(lw_run *run, const char *name, const void *base, lw_element element, unsigned use,
                      int class_number)
{
    lw_data *data = lw_new_record(run);
    data->run = run;
    data->name = name;
    data->base = (uintptr_t)base;
    data->element = element;
    data->use = use & ~(unsigned)(LW_REACHED | LW_OVERWRITTEN);
    data->class_number = class_number;
    LW_APPEND(run->arrays, data);
    return data;
}

lw_data *lw_rows_bytes(lw_data *table, const char *name, long offset, long stride, lw_element element,
                       unsigned use, int class_number)
{
    lw_data *data = lw_use_bytes(table->run, name, NULL, element, use, class_number);
    data->table = table;
    data->slot_offset = offset;
    data->slot_stride = stride < 0 ? -stride : stride;
    return data;
}

void lw_bounds(lw_data *data, long low, long high, unsigned how)
{
    data->has_bounds = true;
    data->low = low;
    data->high = high;
    if (how & LW_REACHED && low < high)
        data->use |= how & (data->run->done ? LW_REACHED : LW_REACHED | LW_OVERWRITTEN);
}

void lw_fields(lw_data *data, const lw_field *fields, size_t count)
{
    data->fields = fields;
    data->field_count = count;
}

/* ---- The decision ---- */

static bool fits_on_device(lw_run *run)
{
    if (lw_give_mirrors(run) && lw_give_workspace(run, SLAB_BUDGET))
        return true;
    if (lw_ranks)
        lw_fatal("a rank's GPU has no room for the work space of %s; use more GPUs",
                 run->history->account->where);
    lw_return_workspace(run);
    lw_evict_all();
    if (lw_give_mirrors(run) && lw_give_workspace(run, LEAN_SLAB_BUDGET))
        return true;
    lw_return_workspace(run);
    lw_evict_all();
    return lw_fail(run, LW_NO_MEMORY, "the device has too little memory");
}

static bool has_device(lw_run *run, bool must_start)
{
    if (must_start ? lw_need_device() : lw_state_of_device() != LW_ABSENT)
        return true;
    const lw_startup *startup = lw_startup_so_far();
    return lw_fail(run, LW_NO_DEVICE, startup->has_device ? "the program is exiting" : startup->text);
}

static bool goes_to_device(lw_run *run)
{
    if (run->failure || !has_device(run, false) || !lw_device_may_pay(run))
        return false;
    lw_start_device_clock();
    if (!lw_resolve(run))
        return false;
    if (run->may_hand_over && lw_set.hand_over)
        return lw_begin_trial(run, 0);
    if (!lw_device_pays(run) || !lw_guards_hold(run) || !has_device(run, true))
        return false;
    if (run->suits_device && !run->suits_device(run))
        return false;
    lw_begin_work();
    for (size_t k = 0; lw_set.events && k < run->arrays.count; k++)
        lw_add_user(&lw_class_numbered(run->arrays.items[k]->class_number)->account, run->history->account);
    return (!lw_ranks || lw_ranks->share_out(run)) && fits_on_device(run);
}

static void leave_launcher(lw_run *run)
{
    lw_return_workspace(run);
    lw_return_borrowed(run);
    lw_end_charging();
    lw_unlock();
}

static void prepare_original_loop(lw_run *run)
{
    if (run->failure != LW_NESTED) {
        if (run->reaches_further)
            lw_class_to_host(NULL, true);
        lw_arrays_to_host(run);
        for (size_t k = 0; k < run->cells.count; k++) {
            uintptr_t host = (uintptr_t)run->cells.items[k]->host;
            lw_touch_range((lw_interval){host, host + run->cells.items[k]->element.size}, LW_WRITES);
        }
    }
    lw_original_loops++;
}

static void fall_back(lw_run *run)
{
    lw_count_fallback(run->failure, run->detail);
    prepare_original_loop(run);
    lw_before_original_loop(run);
    leave_launcher(run);
}

bool lw_leaves_early(lw_run *run)
{
    if (!run->history->is_described || lw_may_be_resident(run))
        return false;
    if (!run->failure && has_device(run, false) && lw_device_may_pay(run))
        return false;
    fall_back(run);
    return true;
}

static void remember_uses(const lw_run *run)
{
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        lw_class_use use = {data->class_number, data->use & LW_WRITE};
        size_t known = 0;
        for (; known < run->history->uses.count; known++)
            if (run->history->uses.items[known].class_number == use.class_number)
                break;
        if (known == run->history->uses.count)
            LW_APPEND(run->history->uses, use);
        run->history->uses.items[known].is_written |= use.is_written;
    }
    run->history->is_described = true;
}

static void count_bytes_touched(const lw_run *run)
{
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        int passes = !!(data->use & LW_WRITE) + (data->use & LW_READ && !(data->use & LW_OVERWRITTEN));
        for (size_t s = 0; lw_goes_to_device(data) && s < lw_span_count(data); s++)
            run->history->account->bytes_touched += passes * (double)lw_length(lw_span_of(data, s).range);
    }
}

bool lw_ready(lw_run *run)
{
    remember_uses(run);
    if (goes_to_device(run)) {
        run->history->account->device_runs++;
        lw_note_device_run(run);
        if (lw_set.events)
            count_bytes_touched(run);
        lw_arrays_to_device(run);
        if (lw_ranks)
            lw_ranks->before_kernels(run);
        lw_workspace_to_device(run);
        return true;
    }
    fall_back(run);
    return false;
}

/* ---- The kernels ---- */

void *lw_device_base(const lw_data *data)
{
    if (data->allocation && data->allocation->mirror.address)
        return lw_mirror_of(data->allocation, data->base);
    return (void *)data->base;
}

static void (*holder)(void);

void lw_release_held(void)
{
    void (*release)(void) = holder;
    holder = NULL;
    if (release)
        release();
}

void lw_hold_with(void (*release)(void))
{
    if (holder != release)
        lw_release_held();
    holder = release;
}

void lw_before_launch(lw_run *run, const char *where, const char *kernel)
{
    (void)run;
    lw_release_held();
    lw_count_launch(where, kernel);
    lw_device_before_kernel(where, lw_set.events);
}

void lw_after_launch(lw_run *run)
{
    (void)run;
    lw_count_kernel_seconds(lw_device_after_kernel(lw_set.events));
}

const char *lw_array_at(const char *device, long *offset)
{
    const lw_run *run = runs[0];
    for (size_t k = 0; run && k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        for (size_t s = 0; lw_is_written_there(data) && s < lw_span_count(data); s++) {
            lw_span span = lw_span_of(data, s);
            const char *first = lw_mirror_of(span.allocation, span.range.low);
            if (device >= first && device < first + lw_length(span.range)) {
                *offset = device - (data->rows ? first : (const char *)lw_device_base(data));
                return data->name;
            }
        }
    }
    return NULL;
}

int lw_end(lw_run *run)
{
    lw_fetch_cells(run);
    if (lw_takes_back(run)) {
        run->history->account->device_runs--; /* the results are the host's, and verify no kernel */
        fall_back(run);
        return 0;
    }
    if (lw_ranks)
        lw_ranks->after_kernels(run);
    run->is_checking = lw_set.check;
    if (run->is_checking) {
        lw_keep_side_copies(run);
        prepare_original_loop(run);
    } else {
        lw_arrays_after_kernels(run);
        lw_store_cells(run);
    }
    leave_launcher(run);
    return !run->is_checking;
}

void(lw_after_loop)(void)
{
    if (lw_original_loops == 0 || --lw_original_loops > 0)
        return;
    lw_run *run = runs[0];
    lw_end_trial();
    if (!run->is_checking && run->loop_start == 0)
        return;
    lw_lock();
    if (run->is_checking)
        lw_compare_side_copies(run);
    else
        lw_after_original_loop(run);
    lw_unlock();
}
