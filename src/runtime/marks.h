/* Where the heap's small blocks are: a sparse map with a mark for every 16 bytes, which takes no lock. Some
 * programs do little but call malloc and free, so the usual cases are inline. */
#ifndef LW_MARKS_H
#define LW_MARKS_H

#include "intervals.h"

#include <string.h>

enum {
    LW_GRAIN = 16,
    LW_SMALL_LIMIT = 16384,
    LW_IN_TREE = 0x8000,
    LW_LEAF_BITS = 24,
    LW_BRANCH_BITS = 12,
    LW_ROOT_BITS = 12,
};

/* 0, or the size of the block that starts here, with LW_IN_TREE if allocations.c has it too. */
typedef uint16_t lw_mark;

extern void *lw_mark_branches[1 << LW_ROOT_BITS];
extern lw_interval lw_freed; /* encloses every value that a dangling pointer could have */

/* Null if no block that starts here can have a mark yet. */
static inline lw_mark *lw_mark_of(uintptr_t address)
{
    uint64_t number = (uint64_t)address >> LW_LEAF_BITS;
    if (address % LW_GRAIN || number >> (LW_BRANCH_BITS + LW_ROOT_BITS))
        return NULL;
    void **branch = __atomic_load_n(&lw_mark_branches[number >> LW_BRANCH_BITS], __ATOMIC_ACQUIRE);
    lw_mark *leaf =
        branch ? __atomic_load_n(&branch[number % (1 << LW_BRANCH_BITS)], __ATOMIC_ACQUIRE) : NULL;
    return leaf ? leaf + address % (1 << LW_LEAF_BITS) / LW_GRAIN : NULL;
}

/* Makes room for a block's mark. False if it can have none. */
bool lw_prepare_mark(uintptr_t address, size_t size);
/* A library may have freed a block behind our back, and left its mark in what is now another block. */
void lw_clear_marks(lw_interval range);
/* The mark of the small block that holds the address, or null. */
lw_mark *lw_mark_around(uintptr_t address, lw_interval *extent);

/* False if that needs lw_prepare_mark, or cannot be done. */
static inline bool lw_mark_block(uintptr_t address, size_t size)
{
    enum { SHORT = 16 * LW_GRAIN };
    lw_mark *own = address && size > 0 && size < LW_SMALL_LIMIT ? lw_mark_of(address) : NULL;
    if (!own)
        return false;
    if (size > SHORT || (address ^ (address + size)) >> LW_LEAF_BITS)
        lw_clear_marks((lw_interval){address, address + size});
    else
        for (long last = (long)(size - 1) / LW_GRAIN; last > 0; last -= 2)
            memset(own + last - 1, 0, 2 * sizeof *own);
    LW_PUT(*own, (lw_mark)size);
    return true;
}

static inline void lw_note_freed(uintptr_t address, size_t size)
{
    if (address < LW_GET(lw_freed.low))
        LW_PUT(lw_freed.low, address);
    if (address + size > LW_GET(lw_freed.high))
        LW_PUT(lw_freed.high, address + size);
}

static inline bool lw_may_have_been_freed(uintptr_t address)
{
    return address >= LW_GET(lw_freed.low) && address <= LW_GET(lw_freed.high);
}

/* Returns the size of a block that had only a mark. Any other is left as it is, and gives 0. */
static inline size_t lw_unmark_block(uintptr_t address)
{
    lw_mark *own = lw_mark_of(address), size = own ? LW_GET(*own) : 0;
    if (!size || size & LW_IN_TREE)
        return 0;
    LW_PUT(*own, 0);
    lw_note_freed(address, size);
    return size;
}

#endif
