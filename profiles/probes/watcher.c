/* Linked into the copy of a program in which `loopwright profile --watch` looks for a conflict between the
 * iterations of one loop.
 *
 * The program is compiled with -fsanitize=thread, which makes each load and store call this file; the
 * sanitizer's own library is not linked. For each byte we keep the iterations that last wrote it and first
 * read it after that. The first value that passes from one iteration to another ends the run. A conflict that
 * only reuses storage is reported if the run shows nothing worse.
 *
 * It writes lines of tab-separated fields to $LW_STATS:
 *   seen     RUNS TRIPS ACCESSES WENT_PAST_LIMIT
 *   conflict RUN FIRST_TRIP SECOND_TRIP FIRST_WRITES SECOND_WRITES FIRST_ADDRESS SECOND_ADDRESS SCALAR
 * The addresses are those of the two instructions. */
#include "watcher.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE = 1024, MOST_PAGES = 1 << 16, SLOTS = 2 * MOST_PAGES, MOST_SCALARS = 256 };

typedef struct {
    uint32_t trip; /* numbered through all runs, from 1 */
    uint32_t instruction;
} touch;

typedef struct {
    touch write, read;
} history;

static struct {
    uintptr_t number;
    history *bytes;
} pages[SLOTS];
static size_t page_count;

static struct {
    uintptr_t start, size;
    const char *name; /* null if it is known not to matter */
} scalars[MOST_SCALARS];
static size_t scalar_count;

static struct {
    unsigned long run;
    touch first, second;
    bool first_writes, second_writes;
    const char *scalar;
} conflict;

static unsigned long runs, accesses;
static uint32_t trip, first_trip;
static int depth; /* a run that the loop reaches by recursion is part of one of its trips */
static bool in_trip, past_limit;
static uintptr_t frame; /* frames below it belong to the functions that a trip calls */

__attribute__((destructor(101))) static void write_findings(void)
{
    const char *path = getenv("LW_STATS");
    FILE *out = path ? fopen(path, "w") : NULL;
    if (!out)
        return;
    fprintf(out, "seen\t%lu\t%u\t%lu\t%d\n", runs, trip, accesses, past_limit);
    if (conflict.run)
        fprintf(out, "conflict\t%lu\t%u\t%u\t%d\t%d\t%#x\t%#x\t%s\n", conflict.run, conflict.first.trip,
                conflict.second.trip, conflict.first_writes, conflict.second_writes,
                conflict.first.instruction, conflict.second.instruction,
                conflict.scalar ? conflict.scalar : "");
    fclose(out);
}

static history *history_of(uintptr_t address, bool create)
{
    uintptr_t number = address / PAGE;
    size_t slot = (number * 0x9e3779b97f4a7c15U >> 32) % SLOTS;
    while (pages[slot].bytes && pages[slot].number != number)
        slot = (slot + 1) % SLOTS;
    if (!pages[slot].bytes && create) {
        pages[slot].number = number;
        pages[slot].bytes = page_count++ < MOST_PAGES ? calloc(PAGE, sizeof(history)) : NULL;
        past_limit |= !pages[slot].bytes;
    }
    return pages[slot].bytes ? &pages[slot].bytes[address % PAGE] : NULL;
}

static void forget(uintptr_t address, size_t size)
{
    for (; depth && size--; address++) {
        history *byte = history_of(address, false);
        if (byte)
            *byte = (history){0};
    }
}

static bool is_earlier(touch past)
{
    return past.trip >= first_trip && past.trip < trip;
}

static void note_conflict(uintptr_t address, touch first, bool first_writes, touch second, bool second_writes)
{
    bool passes_value = !second_writes;
    if (conflict.run && !passes_value)
        return;
    const char *name = NULL;
    for (size_t i = 0; i < scalar_count; i++)
        if (address - scalars[i].start < scalars[i].size) {
            /* Each thread can have its own copy of a scalar that is only reused. */
            if (!scalars[i].name || !passes_value)
                return;
            name = scalars[i].name;
        }
    first.trip -= first_trip;
    second.trip -= first_trip;
    conflict = (__typeof__(conflict)){runs, first, second, first_writes, second_writes, name};
    if (passes_value) {
        write_findings();
        _exit(0);
    }
}

