/* Holds a port at one launch of one kernel. The linker puts these functions between the launchers and the
 * runtime, so the port's own files are as they always are.
 *
 * That launch is not made. Its memory is captured, the original loop runs as it does under LW_CHECK, and the
 * program then waits for orders, in place of comparing. Each is answered, but for the first and the last.
 *
 *     hold SITE KERNEL LAUNCH     array ..., argument ... and unchanged NAME for each; held LAUNCH IS_IDLE
 *     block X Y Z                 geometry BLOCKS... THREADS..., for the next attempts; 0 for the port's own
 *     compare                     same or differs, COMPARED DIFFERING FIRST
 *     values NUMBER WHEN          values
 *     use FILE SYMBOL             using, with the last block; with no file, the port's own kernel
 *     resume LAUNCH CHECKS        as for hold; if the program ends first, ended LAUNCHES EDITED WHY
 *
 * Any answer may be `refused WHY`. */
#include "held.h"

#include "channel.h"
#include "device.h"
#include "loaded.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRAPPED(type, name, ...)                                                                             \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    type live_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                  \
    type live_##name(__VA_ARGS__)

static lw_order wish;
static pid_t owner;
static long wanted, launches, edited_launches;
static char last_fallback[512];

static lw_settings usual;
static lw_run *site_run; /* while the chosen loop's launcher runs */
static bool is_capturing, checks_launches;
static const char *other_kernel; /* that it has started */
static lw_held held;

static lw_geometry launched, unchanged; /* the second is what the first was before a kept change of blocks */
static bool has_kept_blocks, uses_edit;
static unsigned block[3];

static const char *kernel_name(void)
{
    return wish.fields[2];
}

__attribute__((constructor)) static void take_wish(void)
{
    owner = getpid();
    fcntl(LW_CHANNEL, F_SETFD, FD_CLOEXEC);
    fcntl(LW_SHARED_MEMORY, F_SETFD, FD_CLOEXEC);
    lw_take_order(&wish);
    wanted = lw_order_number(&wish, 3);
}

__attribute__((destructor)) static void tell_of_end(void)
{
    if (getpid() == owner)
        lw_answer("ended\t%ld\t%ld\t%s", launches, edited_launches, last_fallback);
}

__attribute__((noreturn)) static void refuse(const char *why, const char *kernel)
{
    fflush(NULL);
    lw_answer("refused\t%s%s", why, kernel);
    _exit(LW_EXIT_STATUS);
}

/* ---- While it is held ---- */

static const char *apply_block(const lw_run *run, lw_geometry *geometry, const unsigned threads[3])
{
    if (!threads[0])
        return NULL;
    *geometry = has_kept_blocks ? unchanged : *geometry;
    return lw_change_blocks(run, geometry, threads);
}

static void answer_block(const lw_order *order)
{
    lw_geometry geometry = launched;
    unsigned threads[3];
    for (int axis = 0; axis < 3; axis++)
        threads[axis] = (unsigned)lw_order_number(order, 1 + axis);
    const char *fault = apply_block(held.run, &geometry, threads);
    if (fault) {
        lw_answer("refused\t%s", fault);
        return;
    }
    memcpy(block, threads, sizeof block);
    held.snapshot->launch.geometry = geometry;
    lw_answer("geometry\t%u\t%u\t%u\t%u\t%u\t%u", geometry.blocks[0], geometry.blocks[1], geometry.blocks[2],
              geometry.threads[0], geometry.threads[1], geometry.threads[2]);
}

static void answer_use(const lw_order *order)
{
    uses_edit = *order->fields[1];
    const char *fault =
        uses_edit ? lw_load_kernel(lw_session_file(order->fields[1]), order->fields[2]) : NULL;
    if (fault)
        lw_answer("refused\t%s", fault);
    else
        lw_answer("using");
}

/* As an int and as a long, since only the kernel's text has their types. */
static void answer_arguments(const lw_kernel_launch *launch)
{
    for (size_t k = 0; k < launch->count; k++) {
        int narrow = 0;
        long wide = 0;
        size_t room = launch->size - launch->offsets[k];
        memcpy(&narrow, launch->arguments + launch->offsets[k], LW_MIN(room, sizeof narrow));
        memcpy(&wide, launch->arguments + launch->offsets[k], LW_MIN(room, sizeof wide));
        lw_answer("argument\t%d\t%ld", narrow, wide);
    }
}

static void serve(void)
{
    lw_order order;
    fflush(stdout);
    lw_device_wait();
    lw_answer_arrays(&held);
    answer_arguments(&held.snapshot->launch);
    bool is_idle = lw_answer_unchanged(&held);
    lw_answer("held\t%ld\t%d", launches, is_idle);
    for (lw_take_order(&order); !lw_order_is(&order, "resume"); lw_take_order(&order)) {
        if (lw_order_is(&order, "block"))
            answer_block(&order);
        else if (lw_order_is(&order, "compare"))
            lw_answer_comparison(&held);
        else if (lw_order_is(&order, "values"))
            lw_answer_values(&held, lw_order_number(&order, 1), order.fields[2]);
        else
            answer_use(&order);
    }
    wanted = lw_order_number(&order, 1);
    checks_launches = lw_order_number(&order, 2);
}

