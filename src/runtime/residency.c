#include "residency.h"

#include "device.h"
#include "lw_launch.h"
#include "ranks.h"
#include "transfers.h"

#include <string.h>

enum {
    WORD = sizeof(uintptr_t),
    POISON = 0xFB, /* huge and negative as any number, and wild as a pointer */
    MANY_GAPS = 16,
    BYTES_PER_COPY = 65536, /* moving this much costs about as much as starting a copy */
};

bool lw_may_be_dirty, lw_is_watching;
uint64_t lw_rows_epoch, lw_mirror_epoch;

static lw_class escaped;
static LW_LIST(lw_class *) classes;
static LW_LIST(lw_allocation *) doubtful_downloads;

/* ---- Classes ---- */

lw_class *lw_class_numbered(int number)
{
    if (number < 0)
        return &escaped;
    while (classes.count <= (size_t)number)
        LW_APPEND(classes, lw_zeroed(sizeof(lw_class)));
    lw_class *class = classes.items[number];
    while (class->merged_into)
        class = class->merged_into;
    return class;
}

void lw_watch(lw_class *class)
{
    if (class != &escaped)
        class->is_watched = lw_is_watching = true;
}

bool lw_is_tracked(const lw_allocation *allocation)
{
    return allocation->class && allocation->class != &escaped;
}

lw_data_account *lw_account_of(const lw_allocation *allocation)
{
    return allocation->class ? allocation->class->account : NULL;
}

static void leave_class(lw_allocation *allocation)
{
    lw_class *class = allocation->class;
    if (!class)
        return;
    lw_allocation *last = class->members.items[--class->members.count];
    class->members.items[last->place_in_class = allocation->place_in_class] = last;
    if (allocation->is_in_rows)
        lw_rows_epoch = lw_fresh_number();
}

static void join_class(lw_allocation *allocation, lw_class *class)
{
    allocation->class = class;
    allocation->place_in_class = class->members.count;
    LW_APPEND(class->members, allocation);
}

/* From now on the hooks of either class cover both. */
static void merge_classes(lw_class *from, lw_class *into)
{
    for (size_t k = 0; k < from->members.count; k++)
        join_class(from->members.items[k], into);
    from->members.count = 0;
    from->merged_into = into;
    into->may_be_dirty |= from->may_be_dirty;
    into->is_watched |= from->is_watched;
    into->losses = lw_fresh_number();
}

/* ---- Doubtful allocations ---- */

