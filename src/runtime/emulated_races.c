#include "emulated_races.h"

#include "emulated_threads.h"
#include "run.h"

#include <stdio.h>
#include <sys/mman.h>

enum { PLANES = 8, PAGE = 65536, ARGUMENT_BYTES = 32768 };

/* Of the accesses that start at one byte. Each alignment has a plane of its own, so that an array of doubles
 * touches only as many pages of these as it has itself. */
typedef struct {
    uint32_t writer, reader;
} history;

lw_stamps lw_stamp;
const char *lw_emulated_where;

static uintptr_t memory;
static size_t memory_size, plane_size;
static history *histories, *program_histories;
static uint32_t last_stamp;
static lw_interval thread_stacks, kernel_arguments;

/* The linker's marks around the program's variables, among which are the kernels' shared ones. */
extern char start_of_program[] __asm__("__ehdr_start"), end_of_program[] __asm__("_end");

static lw_interval program(void)
{
    return (lw_interval){(uintptr_t)start_of_program, (uintptr_t)end_of_program};
}

static size_t program_plane_size(void)
{
    return (program().high - program().low) / PLANES + 1;
}

static void *reserve(size_t size)
{
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

lw_interval lw_reserve_device_memory(void)
{
    program_histories = reserve(PLANES * program_plane_size() * sizeof(history));
    for (size_t size = (size_t)1 << 36; program_histories && size >= (size_t)1 << 24; size /= 2) {
        char *start = reserve(size + size * sizeof(history) + PAGE);
        if (!start)
            continue;
        memory = LW_ROUND_UP((uintptr_t)start, PAGE);
        memory_size = size;
        plane_size = size / PLANES;
        histories = (history *)(memory + size);
        break;
    }
    return (lw_interval){memory, memory + memory_size};
}

static void discard(uintptr_t low, uintptr_t high)
{
    low = LW_ROUND_UP(low, PAGE);
    high -= high % PAGE;
    if (low < high)
        madvise((void *)low, high - low, MADV_DONTNEED);
}

void lw_discard_device_memory(lw_interval range)
{
    discard(range.low, range.high);
    for (history *plane = histories; plane < histories + memory_size; plane += plane_size)
        discard((uintptr_t)(plane + (range.low - memory) / PLANES),
                (uintptr_t)(plane + (range.high - memory) / PLANES));
}

void lw_watch_kernel(lw_interval stacks, const void *arguments)
{
    if (last_stamp > UINT32_MAX / 4) {
        discard((uintptr_t)histories, (uintptr_t)(histories + memory_size));
        madvise(program_histories, PLANES * program_plane_size() * sizeof(history), MADV_DONTNEED);
        last_stamp = 0;
    }
    lw_stamp.now = lw_stamp.kernel = last_stamp + 1;
    thread_stacks = stacks;
    kernel_arguments = (lw_interval){(uintptr_t)arguments, (uintptr_t)arguments + ARGUMENT_BYTES};
}

void lw_stop_watching(void)
{
    last_stamp = lw_stamp.now;
    lw_stamp.now = 0;
}

static bool holds(lw_interval range, uintptr_t address)
{
    return address - range.low < range.high - range.low;
}

/* `since` is the first stamp that counts. */
static inline bool is_concurrent(uint32_t stamp, uint32_t since)
{
    if (stamp < since || stamp >= lw_stamp.now)
        return false;
    return stamp < lw_stamp.block || stamp >= lw_stamp.warp_phase ||
           (stamp >= lw_stamp.block_phase && stamp < lw_stamp.warp);
}

__attribute__((noreturn, cold)) static void report_race(uintptr_t address, size_t size, bool writes,
                                                        bool other_writes)
{
    char place[256] = "a scalar result or a scratch array";
    long offset;
    const char *name = lw_array_at((const char *)address, &offset);
    if (name)
        snprintf(place, sizeof place, "%s, %zu bytes at offset %ld", name, size, offset);
    else if (holds(program(), address))
        snprintf(place, sizeof place, "%zu bytes of shared memory", size);
    lw_stamp.now = 0;
    lw_fatal(
        "race in the kernel of %s: thread (%u, %u, %u) of block (%u, %u, %u) %s what another thread %s, with "
        "no barrier between them: %s",
        lw_emulated_where, lw_emulated.thread.x, lw_emulated.thread.y, lw_emulated.thread.z,
        lw_emulated.block.x, lw_emulated.block.y, lw_emulated.block.z, writes ? "writes" : "reads",
        other_writes ? "writes" : "reads", place);
}

static inline void compare(history *last, uint32_t since, uintptr_t address, size_t size, bool writes)
{
    if (is_concurrent(last->writer, since))
        report_race(address, size, writes, true);
    if (!is_concurrent(last->reader, since))
        *(writes ? &last->writer : &last->reader) = lw_stamp.now;
    else if (writes)
        report_race(address, size, true, false);
}

/* A kernel stores to no variable of the program but its shared ones, and those are new in each block. */
static inline void check_outside(uintptr_t address, size_t size, bool writes)
{
#ifdef LW_LIVE
    static char stand_in[LW_MOST_GUEST_BYTES];
    if (holds(lw_guest, address))
        address = (uintptr_t)stand_in + (address - lw_guest.low);
#endif
    if (address - (uintptr_t)&lw_emulated < sizeof lw_emulated || holds(thread_stacks, address) ||
        holds(kernel_arguments, address) || !lw_stamp.now)
        return;
    if (holds(program(), address)) {
        size_t offset = address - program().low;
        compare(&program_histories[offset % PLANES * program_plane_size() + offset / PLANES], lw_stamp.block,
                address, size, writes);
    } else if (lw_holds_lock() && !lw_is_foreign((lw_interval){address, address + size})) {
        lw_stamp.now = 0;
        lw_fatal("the kernel of %s uses the address %p, which is not on the device", lw_emulated_where,
                 (void *)address);
    }
}

static inline void on_access(const void *pointer, size_t size, bool writes)
{
    uintptr_t address = (uintptr_t)pointer, offset = address - memory;
    if (offset < memory_size)
        compare(&histories[offset % PLANES * plane_size + offset / PLANES], lw_stamp.kernel, address, size,
                writes);
    else
        check_outside(address, size, writes);
}

static void on_range(const char *pointer, size_t size, bool writes)
{
    size_t step = ((uintptr_t)pointer | size) % 4 ? 1 : 4;
    if ((uintptr_t)pointer - memory >= memory_size && !holds(program(), (uintptr_t)pointer))
        size = LW_MIN(size, 1);
    for (size_t k = 0; k < size; k += step)
        on_access(pointer + k, step, writes);
}

/* ---- What -fsanitize=thread makes the compiler call ---- */

#define CALLBACK(name, parameters, body)                                                                     \
    void lw_tsan_##name parameters __asm__("__tsan_" #name);                                                 \
    void lw_tsan_##name parameters                                                                           \
    {                                                                                                        \
        body;                                                                                                \
    }
#define ACCESSES(size, handler)                                                                              \
    CALLBACK(read##size, (const void *at), handler(at, size, false))                                         \
    CALLBACK(write##size, (const void *at), handler(at, size, true))                                         \
    CALLBACK(unaligned_read##size, (const void *at), handler(at, size, false))                               \
    CALLBACK(unaligned_write##size, (const void *at), handler(at, size, true))

ACCESSES(1, on_access)
ACCESSES(2, on_access)
ACCESSES(4, on_access)
ACCESSES(8, on_access)
ACCESSES(16, on_range)
CALLBACK(read_range, (const void *at, size_t size), on_range(at, size, false))
CALLBACK(write_range, (const void *at, size_t size), on_range(at, size, true))
CALLBACK(init, (void), (void)0)
CALLBACK(func_entry, (const void *caller), (void)caller)
CALLBACK(func_exit, (void), (void)0)

/* clang routes these three through the sanitizer. */
void *lw_tsan_memmove(void *to, const void *from, size_t size) __asm__("__tsan_memmove");
void *lw_tsan_memcpy(void *to, const void *from, size_t size) __asm__("__tsan_memcpy");
void *lw_tsan_memset(void *to, int byte, size_t size) __asm__("__tsan_memset");

void *lw_tsan_memmove(void *to, const void *from, size_t size)
{
    on_range(from, size, false);
    on_range(to, size, true);
    return __builtin_memmove(to, from, size);
}

void *lw_tsan_memcpy(void *to, const void *from, size_t size)
{
    return lw_tsan_memmove(to, from, size);
}

void *lw_tsan_memset(void *to, int byte, size_t size)
{
    on_range(to, size, true);
    return __builtin_memset(to, byte, size);
}
