#include "shares.h"

#include "device.h"
#include "residency.h"
#include "transfers.h"
#include "world.h"

#include <string.h>

enum { SLACK = 16 }; /* a window has this part of itself to spare at each end, for halos */

static size_t window_bytes;

lw_share *lw_share_of(lw_allocation *allocation)
{
    if (!allocation->share)
        allocation->share = lw_zeroed(sizeof(lw_share) + (size_t)lw_world.size * sizeof(lw_holding));
    return allocation->share;
}

void lw_forget_share(lw_allocation *allocation)
{
    lw_share *share = allocation->share;
    if (!share)
        return;
    window_bytes -= lw_length(share->window);
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_clear_set(&share->ranks[rank].owned);
        lw_clear_set(&share->ranks[rank].present);
    }
    lw_release(share);
    allocation->share = NULL;
}

/* The mirror's address is where the allocation's first byte would be, which may lie before its block. */
void lw_widen_window(lw_allocation *allocation, lw_interval range)
{
    lw_share *share = lw_share_of(allocation);
    lw_interval old = share->window, extent = allocation->extent;
    if (!lw_length(range) || lw_encloses(old, range))
        return;
    if (lw_length(old))
        range = (lw_interval){LW_MIN(old.low, range.low), LW_MAX(old.high, range.high)};
    size_t slack = lw_length(range) / SLACK, skipped = range.low - extent.low;
    /* A whole number of cache lines is left out, so that elements lie as they do in a whole mirror. */
    skipped = (skipped - LW_MIN(slack, skipped)) / 256 * 256;
    range = (lw_interval){extent.low + skipped, LW_MIN(range.high + slack, extent.high)};
    lw_block block;
    if (!lw_take_block(&block, lw_length(range), extent.low % 16))
        lw_fatal("the GPU of rank %d has no room for another %zu bytes; use more GPUs", lw_world.rank,
                 lw_length(range));
    if (lw_length(old))
        lw_device_copy(block.address + (old.low - range.low), lw_mirror_of(allocation, old.low),
                       lw_length(old));
    lw_return_block(&allocation->mirror);
    block.address = (char *)((uintptr_t)block.address - skipped);
    allocation->mirror = block;
    share->window = range;
    window_bytes += lw_length(range) - lw_length(old);
    lw_figures.device_bytes = LW_MAX(lw_figures.device_bytes, (double)window_bytes);
}

void lw_drop_copies(lw_allocation *allocation, const lw_intervals *bytes)
{
    lw_share *share = lw_share_of(allocation);
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_subtract(&share->ranks[rank].owned, bytes);
        lw_subtract(&share->ranks[rank].present, bytes);
    }
}

void lw_note_writer(lw_allocation *allocation, int rank, const lw_intervals *bytes)
{
    lw_unite(&lw_share_of(allocation)->ranks[rank].owned, bytes);
    lw_unite(&lw_share_of(allocation)->ranks[rank].present, bytes);
}

/* Each rank uploads what it needs when a kernel needs it. */
void lw_leave_on_hosts(lw_allocation *allocation, lw_interval range)
{
    lw_intervals all = lw_set_of(&range);
    lw_drop_copies(allocation, &all);
}

static bool is_everywhere(const lw_share *share, const lw_intervals *bytes)
{
    for (int rank = 0; rank < lw_world.size; rank++)
        for (size_t k = 0; k < bytes->count; k++)
            if (lw_bytes_inside(&share->ranks[rank].present, bytes->items[k]) < lw_length(bytes->items[k]))
                return false;
    return true;
}

/* Copies, `shift` bytes on, what no rank owns of the range. */
static void copy_on_host(const lw_share *share, lw_interval range, uintptr_t shift)
{
    LW_SET(unowned);
    lw_heap_onto(&unowned, range);
    for (int rank = 0; rank < lw_world.size; rank++)
        lw_subtract(&unowned, &share->ranks[rank].owned);
    for (const lw_interval *each = unowned.items; each < unowned.items + unowned.count; each++)
        memcpy((void *)(each->low + shift), (void *)each->low, lw_length(*each));
}

void lw_gather(lw_allocation *allocation, lw_interval range, void *to)
{
    lw_share *share = lw_share_of(allocation);
    lw_intervals all = lw_set_of(&range);
    uintptr_t shift = (uintptr_t)to - range.low;
    LW_SET(pieces);
    if (shift)
        copy_on_host(share, range, shift);
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_intersect(&pieces, &all, &share->ranks[rank].owned);
        bool must_travel = !is_everywhere(share, &pieces);
        for (size_t k = 0; (rank == lw_world.rank || !must_travel) && k < pieces.count; k++)
            lw_queue_own_download(allocation, pieces.items[k], (void *)(pieces.items[k].low + shift));
        if (must_travel) {
            lw_transfer();
            lw_broadcast_set(&pieces, shift, rank);
            lw_figures.bytes_gathered += rank == lw_world.rank ? (double)lw_bytes_in(&pieces) : 0;
        }
        if (!shift)
            lw_subtract(&share->ranks[rank].owned, &pieces);
    }
}

static void find_moved(lw_intervals *moved, const lw_intervals *set, lw_interval range, uintptr_t shift)
{
    lw_intervals all = lw_set_of(&range);
    lw_intersect(moved, &all, set);
    for (lw_interval *each = moved->items; each < moved->items + moved->count; each++)
        *each = (lw_interval){each->low + shift, each->high + shift};
}

/* Each rank copies what it holds, so the target is shared as the source is. */
void lw_copy_shares(lw_allocation *target, uintptr_t to, lw_allocation *source, lw_interval from)
{
    uintptr_t shift = to - from.low;
    LW_SET(pieces);
    lw_leave_on_hosts(target, (lw_interval){to, from.high + shift});
    copy_on_host(lw_share_of(source), from, shift);
    for (int rank = 0; rank < lw_world.size; rank++) {
        find_moved(&pieces, &source->share->ranks[rank].owned, from, shift);
        lw_unite(&target->share->ranks[rank].owned, &pieces);
        find_moved(&pieces, &source->share->ranks[rank].present, from, shift);
        lw_unite(&target->share->ranks[rank].present, &pieces);
        if (rank != lw_world.rank)
            continue;
        lw_widen_window(target, lw_hull_of(&pieces));
        for (const lw_interval *each = pieces.items; each < pieces.items + pieces.count; each++)
            lw_device_copy(lw_mirror_of(target, each->low), lw_mirror_of(source, each->low - shift),
                           lw_length(*each));
    }
}

/* Every copy is filled where it is, so nothing need travel afterwards. */
void lw_fill_shares(lw_allocation *target, lw_interval range, int byte)
{
    const lw_share *share = lw_share_of(target);
    lw_intervals all = lw_set_of(&range);
    LW_SET(pieces);
    lw_intersect(&pieces, &all, &share->ranks[lw_world.rank].present);
    for (const lw_interval *each = pieces.items; each < pieces.items + pieces.count; each++)
        lw_device_fill(lw_mirror_of(target, each->low), byte, lw_length(*each));
    pieces.count = 0;
    lw_heap_onto(&pieces, range);
    for (int rank = 0; rank < lw_world.size; rank++)
        lw_subtract(&pieces, &share->ranks[rank].owned);
    for (const lw_interval *each = pieces.items; each < pieces.items + pieces.count; each++)
        memset((void *)each->low, byte, lw_length(*each));
}