static inline uint64_t mixed(uint64_t hash, const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

/* Four chains, because one would wait for each multiplication. */
uint64_t lw_hash_of(lw_interval range)
{
    const char *at = (const char *)range.low, *end = at + lw_length(range);
    uint64_t chains[4] = {0}, hash = 0;
    for (; (size_t)(end - at) >= sizeof chains; at += sizeof chains) {
        chains[0] = mixed(chains[0], at, WORD);
        chains[1] = mixed(chains[1], at + WORD, WORD);
        chains[2] = mixed(chains[2], at + 2 * WORD, WORD);
        chains[3] = mixed(chains[3], at + 3 * WORD, WORD);
    }
    for (int k = 0; k < 4; k++)
        hash = mixed(hash, (const char *)&chains[k], WORD);
    for (size_t size; (size = LW_MIN((size_t)(end - at), (size_t)WORD)); at += size)
        hash = mixed(hash, at, size);
    return hash;
}

/* If the host has written it with no hook, no kernel has used it, and the device's copy is only old. */
static void drop_if_stranger(lw_allocation *allocation)
{
    if (allocation->is_doubtful && allocation->dirty.count &&
        lw_hash_of(allocation->extent) != allocation->host_hash)
        lw_host_changes(allocation, allocation->extent);
}

void lw_vouch_for(lw_allocation *allocation)
{
    if (!allocation->is_doubtful)
        return;
    drop_if_stranger(allocation);
    if (!allocation->dirty.count)
        lw_host_changes(allocation, allocation->extent);
    allocation->is_doubtful = false;
}

bool lw_adopt(lw_allocation *allocation, int class_number, bool is_doubtful)
{
    lw_class *class = lw_class_numbered(class_number);
    if (class == &escaped && allocation->class)
        return true;
    if (!allocation->class) {
        allocation->version = allocation->host_version = lw_fresh_number();
        allocation->is_doubtful = is_doubtful && class != &escaped;
        join_class(allocation, class);
    } else if (allocation->class == class) {
        if (!is_doubtful)
            lw_vouch_for(allocation);
    } else if (allocation->class == &escaped || (allocation->is_doubtful && !is_doubtful)) {
        lw_to_host(allocation, allocation->extent);
        lw_settle();
        lw_host_changes(allocation, allocation->extent);
        leave_class(allocation);
        join_class(allocation, class);
        allocation->is_doubtful = is_doubtful;
    } else if (is_doubtful && !allocation->is_doubtful) {
        return false;
    } else {
        merge_classes(allocation->class, class);
    }
    return true;
}

/* ---- Towards the host ---- */

/* A translated pointer can only move whole. */
static lw_interval whole_words(const lw_allocation *allocation, lw_interval range)
{
    if (!allocation->translations || !lw_length(range))
        return range;
    if (range.low % WORD && lw_translation_at(allocation, range.low)->host)
        range.low -= range.low % WORD;
    if (range.high % WORD && lw_translation_at(allocation, range.high)->host)
        range.high = LW_ROUND_UP(range.high, WORD);
    return range;
}

void lw_to_host(lw_allocation *allocation, lw_interval range)
{
    if (!allocation->dirty.count)
        return;
    if (allocation->is_doubtful) {
        drop_if_stranger(allocation);
        range = allocation->extent;
        if (allocation->dirty.count)
            LW_APPEND(doubtful_downloads, allocation);
    }
    range = whole_words(allocation, range);
    for (lw_interval rest = range, part; lw_next_inside(&allocation->dirty, &rest, &part);)
        lw_queue_download(allocation, part, (void *)part.low);
    if (lw_exclude(&allocation->dirty, range))
        allocation->class->losses = lw_fresh_number();
}

void lw_settle(void)
{
    lw_transfer();
    /* A kernel that changed an allocation has shown that it is no stranger. */
    while (doubtful_downloads.count) {
        lw_allocation *allocation = doubtful_downloads.items[--doubtful_downloads.count];
        allocation->is_doubtful = lw_hash_of(allocation->extent) == allocation->host_hash;
    }
}

void lw_host_changes(lw_allocation *allocation, lw_interval range)
{
    lw_interval words = whole_words(allocation, range);
    if (!lw_encloses(range, words)) {
        lw_to_host(allocation, words);
        lw_settle();
    }
    allocation->version = allocation->host_version = lw_fresh_number();
    lw_exclude(&allocation->dirty, words);
    if (lw_exclude(&allocation->current, words))
        allocation->class->losses = allocation->version;
}

static void members_to_host(lw_class *class, bool is_written)
{
    for (size_t k = 0; class->may_be_dirty && k < class->members.count; k++)
        lw_to_host(class->members.items[k], class->members.items[k]->extent);
    lw_settle();
    class->may_be_dirty = false;
    if (!is_written || !class->is_watched)
        return;
    for (size_t k = 0; k < class->members.count; k++)
        lw_host_changes(class->members.items[k], class->members.items[k]->extent);
    class->is_watched = false;
}

void lw_class_to_host(lw_class *class, bool is_written)
{
    if (class && !class->may_be_dirty && !(is_written && class->is_watched))
        return;
    bool is_dirty = false, is_watching = false;
    for (size_t k = 0; k < classes.count; k++) {
        lw_class *each = classes.items[k];
        if (each->merged_into)
            continue;
        if (!class || each == class)
            members_to_host(each, is_written);
        is_dirty |= each->may_be_dirty;
        is_watching |= each->is_watched;
    }
    lw_may_be_dirty = is_dirty;
    lw_is_watching = is_watching;
}

/* ---- Towards the device ---- */

bool lw_give_mirror(lw_allocation *allocation)
{
    /* A rank gets its part of the mirror when it is known which part that is. */
    if (allocation->mirror.address || lw_ranks)
        return true;
    double start = lw_begin_copy();
    bool fits =
        lw_take_block(&allocation->mirror, lw_length(allocation->extent), allocation->extent.low % 16);
    lw_count_data_seconds(lw_account_of(allocation), lw_seconds_since(start));
    return fits;
}

/* Many small gaps, as a host loop over a column leaves, are cheaper as one round trip. */
static void close_gaps(lw_allocation *allocation, lw_interval range)
{
    lw_interval hull = {UINTPTR_MAX, 0};
    size_t gaps = 0;
    for (lw_interval gap; lw_next_outside(&allocation->current, &range, &gap); gaps++)
        hull = (lw_interval){LW_MIN(hull.low, gap.low), gap.high};
    if (gaps < MANY_GAPS || 2 * lw_length(hull) / gaps > BYTES_PER_COPY)
        return;
    lw_to_host(allocation, hull);
    lw_exclude(&allocation->current, hull);
}

void lw_to_device(lw_allocation *allocation, lw_interval range)
{
    range = whole_words(allocation, range);
    if (allocation->current.count >= MANY_GAPS)
        close_gaps(allocation, range);
    bool was_missing = false;
    for (lw_interval rest = range, gap; lw_next_outside(&allocation->current, &rest, &gap);
         was_missing = true)
        lw_queue_upload(allocation, gap);
    if (was_missing)
        lw_include(&allocation->current, range);
}

void lw_before_device_changes(lw_allocation *allocation)
{
    /* The hash must be that of what the mirror holds. */
    if (allocation->is_doubtful && !allocation->dirty.count) {
        lw_exclude(&allocation->current, allocation->extent);
        allocation->host_hash = lw_hash_of(allocation->extent);
    }
}

void lw_device_changes(lw_allocation *allocation, lw_interval range)
{
    range = whole_words(allocation, range);
    allocation->version = lw_fresh_number();
    allocation->misses = 0;
    /* With ranks, the hosts still have those bytes of the range that none has written. */
    if (lw_device_is_emulated && !lw_ranks && lw_is_tracked(allocation) && !allocation->is_doubtful)
        for (lw_interval rest = range, part; lw_next_outside(&allocation->dirty, &rest, &part);)
            memset((void *)part.low, POISON, lw_length(part));
    lw_include(&allocation->current, range);
    lw_include(&allocation->dirty, range);
    if (lw_is_tracked(allocation)) {
        lw_watch(allocation->class);
        allocation->class->may_be_dirty = lw_may_be_dirty = true;
    }
}

/* ---- Pointers in tables ---- */

void lw_translate(lw_allocation *table, uintptr_t slot, lw_translation translation)
{
    lw_interval word = {slot, slot + WORD};
    if (!table->translations) {
        table->translations = lw_zeroed((lw_length(table->extent) / WORD + 2) * sizeof translation);
        table->translated = word;
    }
    lw_translation *old = lw_translation_at(table, slot);
    if (old->host == translation.host && old->device == translation.device)
        return;
    if (lw_bytes_inside(&table->current, word)) {
        /* One slot that changes is seldom alone, and a hole for each would be slow. */
        lw_to_host(table, table->extent);
        lw_settle();
        lw_exclude(&table->current, table->extent);
        table->class->losses = lw_fresh_number();
    }
    *old = translation;
    table->translated.low = LW_MIN(table->translated.low, word.low);
    table->translated.high = LW_MAX(table->translated.high, word.high);
}

uintptr_t lw_pointer_at(lw_allocation *table, uintptr_t slot)
{
    lw_interval word = {slot, slot + WORD};
    if (table->dirty.count && lw_bytes_inside(&table->dirty, word)) {
        if (table->translations && lw_translation_at(table, slot)->host)
            return lw_translation_at(table, slot)->host;
        lw_to_host(table, word);
        lw_settle();
    }
    uintptr_t pointer;
    memcpy(&pointer, (void *)slot, WORD);
    return pointer;
}

/* ---- Ends ---- */

static void drop_mirror(lw_allocation *allocation)
{
    lw_return_block(&allocation->mirror);
    lw_release(allocation->translations);
    allocation->translations = NULL;
    allocation->translated = (lw_interval){0};
}

void lw_disown(lw_allocation *allocation)
{
    if (lw_ranks)
        lw_ranks->forget(allocation);
    leave_class(allocation);
    drop_mirror(allocation);
    lw_release(allocation->current.items);
    lw_release(allocation->dirty.items);
}

static void drop_mirrors(lw_class *class)
{
    for (size_t k = 0; k < class->members.count; k++) {
        lw_allocation *member = class->members.items[k];
        member->current.count = 0;
        drop_mirror(member);
    }
    class->losses = lw_fresh_number();
}

void lw_evict_all(void)
{
    lw_class_to_host(NULL, false);
    drop_mirrors(&escaped);
    for (size_t k = 0; k < classes.count; k++)
        drop_mirrors(classes.items[k]);
    lw_mirror_epoch = lw_fresh_number();
}