/* ---- A launcher's calls, in order ---- */

/* The chosen loop runs by its own kernel, whatever its size. The others choose as they always do. */
WRAPPED(lw_run *, lw_begin, lw_site *site)
{
    static bool knows_usual;
    lw_run *run = real_lw_begin(site);
    usual = knows_usual ? usual : lw_set;
    knows_usual = true;
    site_run = strcmp(site->where, wish.fields[1]) == 0 && getpid() == owner ? run : NULL;
    lw_set.force = site_run || usual.force;
    lw_set.sweeps = site_run ? LW_SWEEPS_ALONE : usual.sweeps;
    lw_set.products = site_run ? LW_PRODUCTS_BY_LOOPS : usual.products;
    lw_set.pairs = site_run ? LW_PAIRS_DIRECT : usual.pairs;
    lw_set.check = usual.check;
    is_capturing = false;
    other_kernel = NULL;
    return run;
}

WRAPPED(void, lw_count_fallback, lw_failure failure, const char *detail)
{
    if (site_run && (failure != LW_EMPTY || !*last_fallback))
        snprintf(last_fallback, sizeof last_fallback, "its loop stayed on the host: %s%s",
                 failure == LW_GUARD       ? "a guard failed: "
                 : failure == LW_NO_DEVICE ? "there is no GPU: "
                                           : "",
                 failure == LW_EMPTY    ? "it had no iterations"
                 : failure == LW_NESTED ? "it was reached from another ported loop, which ran there"
                 : detail               ? detail
                                        : "that was expected to be faster");
    real_lw_count_fallback(failure, detail);
}

WRAPPED(bool, lw_ready, lw_run *run)
{
    if (run == site_run) {
        is_capturing = launches + 1 == wanted;
        lw_set.check = usual.check || is_capturing || checks_launches;
        has_kept_blocks = false;
    }
    return real_lw_ready(run);
}

WRAPPED(lw_geometry, lw_in_blocks, const lw_run *run, lw_geometry geometry, unsigned x, unsigned y,
        unsigned z)
{
    has_kept_blocks = true;
    unchanged = geometry;
    return real_lw_in_blocks(run, geometry, x, y, z);
}

/* Two loops on one line share a site, and a launcher may choose among kernels. So another kernel is an
 * obstacle only in the same run as the chosen one. */
static void note_other_kernel(const char *kernel)
{
    if (held.run)
        refuse("its loop also starts ", kernel);
    other_kernel = kernel;
    snprintf(last_fallback, sizeof last_fallback, "%s ran in its place", kernel);
}

WRAPPED(void, lw_before_launch, lw_run *run, const char *where, const char *kernel)
{
    if (is_capturing && strcmp(kernel, kernel_name()) == 0)
        refuse("it has more arguments than a launch's record holds", "");
    if (is_capturing)
        note_other_kernel(kernel);
    real_lw_before_launch(run, where, kernel);
}

static void capture(lw_run *run, const lw_kernel_launch *launch)
{
    if (other_kernel)
        refuse("its loop also starts ", other_kernel);
    if (held.run || run->loans.count)
        refuse("its loop takes several launches, and only their end can be compared with the original", "");
    const char *fault = lw_capture(&held, run, launch);
    if (fault)
        refuse(fault, "");
    launched = launch->geometry;
}

WRAPPED(void, lw_submit, lw_run *run, const lw_kernel_launch *launch)
{
    bool is_chosen = run == site_run && strcmp(launch->name, kernel_name()) == 0;
    launches += is_chosen;
    if (is_capturing && !is_chosen)
        note_other_kernel(launch->name);
    if (is_capturing && is_chosen) {
        capture(run, launch);
    } else if (is_chosen && uses_edit) {
        lw_kernel_launch edited = *launch;
        apply_block(run, &edited.geometry, block);
        real_lw_before_launch(run, launch->where, launch->name);
        const char *fault = lw_start_loaded(&edited);
        if (fault)
            lw_fatal("the edited kernel %s could not be started: %s", launch->name, fault);
        lw_after_launch(run);
        edited_launches++;
    } else {
        real_lw_submit(run, launch);
    }
}

WRAPPED(void, lw_keep_side_copies, lw_run *run)
{
    if (run == held.run)
        lw_note_scale(run, true);
    else
        real_lw_keep_side_copies(run);
}

WRAPPED(void, lw_compare_side_copies, lw_run *run)
{
    if (run != held.run) {
        real_lw_compare_side_copies(run);
        return;
    }
    lw_note_scale(run, false);
    serve();
    lw_let_go(&held);
}
