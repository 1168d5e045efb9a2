/* Programs make millions of small blocks, and kernels use few of them. So a small block only leaves its size
 * in a sparse map with a mark for every 16 bytes, which takes no lock. Large blocks, variables and the small
 * blocks that somebody has looked up are in a tree. */
#include "allocations.h"

#include "residency.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

enum {
    GRAIN = 16,
    SMALL_LIMIT = 16384,
    IN_TREE = 0x8000,
    LEAF_BITS = 20,
    BRANCH_BITS = 14,
    ROOT_BITS = 14,
};

typedef uint16_t mark; /* 0, or the size of the block that starts here, with IN_TREE if it is there too */

static void *branches[1 << ROOT_BITS];
static void *tree;
static uintptr_t lowest_freed = UINTPTR_MAX, highest_freed;
static pthread_mutex_t tree_mutex = PTHREAD_MUTEX_INITIALIZER;

void lw_lock_table(void)
{
    pthread_mutex_lock(&tree_mutex);
}

void lw_unlock_table(void)
{
    pthread_mutex_unlock(&tree_mutex);
}

/* ---- Marks ---- */

static inline void *child(void **link, size_t size, bool make)
{
    void *node = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    if (node || !make)
        return node;
    void *fresh = lw_zeroed(size);
    if (__atomic_compare_exchange_n(link, &node, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    lw_release(fresh);
    return node;
}

static inline mark *mark_at(uintptr_t address, bool make)
{
    uint64_t leaf_number = address >> LEAF_BITS;
    if (leaf_number == 0 || leaf_number >> (BRANCH_BITS + ROOT_BITS))
        return NULL;
    void **branch = child(&branches[leaf_number >> BRANCH_BITS], sizeof(void *) << BRANCH_BITS, make);
    if (!branch)
        return NULL;
    mark *leaf = child(&branch[leaf_number % (1 << BRANCH_BITS)], (sizeof(mark) << LEAF_BITS) / GRAIN, make);
    return leaf ? leaf + address % (1 << LEAF_BITS) / GRAIN : NULL;
}

/* A library may have freed a block behind our back, and left its mark in what is now another block. */
static void clear_marks(lw_interval range)
{
    while (range.low < range.high) {
        uintptr_t end = LW_MIN(range.high, (range.low | ((1 << LEAF_BITS) - 1)) + 1);
        mark *marks = mark_at(range.low, false);
        if (marks)
            memset(marks, 0, (end - range.low + GRAIN - 1) / GRAIN * sizeof(mark));
        range.low = end;
    }
}

/* The mark of the small block that holds the address, or null. */
static mark *mark_around(uintptr_t address, lw_interval *extent)
{
    uintptr_t start = address - address % GRAIN;
    while (start >= 1 << LEAF_BITS && address - start < SMALL_LIMIT) {
        uintptr_t leaf_start = start - start % (1 << LEAF_BITS);
        mark *leaf = mark_at(leaf_start, false);
        for (; leaf && start >= leaf_start && address - start < SMALL_LIMIT; start -= GRAIN) {
            mark *found = leaf + (start - leaf_start) / GRAIN,
                 value = __atomic_load_n(found, __ATOMIC_RELAXED);
            if (value) {
                *extent = (lw_interval){start, start + (value & ~IN_TREE)};
                return address < extent->high ? found : NULL;
            }
        }
        start = LW_MIN(start, leaf_start - GRAIN);
    }
    return NULL;
}

/* ---- The tree, under its mutex ---- */

static lw_allocation *recent;

static int compare_extents(const void *first, const void *second)
{
    const lw_interval *a = first, *b = second;
    return a->high <= b->low ? -1 : b->high <= a->low;
}

static lw_allocation *overlapping(lw_interval range)
{
    if (recent && compare_extents(&range, &recent->extent) == 0)
        return recent;
    lw_allocation **found = tfind(&range, &tree, compare_extents);
    return found ? recent = *found : NULL;
}

/* Lets go of the mutex meanwhile if the allocation was used, since lw_lock must be taken first. */
static void discard(lw_allocation *allocation)
{
    tdelete(allocation, &tree, compare_extents);
    recent = NULL;
    if (allocation->class) {
        lw_unlock_table();
        lw_lock();
        lw_disown(allocation);
        lw_unlock();
        lw_lock_table();
    }
    lw_release(allocation);
}

static lw_allocation *insert(lw_interval extent, void **scope)
{
    for (lw_allocation *stale; (stale = overlapping(extent));)
        discard(stale);
    lw_allocation *allocation = lw_zeroed(sizeof *allocation);
    allocation->extent = extent;
    allocation->scope = scope;
    if (!tsearch(allocation, &tree, compare_extents))
        lw_fatal("the host is out of memory");
    return allocation;
}

/* ---- The table ---- */

void lw_register(lw_interval extent, void **scope)
{
    if (!lw_length(extent))
        return;
    lw_lock_table();
    lw_allocation *old = scope ? NULL : overlapping(extent);
    if (!old || old->scope || !lw_encloses(old->extent, extent))
        insert(extent, scope);
    lw_unlock_table();
}

void lw_register_block(void *block, size_t size)
{
    if (!block)
        return;
    size = LW_MAX(size, 1);
    lw_interval extent = {(uintptr_t)block, (uintptr_t)block + size};
    mark *own = size < SMALL_LIMIT && extent.low % GRAIN == 0 ? mark_at(extent.low, true) : NULL;
    if (own) {
        if (size > GRAIN)
            clear_marks(extent);
        __atomic_store_n(own, (mark)size, __ATOMIC_RELAXED);
        return;
    }
    if (extent.low % GRAIN == 0)
        clear_marks(extent);
    lw_lock_table();
    insert(extent, NULL);
    lw_unlock_table();
}

static size_t remove_at(uintptr_t address, void **scope)
{
    size_t size = 0;
    lw_lock_table();
    lw_allocation *allocation = overlapping((lw_interval){address, address + 1});
    if (allocation && allocation->extent.low == address && allocation->scope == scope) {
        size = lw_length(allocation->extent);
        discard(allocation);
    }
    lw_unlock_table();
    return size;
}

size_t lw_unregister_block(void *block)
{
    if (!block)
        return 0;
    mark *own = (uintptr_t)block % GRAIN == 0 ? mark_at((uintptr_t)block, false) : NULL;
    mark value = own ? __atomic_load_n(own, __ATOMIC_RELAXED) : 0;
    if (value)
        __atomic_store_n(own, 0, __ATOMIC_RELAXED);
    size_t size = value && !(value & IN_TREE) ? value : remove_at((uintptr_t)block, NULL);
    if ((uintptr_t)block < LW_GET(lowest_freed))
        LW_PUT(lowest_freed, (uintptr_t)block);
    if ((uintptr_t)block + size > LW_GET(highest_freed))
        LW_PUT(highest_freed, (uintptr_t)block + size);
    return size;
}

bool lw_may_have_been_freed(uintptr_t address)
{
    return address >= LW_GET(lowest_freed) && address <= LW_GET(highest_freed);
}

void lw_unregister_variable(uintptr_t address, void **scope)
{
    remove_at(address, scope);
}

lw_allocation *lw_find(uintptr_t address)
{
    lw_interval extent;
    lw_lock_table();
    lw_allocation *allocation = overlapping((lw_interval){address, address + 1});
    /* Only a block that a library could free may be stale, and then a mark within it is the newer fact. */
    mark *own = allocation && lw_is_tracked(allocation) ? NULL : mark_around(address, &extent);
    if (own && !(allocation && *own & IN_TREE)) {
        __atomic_fetch_or(own, IN_TREE, __ATOMIC_RELAXED);
        allocation = insert(extent, NULL);
    }
    lw_unlock_table();
    return allocation;
}

lw_allocation *lw_find_used(lw_interval range)
{
    lw_lock_table();
    lw_allocation *allocation = lw_length(range) ? overlapping(range) : NULL;
    lw_unlock_table();
    return allocation;
}
