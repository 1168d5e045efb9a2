/* Stands in for malloc and free in a kernel whose iterations allocate in called functions or in inner loops.
 * Each thread has a few slots, each as large as the largest block, and never needs more at one time. */
#ifndef LW_BLOCKS_CUH
#define LW_BLOCKS_CUH

/* In the launcher: the size of a slot for blocks of these sizes. One that no device could hold is cut short,
 * so that the slots' total cannot overflow. */
template <class... Sizes> long lw_slot_bytes(Sizes... sizes)
{
    const long all[] = {sizes...}, too_large = 1L << 50;
    long most = 1;
    for (long size : all)
        most = size < 0 || size > too_large ? too_large : size > most ? size : most;
    return (most + 15) / 16 * 16;
}

struct lw_blocks {
    char *slots;
    long slot_bytes;
    unsigned taken; /* a bit for each slot */

    __device__ void *take(size_t)
    {
        int slot = 0;
        while (taken >> slot & 1)
            slot++;
        taken |= 1U << slot;
        return slots + slot * slot_bytes;
    }

    __device__ void *take(size_t count, size_t size)
    {
        return memset(take(0), 0, count * size);
    }

    __device__ void give_back(const void *block)
    {
        taken &= ~(1U << ((const char *)block - slots) / slot_bytes);
    }
};

#endif
