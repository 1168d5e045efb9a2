#include "exchange.h"

#include "device.h"
#include "report.h"
#include "transfers.h"
#include "world.h"

#include <limits.h>
#include <stdio.h>

/* Part of a message. */
typedef struct {
    const lw_allocation *allocation;
    lw_intervals bytes;
} parcel;

typedef struct {
    LW_LIST(parcel) parcels;
    size_t size;
    char *buffer;
} message;

enum { OUT, IN, WAYS };

static message *messages[WAYS]; /* for each rank */
static LW_LIST(MPI_Request) requests;

/* ---- Planning ---- */

static void add_parcel(int way, int peer, const lw_allocation *allocation, const lw_intervals *a,
                       const lw_intervals *b)
{
    parcel added = {allocation, {0}};
    lw_intersect(&added.bytes, a, b);
    if (!added.bytes.count)
        return;
    messages[way][peer].size += lw_bytes_in(&added.bytes);
    LW_APPEND(messages[way][peer].parcels, added);
}

static void plan_arrivals(lw_allocation *allocation, lw_intervals *missing)
{
    for (int peer = 0; missing->count && peer < lw_world.size; peer++) {
        const lw_intervals *owned = &allocation->share->ranks[peer].owned;
        add_parcel(IN, peer, allocation, missing, owned);
        lw_subtract(missing, owned);
    }
    for (size_t k = 0; k < missing->count; k++)
        lw_queue_own_upload(allocation, missing->items[k]);
}

void lw_plan_exchange(lw_allocation *allocation, const lw_intervals *needs)
{
    lw_holding *ranks = lw_share_of(allocation)->ranks;
    for (int way = 0; way < WAYS; way++)
        messages[way] = messages[way] ? messages[way] : lw_zeroed((size_t)lw_world.size * sizeof(message));
    for (int rank = 0; rank < lw_world.size; rank++) {
        LW_SET(missing);
        lw_unite(&missing, &needs[rank]);
        lw_subtract(&missing, &ranks[rank].present);
        lw_unite(&ranks[rank].present, &missing);
        if (rank == lw_world.rank)
            plan_arrivals(allocation, &missing);
        else
            add_parcel(OUT, rank, allocation, &missing, &ranks[lw_world.rank].owned);
    }
}

/* ---- Packing ---- */

/* How many intervals from this one on are equally long and evenly spaced, as the rows of a face are. */
static size_t count_rows(const lw_interval *first, size_t most)
{
    size_t rows = 1;
    while (rows < most && lw_length(first[rows]) == lw_length(*first) &&
           first[1].low - first->low < INT_MAX &&
           first[rows].low - first[rows - 1].low == first[1].low - first->low)
        rows++;
    return rows;
}

static void move_parcels(const message *each, int way)
{
    char *packed = each->buffer;
    double start = lw_now();
    for (const parcel *part = each->parcels.items; part < each->parcels.items + each->parcels.count; part++)
        for (size_t k = 0, rows = 0; k < part->bytes.count; k += rows) {
            const lw_interval *first = &part->bytes.items[k];
            rows = count_rows(first, part->bytes.count - k);
            size_t width = lw_length(*first), pitch = rows > 1 ? first[1].low - first->low : width;
            char *mirror = lw_mirror_of(part->allocation, first->low);
            if (way == OUT)
                lw_device_copy_rows(packed, width, mirror, pitch, width, rows);
            else
                lw_device_copy_rows(mirror, pitch, packed, width, width, rows);
            packed += width * rows;
        }
    lw_figures.transfer_seconds += lw_now() - start;
}

/* The device must be idle. */
static char *room_for(size_t size)
{
    static lw_block block;
    static size_t capacity;
    if (size <= capacity)
        return block.address;
    capacity = size + size / 4;
    if (lw_world.takes_device_memory) {
        lw_return_block(&block);
        lw_take_block(&block, capacity, 0);
    } else {
        block.address = lw_device_resize_staging(block.address, capacity);
    }
    if (!block.address)
        lw_fatal("rank %d has no room for %zu bytes of messages; use more GPUs", lw_world.rank, size);
    return block.address;
}

/* ---- Travelling ---- */

static void post(const message *each, int way, int peer, int tag)
{
    for (size_t done = 0; done < each->size; done += LW_LONGEST_MESSAGE) {
        int size = (int)LW_MIN(each->size - done, LW_LONGEST_MESSAGE);
        LW_APPEND(requests, MPI_REQUEST_NULL);
        MPI_Request *request = &requests.items[requests.count - 1];
        if (way == OUT)
            MPI_Isend(each->buffer + done, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
        else
            MPI_Irecv(each->buffer + done, size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, request);
    }
    if (way == IN || !each->size)
        return;
    lw_figures.bytes_sent += (double)each->size;
    lw_figures.messages++;
    if (lw_set.trace)
        fprintf(stderr, "lw: send %d %zu\n", peer, each->size);
}

void lw_start_exchange(void)
{
    int tag = lw_begin_step();
    size_t total = 0;
    lw_transfer();
    for (int way = 0; way < WAYS; way++)
        for (int peer = 0; messages[way] && peer < lw_world.size; peer++)
            total += messages[way][peer].size;
    if (!total)
        return;
    lw_begin_work();
    lw_device_wait();
    char *room = room_for(total);
    for (int way = 0; way < WAYS; way++)
        for (message *each = messages[way]; each < messages[way] + lw_world.size; room += each++->size) {
            each->buffer = room;
            if (way == OUT)
                move_parcels(each, OUT);
        }
    lw_device_wait();
    for (int way = IN; way >= OUT; way--)
        for (int peer = 0; peer < lw_world.size; peer++)
            post(&messages[way][peer], way, peer, tag);
}

bool lw_is_awaited(const lw_allocation *allocation, const lw_intervals *bytes)
{
    LW_SET(common);
    for (int peer = 0; requests.count && peer < lw_world.size; peer++)
        for (size_t k = 0; !common.count && k < messages[IN][peer].parcels.count; k++)
            if (messages[IN][peer].parcels.items[k].allocation == allocation)
                lw_intersect(&common, &messages[IN][peer].parcels.items[k].bytes, bytes);
    return common.count > 0;
}

bool lw_awaits_any(void)
{
    return requests.count > 0;
}

void lw_finish_exchange(void)
{
    if (!requests.count)
        return;
    lw_await(requests.items, requests.count);
    requests.count = 0;
    for (int way = 0; way < WAYS; way++)
        for (message *each = messages[way]; each < messages[way] + lw_world.size; each++) {
            if (way == IN)
                move_parcels(each, IN);
            while (each->parcels.count)
                lw_clear_set(&each->parcels.items[--each->parcels.count].bytes);
            each->size = 0;
        }
}
