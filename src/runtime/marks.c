#include "marks.h"

#include <sys/mman.h>

enum { LEAF_SPAN = 1 << LW_LEAF_BITS, LEAF_BYTES = LEAF_SPAN / LW_GRAIN * sizeof(lw_mark) };

void *lw_mark_branches[1 << LW_ROOT_BITS];
lw_interval lw_freed = {UINTPTR_MAX, 0};

/* Only the pages that get marks take memory. Huge ones would cost more to find than they save in faults. */
static void *child(void **link, size_t bytes)
{
    void *node = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    if (node)
        return node;
    void *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED)
        lw_fatal("the host is out of memory (%zu more bytes were needed)", bytes);
    if (__atomic_compare_exchange_n(link, &node, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    munmap(fresh, bytes);
    return node;
}

bool lw_prepare_mark(uintptr_t address, size_t size)
{
    uint64_t number = (uint64_t)address >> LW_LEAF_BITS;
    if (size >= LW_SMALL_LIMIT || address % LW_GRAIN || number >> (LW_BRANCH_BITS + LW_ROOT_BITS))
        return false;
    void **branch = child(&lw_mark_branches[number >> LW_BRANCH_BITS], sizeof(void *) << LW_BRANCH_BITS);
    child(&branch[number % (1 << LW_BRANCH_BITS)], LEAF_BYTES);
    return true;
}

void lw_clear_marks(lw_interval range)
{
    while (range.low < range.high) {
        uintptr_t end = LW_MIN(range.high, (range.low | (LEAF_SPAN - 1)) + 1);
        lw_mark *marks = lw_mark_of(range.low);
        if (marks)
            memset(marks, 0, (end - range.low + LW_GRAIN - 1) / LW_GRAIN * sizeof *marks);
        range.low = end;
    }
}

lw_mark *lw_mark_around(uintptr_t address, lw_interval *extent)
{
    uintptr_t start = address - address % LW_GRAIN;
    while (address - start < LW_SMALL_LIMIT) {
        uintptr_t leaf_start = start - start % LEAF_SPAN;
        lw_mark *leaf = lw_mark_of(leaf_start);
        for (; leaf && start - leaf_start < LEAF_SPAN && address - start < LW_SMALL_LIMIT;
             start -= LW_GRAIN) {
            lw_mark *found = leaf + (start - leaf_start) / LW_GRAIN, value = LW_GET(*found);
            if (value) {
                *extent = (lw_interval){start, start + (value & ~LW_IN_TREE)};
                return address < extent->high ? found : NULL;
            }
        }
        start = leaf_start - LW_GRAIN;
    }
    return NULL;
}
