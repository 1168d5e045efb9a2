/* A block's own copy, in shared memory, of a small array that a kernel does nothing to but add to:
 *
 *     lw_bins<int> count_bins(count_room);          every thread of the block, first
 *     count_bins.add(&count[k], 1);                 in place of lw_atomic
 *     count_bins.flush();                           every thread of the block, last
 *
 * An element that the room does not cover is updated where it lies, so any room gives the right sums. */
#ifndef LW_BINS_CUH
#define LW_BINS_CUH

template <class T> struct lw_bins {
    __device__ explicit lw_bins(lw_bin_room given) : room(given), own((T *)(lw_shared_memory() + room.offset))
    {
        for (unsigned k = lw_place_in_block(); k < room.bytes / sizeof(T) * room.copies; k += lw_block_size())
            own[k] = nothing();
        if (room.bytes)
            __syncthreads();
    }

    /* The copies of a bin lie side by side, so the lanes of a warp meet neither in a bin nor in a bank. */
    template <class U> __device__ void add(T *place, U term) const
    {
        size_t offset = (size_t)place - (size_t)room.first;
        if (offset < room.bytes)
            lw_atomic(
                &own[(unsigned)offset / sizeof(T) * room.copies + (lw_place_in_block() & (room.copies - 1))],
                lw_sum(), term);
        else
            lw_atomic(place, lw_sum(), term);
    }

    __device__ void flush() const
    {
        if (room.bytes)
            __syncthreads();
        for (unsigned bin = lw_place_in_block(); bin < room.bytes / sizeof(T); bin += lw_block_size()) {
            T total = nothing();
            for (unsigned copy = 0; copy < room.copies; copy++)
                total = lw_sum()(total, own[bin * room.copies + ((bin + copy) & (room.copies - 1))]);
            /* Between the rows of a table lies other memory, which must not be touched. */
            if (total != 0 || !is_nothing(total))
                lw_atomic((T *)room.first + bin, lw_sum(), total);
        }
    }

  private:
    lw_bin_room room;
    T *own;

    /* Only the negative zero leaves every real as it is. */
    static __device__ T nothing()
    {
        return (T)-0.0;
    }

    static __device__ bool is_nothing(T zero)
    {
        return (T)0.5 == 0 || signbit((double)zero);
    }
};

#endif
