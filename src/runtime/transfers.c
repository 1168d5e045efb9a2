#include "transfers.h"

#include "device.h"
#include "ranks.h"
#include "residency.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD = sizeof(uintptr_t),
    ALONE = 1 << 20,        /* a piece of this size gains nothing from company */
    GROUP_LIMIT = 16 << 20, /* of the buffer in which pieces are packed */
    GAP_LIMIT = 32 << 10,   /* fetching this much for nothing is cheaper than another transfer */
};

typedef struct {
    lw_allocation *allocation;
    lw_interval range;
    char *host, *device;
} piece;
typedef LW_LIST(piece) queue;

const lw_rank_hooks *lw_ranks;

static queue uploads, downloads;

char *lw_mirror_of(const lw_allocation *allocation, uintptr_t address)
{
    return (char *)((uintptr_t)allocation->mirror.address + (address - allocation->extent.low));
}

lw_translation *lw_translation_at(const lw_allocation *allocation, uintptr_t address)
{
    return &allocation->translations[address / WORD - allocation->extent.low / WORD];
}

void lw_upload(char *device, const void *host, size_t size)
{
    double start = lw_begin_copy();
    lw_device_upload(device, host, size);
    lw_count_copy(LW_UP, size, start);
}

void lw_download(void *host, const char *device, size_t size)
{
    double start = lw_begin_copy();
    lw_device_download(host, device, size);
    lw_count_copy(LW_DOWN, size, start);
}

void lw_queue_own_upload(lw_allocation *allocation, lw_interval range)
{
    LW_APPEND(uploads, (piece){allocation, range, (char *)range.low, lw_mirror_of(allocation, range.low)});
}

void lw_queue_own_download(lw_allocation *allocation, lw_interval range, void *to)
{
    LW_APPEND(downloads, (piece){allocation, range, to, lw_mirror_of(allocation, range.low)});
}

void lw_queue_upload(lw_allocation *allocation, lw_interval range)
{
    (lw_ranks ? lw_ranks->upload : lw_queue_own_upload)(allocation, range);
}

void lw_queue_download(lw_allocation *allocation, lw_interval range, void *to)
{
    (lw_ranks ? lw_ranks->download : lw_queue_own_download)(allocation, range, to);
}

/* `bytes` is a copy of the piece. A word that is not the pointer that we knew has been reused as data. */
static void translate(const piece *each, char *bytes, lw_direction direction)
{
    lw_interval range = lw_overlap(each->range, each->allocation->translated);
    for (uintptr_t at = LW_ROUND_UP(range.low, WORD); at + WORD <= range.high; at += WORD) {
        lw_translation *translation = lw_translation_at(each->allocation, at);
        char *word = bytes + (at - each->range.low);
        if (!translation->host)
            continue;
        if (memcmp(word, direction == LW_UP ? &translation->host : &translation->device, WORD) == 0)
            memcpy(word, direction == LW_UP ? &translation->device : &translation->host, WORD);
        else
            *translation = (lw_translation){0};
    }
}

static char *end_of(const piece *each)
{
    return each->device + lw_length(each->range);
}

/* An upload writes the gap between two pieces, so that must be only padding. */
static bool can_follow(const piece *last, const piece *next, lw_direction direction)
{
    const lw_allocation *a = last->allocation, *b = next->allocation;
    if (a->mirror.chunk != b->mirror.chunk || lw_length(last->range) >= ALONE ||
        lw_length(next->range) >= ALONE)
        return false;
    if (next->device < end_of(last) ||
        (a != b && lw_bytes_inside(&lw_foreign_memory,
                                   (lw_interval){(uintptr_t)next->device, (uintptr_t)end_of(next)})))
        return false;
    if (direction == LW_DOWN)
        return next->device - end_of(last) <= GAP_LIMIT;
    return next->device == end_of(last) ||
           (last->range.high == a->extent.high && next->range.low == b->extent.low &&
            a->mirror.end == b->mirror.start);
}

static char *packing_buffer(size_t size)
{
    static char *buffer;
    static size_t capacity;
    if (size > capacity || capacity > GROUP_LIMIT) {
        lw_release(buffer);
        buffer = lw_zeroed(capacity = size);
    }
    return buffer;
}

static void upload_group(const piece *pieces, size_t count)
{
    size_t size = (size_t)(end_of(&pieces[count - 1]) - pieces->device);
    if (count == 1 && !pieces->allocation->translations) {
        lw_upload(pieces->device, pieces->host, size);
        return;
    }
    char *buffer = packing_buffer(size);
    for (const piece *each = pieces; each < pieces + count; each++) {
        char *bytes = buffer + (each->device - pieces->device);
        memcpy(bytes, each->host, lw_length(each->range));
        translate(each, bytes, LW_UP);
    }
    lw_upload(pieces->device, buffer, size);
}

static void download_group(const piece *pieces, size_t count)
{
    size_t size = (size_t)(end_of(&pieces[count - 1]) - pieces->device);
    if (count == 1 && !pieces->allocation->translations) {
        lw_download(pieces->host, pieces->device, size);
        return;
    }
    char *buffer = packing_buffer(size);
    lw_download(buffer, pieces->device, size);
    for (const piece *each = pieces; each < pieces + count; each++) {
        char *bytes = buffer + (each->device - pieces->device);
        translate(each, bytes, LW_DOWN);
        memcpy(each->host, bytes, lw_length(each->range));
    }
}

static void move_group(const piece *pieces, size_t count, lw_direction direction)
{
    double start = lw_begin_copy();
    (direction == LW_UP ? upload_group : download_group)(pieces, count);
    double seconds = lw_seconds_since(start);
    for (size_t k = 0; seconds > 0 && k < count; k++)
        lw_count_data_seconds(lw_account_of(pieces[k].allocation), seconds / (double)count);
}

static int compare_places(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)((const piece *)first)->device, b = (uintptr_t)((const piece *)second)->device;
    return (a > b) - (a < b);
}

static void drain(queue *pieces, lw_direction direction)
{
    piece *items = pieces->items;
    if (pieces->count > 1)
        qsort(items, pieces->count, sizeof *items, compare_places);
    for (size_t first = 0, next = 0; first < pieces->count; first = next) {
        for (next++; next < pieces->count && can_follow(&items[next - 1], &items[next], direction); next++)
            if (end_of(&items[next]) - items[first].device > GROUP_LIMIT)
                break;
        move_group(items + first, next - first, direction);
    }
    pieces->count = 0;
}

void lw_transfer(void)
{
    drain(&downloads, LW_DOWN);
    drain(&uploads, LW_UP);
}
