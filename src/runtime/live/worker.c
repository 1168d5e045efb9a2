/* Runs attempts on the snapshot. A fault spoils a CUDA context for good, and an endless kernel ends only with
 * its process, so this is a process of its own, which loopwright replaces after either.
 *
 *                          ready DEVICE ARCHITECTURE
 *     run FILE SYMBOL      ran; the results are in the snapshot's second image
 *     time                 timed SECONDS RUNS CLOCK REGISTERS
 *
 * Any answer may be `failed WHY`, which is its last. */
#include "channel.h"
#include "device.h"
#include "loaded.h"
#include "snapshot.h"
#include "startup.h"
#include "stopwatch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORD = sizeof(uintptr_t), MOST_RUNS = 9 };
static const double seconds_for_timing = 0.02;

typedef struct {
    char *address;
    char *copy; /* of it as it was, or null if the device has no room for one */
} placement;

static lw_snapshot *snapshot;
static placement *placements;
static const char *relocated; /* the first image with this process's pointers */

static void require(const char *fault)
{
    if (!fault)
        return;
    lw_answer("failed\t%s", fault);
    _exit(EXIT_FAILURE);
}

/* ---- Putting the snapshot on the device ---- */

static void move_pointer(void *to, const void *from, int region)
{
    uintptr_t value;
    memcpy(&value, from, WORD);
    value += (uintptr_t)placements[region].address - lw_regions_of(snapshot)[region].address;
    memcpy(to, &value, WORD);
}

static const char *relocate_image(void)
{
    const char *before = lw_image_before(snapshot);
    if (!snapshot->relocation_count)
        return before;
    char *image = memcpy(lw_zeroed(snapshot->image_size), before, snapshot->image_size);
    for (size_t k = 0; k < snapshot->relocation_count; k++) {
        lw_relocation each = lw_relocations_of(snapshot)[k];
        move_pointer(image + each.offset, before + each.offset, each.region);
    }
    return image;
}

static void place_snapshot(void)
{
    struct stat status;
    require(fstat(LW_SHARED_MEMORY, &status) == 0 ? NULL : strerror(errno));
    snapshot = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                    LW_SHARED_MEMORY, 0);
    require(snapshot == MAP_FAILED ? strerror(errno) : NULL);
    require(mprotect(lw_image_before(snapshot), snapshot->image_size, PROT_READ) == 0 ? NULL
                                                                                      : strerror(errno));

    const lw_region *regions = lw_regions_of(snapshot);
    placements = lw_zeroed((snapshot->region_count + 1) * sizeof *placements);
    for (size_t k = 0; k < snapshot->region_count; k++) {
        placements[k].address = lw_device_allocate(regions[k].size);
        require(placements[k].address
                    ? NULL
                    : "the device has no room for a second copy of the kernel's arrays; give "
                      "the program a smaller input");
    }
    relocated = relocate_image();
    for (size_t k = 0; k < snapshot->region_count && !lw_device_is_emulated; k++) {
        placements[k].copy = lw_device_allocate(regions[k].size);
        if (placements[k].copy)
            lw_device_upload(placements[k].copy, relocated + regions[k].offset, regions[k].size);
    }
    lw_fence_memory();
}

/* A stray store may have spoilt the device's copies, so only the timed runs start from those. */
static void restore_memory(bool is_timed)
{
    const lw_region *regions = lw_regions_of(snapshot);
    for (size_t k = 0; k < snapshot->region_count; k++) {
        if (is_timed && placements[k].copy)
            lw_device_copy(placements[k].address, placements[k].copy, regions[k].size);
        else
            lw_device_upload(placements[k].address, relocated + regions[k].offset, regions[k].size);
    }
}

static lw_kernel_launch relocated_launch(bool is_timed)
{
    lw_kernel_launch launch = snapshot->launch;
    for (size_t k = 0; k < launch.size / WORD; k++) {
        unsigned char *word = launch.arguments + k * WORD;
        int region = snapshot->argument_regions[k];
        if (region != LW_NO_REGION)
            move_pointer(word, word, region);
        if (is_timed && snapshot->is_for_checks[k])
            memset(word, 0, WORD);
    }
    return launch;
}

/* ---- Running ---- */

static double run_once(bool is_timed)
{
    lw_kernel_launch launch = relocated_launch(is_timed);
    restore_memory(is_timed);
    lw_device_before_kernel(snapshot->where, is_timed);
    require(lw_start_loaded(&launch));
    double seconds = is_timed ? lw_device_after_kernel(true) : 0;
    require(lw_finish_loaded());
    return seconds;
}

static void fetch_results(void)
{
    const lw_region *regions = lw_regions_of(snapshot);
    char *after = lw_image_after(snapshot);
    for (size_t k = 0; k < snapshot->region_count; k++)
        lw_device_download(after + regions[k].offset, placements[k].address, regions[k].size);
    for (size_t k = 0; k < snapshot->relocation_count; k++) {
        size_t offset = lw_relocations_of(snapshot)[k].offset;
        if (memcmp(after + offset, relocated + offset, WORD) == 0)
            memcpy(after + offset, lw_image_before(snapshot) + offset, WORD);
    }
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void answer_time(void)
{
    double by_events[MOST_RUNS], by_cupti[MOST_RUNS], total = 0;
    size_t runs = 0;
    lw_read_stopwatch(by_cupti, 0);
    while (runs < MOST_RUNS && total < seconds_for_timing)
        total += by_events[runs++] = run_once(true);
    double *times = lw_read_stopwatch(by_cupti, MOST_RUNS) == runs ? by_cupti : by_events;
    qsort(times, runs, sizeof *times, by_size);
    lw_answer("timed\t%.9f\t%zu\t%s\t%d", times[(runs - 1) / 2], runs,
              times == by_cupti ? "CUPTI" : "CUDA events", lw_registers_of_loaded());
}

/* The emulation names the array of a race with this. */
const char *lw_live_array_at(const char *device, long *offset) __asm__("__wrap_lw_array_at");
const char *lw_live_array_at(const char *device, long *offset)
{
    for (size_t k = 0; k < snapshot->region_count; k++) {
        size_t within = (uintptr_t)device - (uintptr_t)placements[k].address;
        size_t at = lw_regions_of(snapshot)[k].offset + within;
        for (size_t l = 0; within < lw_regions_of(snapshot)[k].size && l < snapshot->label_count; l++) {
            const lw_label *label = &snapshot->labels[l];
            *offset = (long)at - label->origin;
            if (at >= label->low && at < label->high)
                return label->name;
        }
    }
    return NULL;
}

int main(void)
{
    char architecture[32];
    lw_lock();
    lw_start_stopwatch();
    require(lw_need_device() ? NULL : lw_startup_so_far()->text);
    require(lw_describe_architecture(architecture, sizeof architecture));
    lw_answer("ready\t%s\t%s", lw_startup_so_far()->text, architecture);
    for (lw_order order;;) {
        lw_take_order(&order);
        if (!snapshot)
            place_snapshot();
        if (lw_order_is(&order, "time")) {
            answer_time();
            continue;
        }
        require(lw_load_kernel(lw_session_file(order.fields[1]), order.fields[2]));
        run_once(false);
        fetch_results();
        fflush(stdout);
        lw_answer("ran");
    }
}
