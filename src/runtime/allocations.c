/* Programs make millions of small blocks, and kernels use few of them. So a small block only leaves a mark.
 * Large blocks, variables and the small blocks that somebody has looked up are in a tree. */
#include "allocations.h"

#include "marks.h"
#include "residency.h"

#include <pthread.h>
#include <search.h>

static void *tree;
static pthread_mutex_t tree_mutex = PTHREAD_MUTEX_INITIALIZER;

void lw_lock_table(void)
{
    pthread_mutex_lock(&tree_mutex);
}

void lw_unlock_table(void)
{
    pthread_mutex_unlock(&tree_mutex);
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
    if (lw_prepare_mark((uintptr_t)block, size) && lw_mark_block((uintptr_t)block, size))
        return;
    lw_interval extent = {(uintptr_t)block, (uintptr_t)block + size};
    if (extent.low % LW_GRAIN == 0)
        lw_clear_marks(extent);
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
    uintptr_t address = (uintptr_t)block;
    size_t size = lw_unmark_block(address);
    if (size || !block)
        return size;
    lw_mark *own = lw_mark_of(address);
    if (own)
        LW_PUT(*own, 0);
    size = remove_at(address, NULL);
    lw_note_freed(address, size);
    return size;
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
    lw_mark *own = allocation && lw_is_tracked(allocation) ? NULL : lw_mark_around(address, &extent);
    if (own && !(allocation && *own & LW_IN_TREE)) {
        __atomic_fetch_or(own, LW_IN_TREE, __ATOMIC_RELAXED);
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
