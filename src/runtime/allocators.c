/* Where allocations begin and end. */
#include "wrapped.h"

#include "allocations.h"
#include "lw.h"
#include "marks.h"

#include <errno.h>
#include <string.h>

static __attribute__((noinline)) void register_keeping_errno(void *block, size_t size)
{
    int error = errno;
    lw_register_block(block, size);
    errno = error;
}

static inline void *registered(void *block, size_t size)
{
    if (!lw_mark_block((uintptr_t)block, size))
        register_keeping_errno(block, size);
    return block;
}

/* Many old programs read parts of a block that they never set, and work because a young heap is all zeros.
 * The runtime and the driver leave junk in it, so early blocks are cleared; a budget bounds the cost. */
static bool is_heap_young(size_t size)
{
    enum { LEAST_CHARGE = 256, ALWAYS_FRESH_PAGES = 32 << 20, BUDGET = 64 << 20 };
    static size_t spent;
    if (size > ALWAYS_FRESH_PAGES || LW_GET(spent) >= BUDGET)
        return false;
    LW_PUT(spent, LW_GET(spent) + size + LEAST_CHARGE);
    return true;
}

void *lw_wrapped_malloc(size_t size)
{
    return registered(is_heap_young(size) ? lw_libc_calloc(1, size) : lw_libc_malloc(size), size);
}

void *lw_wrapped_calloc(size_t count, size_t size)
{
    return registered(lw_libc_calloc(count, size), count * size);
}

void *lw_wrapped_aligned_alloc(size_t alignment, size_t size)
{
    return registered(lw_libc_aligned_alloc(alignment, size), size);
}

void *lw_wrapped_memalign(size_t alignment, size_t size)
{
    return registered(lw_libc_memalign(alignment, size), size);
}

void *lw_wrapped_valloc(size_t size)
{
    return registered(lw_libc_valloc(size), size);
}

int lw_wrapped_posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = lw_libc_posix_memalign(block, alignment, size);
    if (!error)
        registered(*block, size);
    return error;
}

char *lw_wrapped_strdup(const char *text)
{
    char *copy = lw_libc_strdup(text);
    return copy ? registered(copy, strlen(copy) + 1) : NULL;
}

char *lw_wrapped_strndup(const char *text, size_t most)
{
    char *copy = lw_libc_strndup(text, most);
    return copy ? registered(copy, strlen(copy) + 1) : NULL;
}

void lw_wrapped_free(void *block)
{
    if (!lw_unmark_block((uintptr_t)block))
        lw_unregister_block(block);
    lw_libc_free(block);
}

/* Brings a block's contents back, for libc to move them. Returns its size, or 0 if it was not registered. */
static size_t hand_over(void *block, const char *site)
{
    lw_interval start = {(uintptr_t)block, (uintptr_t)block + 1};
    /* The driver's threads reallocate too, and must not wait for the lock that a launcher holds. */
    const lw_allocation *allocation = block ? lw_find_used(start) : NULL;
    if (allocation && allocation->class)
        lw_host_reads(block, site);
    return lw_unregister_block(block);
}

void *lw_wrapped_realloc(void *block, size_t size)
{
    size_t old_size = hand_over(block, "realloc");
    void *moved = lw_libc_realloc(block, size);
    if (!moved && size && old_size)
        registered(block, old_size);
    return registered(moved, size);
}

void *lw_wrapped_reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    return lw_wrapped_realloc(block, bytes);
}

ssize_t lw_wrapped_getdelim(char **line, size_t *size, int delimiter, FILE *stream)
{
    if (!line || !size)
        return lw_libc_getdelim(line, size, delimiter, stream);
    hand_over(*line, "getline");
    ssize_t length = lw_libc_getdelim(line, size, delimiter, stream);
    registered(*line, *size);
    return length;
}

/* Old programs have a getline of their own, with other parameters, so that name cannot be wrapped. */
ssize_t lw_wrapped_inline_getdelim(char **line, size_t *size, int delimiter, FILE *stream)
{
    return lw_wrapped_getdelim(line, size, delimiter, stream);
}

void *lw_track(const volatile void *object, size_t bytes, void **scope)
{
    int error = errno;
    lw_register((lw_interval){(uintptr_t)object, (uintptr_t)object + bytes}, scope);
    errno = error;
    return (void *)object;
}

/* A goto may have skipped lw_track and left junk in `*scope`; then no allocation matches both. */
void lw_untrack(void **scope)
{
    lw_unregister_variable((uintptr_t)*scope, scope);
}
