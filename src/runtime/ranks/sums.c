#include "sums.h"

#include "device.h"
#include "transfers.h"
#include "world.h"

#include <string.h>

lw_sum_shares lw_share_sums(const lw_data *data, lw_intervals *touched)
{
    lw_sum_shares shares = {data, touched, touched + lw_world.size};
    LW_SET(taken);
    for (int rank = 0; rank < lw_world.size; rank++) {
        lw_intersect(&shares.lent[rank], &shares.kept[rank], &taken);
        lw_subtract(&shares.kept[rank], &taken);
        lw_unite(&taken, &shares.kept[rank]);
    }
    return shares;
}

void lw_forget_sums(lw_sum_shares *shares)
{
    for (int k = 0; k < 2 * lw_world.size; k++)
        lw_clear_set(&shares->kept[k]);
    lw_release(shares->kept);
}

void lw_start_sums(const lw_sum_shares *shares)
{
    const lw_intervals *lent = &shares->lent[lw_world.rank];
    for (const lw_interval *each = lent->items; each < lent->items + lent->count; each++)
        lw_device_fill(lw_mirror_of(shares->data->allocation, each->low), 0, lw_length(*each));
}

/* Packs this rank's own numbers into new memory. */
static char *fetch(const lw_data *data, const lw_intervals *bytes)
{
    char *packed = lw_zeroed(lw_bytes_in(bytes)), *to = packed;
    for (const lw_interval *each = bytes->items; each < bytes->items + bytes->count; to += lw_length(*each++))
        lw_queue_own_download(data->allocation, *each, to);
    lw_transfer();
    return packed;
}

/* A zero leaves the keeper's bits alone, for they may be those of an element that no iteration came to. */
static void add_number(char *to, const char *term, lw_element element)
{
    uint64_t bits = 0, sum = 0;
    memcpy(&bits, term, element.size);
    if (!bits)
        return;
    if (element.kind == LW_REAL && element.size == sizeof(float)) {
        *(float *)to += *(const float *)term;
    } else if (element.kind == LW_REAL) {
        *(double *)to += *(const double *)term;
    } else {
        memcpy(&sum, to, element.size);
        sum += bits;
        memcpy(to, &sum, element.size);
    }
}

static void pass(char *packed, size_t size, int peer, int tag)
{
    for (size_t done = 0; done < size; done += LW_LONGEST_MESSAGE) {
        int part = (int)LW_MIN(size - done, LW_LONGEST_MESSAGE);
        MPI_Request request;
        if (peer < lw_world.rank)
            MPI_Isend(packed + done, part, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(packed + done, part, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &request);
        lw_await(&request, 1);
    }
}

static void take_sums(const lw_data *data, const lw_intervals *bytes, char *own, int peer, int tag)
{
    size_t size = lw_bytes_in(bytes);
    char *terms = lw_zeroed(size);
    pass(terms, size, peer, tag);
    for (size_t at = 0; at < size; at += data->element.size)
        add_number(own + at, terms + at, data->element);
    for (const lw_interval *each = bytes->items; each < bytes->items + bytes->count;
         own += lw_length(*each++))
        lw_upload(lw_mirror_of(data->allocation, each->low), own, lw_length(*each));
    lw_release(terms);
}

/* Keepers come before those that they have lent to. So every rank goes through its peers in one order, and no
 * two wait for each other. */
void lw_finish_sums(const lw_sum_shares *shares)
{
    int tag = lw_begin_step(), self = lw_world.rank;
    LW_SET(bytes);
    for (int peer = 0; peer < lw_world.size; peer++) {
        lw_intersect(&bytes, &shares->kept[LW_MIN(self, peer)], &shares->lent[LW_MAX(self, peer)]);
        if (!bytes.count)
            continue;
        char *own = fetch(shares->data, &bytes);
        if (peer < self) {
            pass(own, lw_bytes_in(&bytes), peer, tag);
            lw_figures.bytes_sent += (double)lw_bytes_in(&bytes);
            lw_figures.messages++;
        } else {
            take_sums(shares->data, &bytes, own, peer, tag);
        }
        lw_release(own);
    }
}
