/* The ports' emulated threads and race check serve here unchanged. This adds allocations with bounds, and
 * stands in for the parts of a port's runtime that those two call. */
#include "emulation.h"

#include "../emulated_races.h"
#include "../run.h"
#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARP = 32, ALIGNMENT = 256, GAP = 65536, JUNK = 0xF9, MOST_JUNK = 1 << 26, MOST_BLOCKS = 65536 };

typedef struct {
    uintptr_t start;
    size_t size;
    lw_whereabouts where;
    char name[48];
} block;

int lw_cell_last_error;
static lw_interval memory;
static block blocks[MOST_BLOCKS]; /* in order */
static size_t block_count;
static bool is_in_kernel, has_noted_no_time;
static uint32_t last_stamp;

/* ---- Memory ---- */

/* The block in which, or in the gap after which, an address lies; or null. */
static block *block_near(uintptr_t address)
{
    size_t low = 0, high = block_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (blocks[middle].start - GAP / 2 <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &blocks[low - 1] : NULL;
}

static bool is_device_address(uintptr_t address)
{
    return address - memory.low < memory.high - memory.low;
}

static bool encloses(const block *near, uintptr_t address, size_t size)
{
    return near && address - near->start <= near->size && size <= near->size - (address - near->start);
}

void *lw_cell_allocate(const char *name, size_t size, lw_whereabouts where)
{
    if (!memory.high)
        memory = lw_reserve_device_memory();
    uintptr_t start = memory.low + GAP;
    if (block_count == MOST_BLOCKS || size > lw_length(memory))
        return NULL;
    size_t place = 0;
    for (; place < block_count && start + size + GAP > blocks[place].start; place++)
        start = LW_ROUND_UP(blocks[place].start + blocks[place].size, ALIGNMENT) + GAP;
    if (start + size + GAP > memory.high)
        return NULL;
    memmove(blocks + place + 1, blocks + place, (block_count++ - place) * sizeof *blocks);
    blocks[place] = (block){start, size, where, ""};
    const char *variable = strchr(name, '&');
    snprintf(blocks[place].name, sizeof blocks->name, "%s", variable ? variable + 1 : name);
    return memset((void *)start, JUNK, LW_MIN(size, MOST_JUNK));
}

bool lw_cell_free(void *start)
{
    block *found = block_near((uintptr_t)start);
    if (!found || found->start != (uintptr_t)start)
        return false;
    lw_discard_device_memory((lw_interval){found->start, found->start + found->size});
    memmove(found, found + 1, (size_t)(blocks + --block_count - found) * sizeof *blocks);
    return true;
}

void lw_cell_free_all(void)
{
    while (block_count)
        lw_cell_free((void *)blocks[block_count - 1].start);
}

lw_whereabouts lw_cell_locate(const volatile void *start, size_t size)
{
    uintptr_t address = (uintptr_t)start;
    if (!is_device_address(address))
        return lw_host_is_in_cell(address) && !lw_host_is_variable(address) ? LW_ON_BOTH : LW_ON_HOST;
    const block *near = block_near(address);
    return encloses(near, address, size) ? near->where : LW_OUT_OF_BOUNDS;
}

void lw_cell_check_argument(const char *kernel, int position, const volatile void *pointer)
{
    if (pointer && lw_cell_locate(pointer, 0) == LW_ON_HOST)
        lw_cell_stop("argument %d of the kernel %s points to the host's memory, which a kernel cannot use; "
                     "copy the data to a block from cudaMalloc",
                     position, kernel);
}

__attribute__((noreturn, cold)) static void report_access(uintptr_t address, size_t size, bool writes)
{
    const block *near = block_near(address);
    char who[256] = "host code";
    if (is_in_kernel)
        snprintf(who, sizeof who, "in the kernel %s, thread (%u, %u, %u) of block (%u, %u, %u)",
                 lw_emulated_where, lw_emulated.thread.x, lw_emulated.thread.y, lw_emulated.thread.z,
                 lw_emulated.block.x, lw_emulated.block.y, lw_emulated.block.z);
    const char *verb = writes ? "writes" : "reads";
    if (encloses(near, address, size))
        lw_cell_stop("%s %s %s, which is on the device; fetch it with cudaMemcpy", who, verb, near->name);
    if (near && address < near->start + near->size + GAP / 2)
        lw_cell_stop("%s %s %zu bytes at offset %ld of %s, which has %zu", who, verb, size,
                     (long)(address - near->start), near->name, near->size);
    lw_cell_stop("%s %s device memory that is not allocated, or has been freed", who, verb);
}

/* Returns the address under which the race check should see an access, or null if it should not. That check
 * looks for shared variables in the program, whereas a cell's are in its library. */
static inline const void *checked(const void *place, size_t size, bool writes)
{
    static char mirror[1 << 26];
    uintptr_t address = (uintptr_t)place;
    last_stamp = lw_stamp.now;
    if (is_device_address(address)) {
        const block *near = block_near(address);
        if (!encloses(near, address, size) || (!is_in_kernel && near->where == LW_ON_DEVICE))
            report_access(address, size, writes);
        return is_in_kernel && lw_host_checks_races ? place : NULL;
    }
    if (!is_in_kernel || !lw_host_checks_races || address - (uintptr_t)&lw_emulated < sizeof lw_emulated)
        return NULL;
    return lw_host_is_in_cell(address) ? mirror + address % (sizeof mirror / 2) : place;
}

void lw_cell_check_atomic(const void *place, size_t size)
{
    checked(place, size, true);
}

/* The linker sends what -fsanitize=thread makes a cell call here first. */
#define ACCESS(name, size, writes)                                                                           \
    void lw_inner_##name(const void *) __asm__("__tsan_" #name);                                             \
    void lw_outer_##name(const void *place) __asm__("__wrap___tsan_" #name);                                 \
    void lw_outer_##name(const void *place)                                                                  \
    {                                                                                                        \
        if ((place = checked(place, size, writes)))                                                          \
            lw_inner_##name(place);                                                                          \
    }
#define ACCESSES(size) ACCESS(read##size, size, false) ACCESS(write##size, size, true)
#define RANGE(name, writes)                                                                                  \
    void lw_inner_##name(const void *, size_t) __asm__("__tsan_" #name);                                     \
    void lw_outer_##name(const void *place, size_t size) __asm__("__wrap___tsan_" #name);                    \
    void lw_outer_##name(const void *place, size_t size)                                                     \
    {                                                                                                        \
        if ((place = checked(place, size, writes)))                                                          \
            lw_inner_##name(place, size);                                                                    \
    }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
RANGE(read_range, false)
RANGE(write_range, true)

/* What it calls for the atomics and the virtual functions of C++. */
#define HOOK(type, name, parameters, body)                                                                   \
    type lw_hook_##name parameters __asm__("__tsan_" #name);                                                 \
    type lw_hook_##name parameters                                                                           \
    {                                                                                                        \
        body;                                                                                                \
    }
#define UPDATE(bits, name, builtin)                                                                          \
    HOOK(int##bits##_t, atomic##bits##_##name, (int##bits##_t *place, int##bits##_t value),                  \
         return builtin(place, value, __ATOMIC_SEQ_CST))
#define SWAP(bits, name)                                                                                     \
    HOOK(int, atomic##bits##_##name, (int##bits##_t *place, int##bits##_t *seen, int##bits##_t value),       \
         return __atomic_compare_exchange_n(place, seen, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
#define ATOMICS(bits)                                                                                        \
    HOOK(int##bits##_t, atomic##bits##_load, (const int##bits##_t *place),                                   \
         return __atomic_load_n(place, __ATOMIC_SEQ_CST))                                                    \
    UPDATE(bits, store, __atomic_exchange_n)                                                                 \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                              \
    UPDATE(bits, fetch_add, __atomic_fetch_add)                                                              \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                              \
    UPDATE(bits, fetch_and, __atomic_fetch_and)                                                              \
    UPDATE(bits, fetch_or, __atomic_fetch_or)                                                                \
    SWAP(bits, compare_exchange_strong)                                                                      \
    SWAP(bits, compare_exchange_weak)
ATOMICS(8)
ATOMICS(32)
ATOMICS(64)
HOOK(void, atomic_thread_fence, (void), __atomic_thread_fence(__ATOMIC_SEQ_CST))
HOOK(void, vptr_update, (void), (void)0)
HOOK(void, vptr_read, (void), (void)0)

/* ---- Kernels ---- */

void lw_cell_launch(const char *kernel, const lw_geometry *geometry, void (*thread)(void *), void *closure)
{
    if (is_in_kernel)
        lw_cell_stop("the kernel %s launches another, which the emulation cannot do", lw_emulated_where);
    if (!memory.high)
        memory = lw_reserve_device_memory();
    lw_emulated_where = kernel;
    is_in_kernel = true;
    lw_emulate(geometry, thread, closure);
    is_in_kernel = false;
    lw_host_stop_if_asked();
}

void lw_leave_emulated_kernel(void)
{
    if (!is_in_kernel)
        return;
    /* The race check forgets the time as it reports, but later kernels must count on from it. */
    lw_stamp.now = lw_stamp.now ? lw_stamp.now : last_stamp;
    lw_emulated_abandon();
}

static unsigned thread_number(void)
{
    const lw_coordinates *at = &lw_emulated;
    return (at->thread.z * at->threads.y + at->thread.y) * at->threads.x + at->thread.x;
}

static unsigned block_size(void)
{
    return lw_emulated.threads.x * lw_emulated.threads.y * lw_emulated.threads.z;
}

/* A warp runs on to the block's next barrier before another starts, so one set of offers serves all. */
const unsigned long long *lw_cell_gather(unsigned long long offer, unsigned *lanes)
{
    static unsigned long long offers[WARP];
    unsigned thread = thread_number(), present = block_size() - thread / WARP * WARP;
    *lanes = present < WARP ? (1U << present) - 1 : ~0U;
    lw_emulated_wait_for_warp();
    offers[thread % WARP] = offer;
    lw_emulated_wait_for_warp();
    return offers;
}

int lw_cell_count_in_block(bool holds)
{
    static int count;
    lw_emulated_wait_for_unfinished();
    count = 0;
    lw_emulated_wait_for_unfinished();
    count += holds;
    lw_emulated_wait_for_unfinished();
    return count;
}

void lw_start_emulated_cell(void)
{
    has_noted_no_time = false;
}

void lw_cell_note_no_time(void)
{
    if (!has_noted_no_time)
        fputs("note: the emulation measures no time, so cudaEventElapsedTime gives NaN\n", stderr);
    has_noted_no_time = true;
}

/* ---- In place of a port's runtime ---- */

lw_settings lw_set = {.seed = 1};

bool lw_is_foreign(lw_interval range)
{
    (void)range;
    return false;
}

bool lw_holds_lock(void)
{
    return true;
}

size_t lw_block_count(const lw_geometry *geometry)
{
    return (size_t)geometry->blocks[0] * geometry->blocks[1] * geometry->blocks[2];
}

const char *lw_array_at(const char *device, long *offset)
{
    const block *near = block_near((uintptr_t)device);
    if (!encloses(near, (uintptr_t)device, 1))
        return NULL;
    *offset = (long)((uintptr_t)device - near->start);
    return near->name;
}

/* A port names a kernel by its loop, as in "the kernel of heat.c:20". */
void lw_fatal(const char *format, ...)
{
    char message[768];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    char *of = strstr(message, "kernel of ");
    if (of)
        memmove(of + strlen("kernel "), of + strlen("kernel of "), strlen(of + strlen("kernel of ")) + 1);
    const char *hint =
        strstr(message, "of a warp") ? ". The emulation has shuffles and votes only for whole warps" : "";
    lw_cell_stop("%s%s", message,
                 strstr(message, "race in") == message ? ". If that is meant, `%races off` allows it" : hint);
}