static void note_access(const void *start, size_t size, bool writes, const void *return_address)
{
    uintptr_t address = (uintptr_t)start;
    if (!in_trip || (address < frame && address >= (uintptr_t)__builtin_frame_address(0)))
        return;
    accesses++;
    touch now = {trip, (uint32_t)((uintptr_t)return_address - 1)};
    history *byte = NULL;
    for (; size--; address++) {
        byte = byte && address % PAGE ? byte + 1 : history_of(address, true);
        if (!byte)
            return;
        if (is_earlier(byte->write))
            note_conflict(address, byte->write, true, now, writes);
        else if (writes && is_earlier(byte->read))
            note_conflict(address, byte->read, false, now, true);
        if (writes)
            *byte = (history){.write = now};
        else if (byte->read.trip < first_trip)
            byte->read = now;
    }
}

/* ---- What the edited loop calls ---- */

int lw_watch_run(void)
{
    if (depth++ == 0) {
        runs++;
        first_trip = trip + 1;
        scalar_count = 0;
    }
    return 0;
}

void lw_watch_end_run(int *unused)
{
    (void)unused;
    depth--;
}

int lw_watch_trip(void)
{
    if (depth == 1 && trip < UINT32_MAX - 1) {
        trip++;
        in_trip = true;
        frame = (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *);
    }
    past_limit |= trip == UINT32_MAX - 1;
    return 0;
}

void lw_watch_end_trip(int *marker)
{
    forget((uintptr_t)marker, sizeof *marker);
    in_trip &= depth != 1;
}

void lw_watch_scalar(const volatile void *address, unsigned long size, const char *name)
{
    if (depth == 1 && scalar_count < MOST_SCALARS)
        scalars[scalar_count++] = (__typeof__(*scalars)){(uintptr_t)address, size, name};
}

void lw_watch_forget(struct lw_watch_span *span)
{
    forget((uintptr_t)span->start, span->size);
    forget((uintptr_t)span, sizeof *span);
}

/* ---- What the compiler calls ---- */

#define CALLER __builtin_return_address(0)
#define HOOK(name, size, writes)                                                                             \
    void __tsan_##name(const void *address)                                                                  \
    {                                                                                                        \
        note_access(address, size, writes, CALLER);                                                          \
    }
#define HOOKS(size)                                                                                          \
    HOOK(read##size, size, false)                                                                            \
    HOOK(write##size, size, true)                                                                            \
    HOOK(unaligned_read##size, size, false)                                                                  \
    HOOK(unaligned_write##size, size, true)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(const void *address, size_t size)
{
    note_access(address, size, false, CALLER);
}

void __tsan_write_range(const void *address, size_t size)
{
    note_access(address, size, true, CALLER);
}

void __tsan_init(void)
{
}

void __tsan_func_entry(void *caller)
{
    (void)caller;
}

void __tsan_func_exit(void)
{
}

/* ---- What the linker puts in place of libc's functions ---- */

void *__real_memmove(void *to, const void *from, size_t size);
void *__real_memset(void *to, int value, size_t size);
void __real_free(void *block);

#define COPIER(name)                                                                                         \
    void *name(void *to, const void *from, size_t size)                                                      \
    {                                                                                                        \
        note_access(from, size, false, CALLER);                                                              \
        note_access(to, size, true, CALLER);                                                                 \
        return __real_memmove(to, from, size);                                                               \
    }

COPIER(__wrap_memcpy)
COPIER(__wrap_memmove)

void *__wrap_memset(void *to, int value, size_t size)
{
    note_access(to, size, true, CALLER);
    return __real_memset(to, value, size);
}

/* The next trip may be given the same block. */
void __wrap_free(void *block)
{
    forget((uintptr_t)block, malloc_usable_size(block));
    __real_free(block);
}
