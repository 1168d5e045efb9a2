/* The back end that needs no GPU: a device whose memory is a separate part of the address space. */
#include "device.h"

#include "emulated_races.h"
#include "lw_graphs.h"

#include <stdio.h>
#include <string.h>

enum { ALIGNMENT = 256 };

const bool lw_device_is_emulated = true;
const unsigned lw_device_blocks = 13;

static lw_intervals unused;
static double kernel_start;
static const lw_kernel_launch *graph;
static size_t graph_size;

bool lw_device_open(char *text, size_t size)
{
    lw_include(&unused, lw_reserve_device_memory());
    snprintf(text, size, "%s",
             unused.count ? "emulation" : "the emulation has no address space; raise `ulimit -v`");
    return unused.count > 0;
}

char *lw_device_allocate(size_t size)
{
    for (size_t k = 0; k < unused.count; k++) {
        uintptr_t start = unused.items[k].low;
        if (lw_length(unused.items[k]) >= size) {
            lw_exclude(&unused, (lw_interval){start, start + LW_ROUND_UP(size, ALIGNMENT)});
            return (char *)start;
        }
    }
    return NULL;
}

void lw_device_free(char *block, size_t size)
{
    lw_release_held();
    lw_interval range = {(uintptr_t)block, (uintptr_t)block + LW_ROUND_UP(size, ALIGNMENT)};
    lw_discard_device_memory(range);
    lw_include(&unused, range);
}

void lw_device_upload(char *device, const void *host, size_t size)
{
    lw_release_held();
    memcpy(device, host, size);
}

void lw_device_download(void *host, const char *device, size_t size)
{
    lw_release_held();
    memcpy(host, device, size);
}

void lw_device_copy(char *to, const char *from, size_t size)
{
    lw_release_held();
    memcpy(to, from, size);
}

void lw_device_fill(char *to, int byte, size_t size)
{
    lw_release_held();
    memset(to, byte, size);
}

void lw_device_copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                         size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, width);
}

char *lw_device_resize_staging(char *old, size_t size)
{
    return lw_resized(old, size);
}

void lw_device_before_kernel(const char *where, bool is_timed)
{
    lw_emulated_where = where;
    kernel_start = is_timed ? lw_now() : 0;
}

double lw_device_after_kernel(bool is_timed)
{
    return is_timed ? lw_now() - kernel_start : 0;
}

bool lw_device_make_graph(const lw_kernel_launch *launches, size_t count)
{
    graph = launches;
    graph_size = count;
    return true;
}

void lw_device_start_graph(void)
{
    for (const lw_kernel_launch *launch = graph; launch < graph + graph_size; launch++) {
        lw_emulated_where = launch->where;
        launch->start(launch);
    }
}

bool lw_device_is_profiled(void)
{
    return false;
}

void lw_device_wait(void)
{
    lw_release_held();
}

void lw_device_mark(const char *where)
{
    (void)where;
}
