/* The checks that make a guarded loop safe. One that costs more than a comparison is remembered, under a key
 * that changes when the memory that it read may have. */
#include "ranks.h"
#include "residency.h"
#include "run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool lw_tests_assumptions(lw_run *run)
{
    run->tests_assumptions = lw_set.check;
    return run->tests_assumptions;
}

static void report_assumption(const lw_run *run, const char *text)
{
    static char message[1024];
    snprintf(message, sizeof message, "check %s: it was assumed that %s, and on this input that is not so",
             run->history->account->where, text);
    lw_report_difference(message);
}

static void add_guard(lw_guard guard)
{
    guard.is_assumed = guard.first->run->tests_assumptions;
    LW_APPEND(guard.first->run->guards, guard);
}

void lw_guard_condition(lw_run *run, bool holds, const char *text)
{
    if (!holds && run->tests_assumptions && !run->failure)
        report_assumption(run, text);
    run->fails_condition |= !holds;
    if (!holds)
        lw_fail(run, LW_GUARD, text);
}

void lw_guard_disjoint(lw_data *first, lw_data *second, bool same_is_safe, const char *text)
{
    add_guard((lw_guard){LW_DISJOINT, first, second, same_is_safe, text, false});
}

void lw_gathered_by(lw_data *data, lw_data *indices, long stride, long low, long high)
{
    data->gather = (__typeof__(data->gather)){indices, stride, low, high};
}

void lw_guard_distinct_rows(lw_data *rows, const char *text)
{
    add_guard((lw_guard){LW_DISTINCT_ROWS, rows, NULL, false, text, false});
}

void lw_guard_no_repeats(lw_data *indices, const char *text)
{
    add_guard((lw_guard){LW_NO_REPEATS, indices, NULL, false, text, false});
}

void lw_guard_ascending(lw_data *indices, const char *text)
{
    add_guard((lw_guard){LW_ASCENDING, indices, NULL, false, text, false});
}

/* ---- Answers already found ---- */

enum { SUBJECT_WORDS = 5, MEMO_SIZE = 1024, EXTREMES_KEPT = 32 };

typedef struct {
    uint64_t kind, subjects[2][SUBJECT_WORDS];
} question;

typedef bool check(const lw_guard *guard, bool is_exact);

static bool remembered(question asked, check *find_out, const lw_guard *guard, bool is_exact)
{
    static struct {
        question asked;
        bool holds;
    } memo[MEMO_SIZE];

    uint64_t hash = asked.kind = 1 + 2 * (uint64_t)guard->kind + is_exact;
    for (int k = 0; k < 2 * SUBJECT_WORDS; k++)
        hash =
            (hash ^ hash >> 32 ^ asked.subjects[k / SUBJECT_WORDS][k % SUBJECT_WORDS]) * 0x9E3779B97F4A7C15U;
    size_t place = (hash >> 32) % MEMO_SIZE;
    if (memcmp(&memo[place].asked, &asked, sizeof asked) != 0) {
        memo[place].holds = find_out(guard, is_exact);
        memo[place].asked = asked;
    }
    return memo[place].holds;
}

/* ---- Overlaps ----
 *
 * They are first tried on whole allocations, an answer that stays true while the bounds move. */

typedef LW_LIST(lw_interval) footprint;

static lw_interval single_footprint(const lw_data *data, bool is_exact)
{
    return is_exact || !data->allocation ? data->range : data->allocation->extent;
}

/* In order of their starts, and none empty. */
static footprint footprint_of(const lw_data *data, bool is_exact)
{
    footprint parts = {0};
    bool is_sorted = true;
    if (!data->rows && lw_length(single_footprint(data, is_exact)))
        LW_APPEND(parts, single_footprint(data, is_exact));
    for (size_t k = 0; data->rows && k < data->rows->rows.count; k++) {
        const lw_row *row = &data->rows->rows.items[k];
        lw_interval part = row->allocation->extent;
        if (is_exact)
            part = lw_overlap(part, lw_bounds_from(data, row->base));
        if (!lw_length(part) || (is_exact && !lw_row_is_used(data, row)))
            continue;
        is_sorted = is_sorted && (!parts.count || parts.items[parts.count - 1].low <= part.low);
        LW_APPEND(parts, part);
    }
    if (!is_sorted)
        lw_sort_by_start(parts.items, parts.count);
    return parts;
}

static bool find_disjoint(const lw_guard *guard, bool is_exact)
{
    footprint a = footprint_of(guard->first, is_exact), b = footprint_of(guard->second, is_exact);
    size_t i = 0, j = 0;
    while (i < a.count && j < b.count && !lw_length(lw_overlap(a.items[i], b.items[j]))) {
        if (a.items[i].high <= b.items[j].low)
            i++;
        else
            j++;
    }
    lw_release(a.items);
    lw_release(b.items);
    return i == a.count || j == b.count;
}

static bool find_distinct(const lw_guard *guard, bool is_exact)
{
    footprint rows = footprint_of(guard->first, is_exact);
    size_t k = 1;
    while (k < rows.count && rows.items[k - 1].high <= rows.items[k].low)
        k++;
    lw_release(rows.items);
    return k >= rows.count;
}

static void describe_footprint(uint64_t *words, const lw_data *data, bool is_exact)
{
    if (!data->rows) {
        words[1] = single_footprint(data, is_exact).low;
        words[2] = single_footprint(data, is_exact).high;
        return;
    }
    words[0] = 4 * data->rows->number;
    if (is_exact) {
        words[0] += data->has_bounds + 2U * data->table->has_bounds;
        words[1] = (uint64_t)data->low;
        words[2] = (uint64_t)data->high;
        words[3] = (uint64_t)data->table->low;
        words[4] = (uint64_t)data->table->high;
    }
}

static bool has_no_overlap(const lw_guard *guard, check *find_out)
{
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        question asked = {0};
        describe_footprint(asked.subjects[0], guard->first, is_exact);
        if (guard->second)
            describe_footprint(asked.subjects[1], guard->second, is_exact);
        if (remembered(asked, find_out, guard, is_exact))
            return true;
    }
    return false;
}

static bool are_same(const lw_data *a, const lw_data *b)
{
    if (!a->rows || !b->rows)
        return !a->rows && !b->rows && a->base == b->base;
    return a->slot_offset == b->slot_offset && a->slot_stride == b->slot_stride &&
           are_same(a->table, b->table);
}

static bool are_disjoint(const lw_guard *guard)
{
    const lw_data *a = guard->first, *b = guard->second;
    if (guard->same_is_safe && are_same(a, b))
        return true;
    if (a->rows || b->rows)
        return has_no_overlap(guard, find_disjoint);
    /* Unregistered memory of unknown extent can reach anything but a registered allocation. */
    if (a->has_unknown_extent || b->has_unknown_extent) {
        const lw_data *other = a->has_unknown_extent ? b : a;
        if (other->allocation && other->allocation == lw_find(other->allocation->extent.low))
            return true;
    }
    return !lw_length(lw_overlap(a->range, b->range));
}

/* ---- Indices ---- */

typedef struct {
    const char *first;
    size_t count;
    lw_element element;
} indices;

/* An unsigned number that sorts as the index does. */
static uint64_t rank_at(const indices *all, size_t k)
{
    const void *at = all->first + k * all->element.size;
    uint64_t sign = all->element.kind == LW_SIGNED ? (uint64_t)1 << (8 * all->element.size - 1) : 0;
    switch (all->element.size) {
    case 1:
        return *(const uint8_t *)at ^ sign;
    case 2:
        return *(const uint16_t *)at ^ sign;
    case 4:
        return *(const uint32_t *)at ^ sign;
    default:
        return *(const uint64_t *)at ^ sign;
    }
}

static int compare_ranks(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool differ_by_sorting(const indices *all)
{
    uint64_t *ranks = lw_zeroed(all->count * sizeof *ranks);
    size_t k;
    for (k = 0; k < all->count; k++)
        ranks[k] = rank_at(all, k);
    qsort(ranks, all->count, sizeof *ranks, compare_ranks);
    for (k = 1; k < all->count && ranks[k - 1] != ranks[k];)
        k++;
    lw_release(ranks);
    return k >= all->count;
}

static bool all_differ(const indices *all)
{
    uint64_t least = UINT64_MAX, most = 0;
    size_t k;
    for (k = 0; k < all->count; k++) {
        least = LW_MIN(least, rank_at(all, k));
        most = LW_MAX(most, rank_at(all, k));
    }
    if ((most - least) / 64 > all->count)
        return differ_by_sorting(all);
    unsigned char *seen = lw_zeroed((most - least) / 8 + 1);
    for (k = 0; k < all->count; k++) {
        uint64_t bit = rank_at(all, k) - least;
        if (seen[bit / 8] >> bit % 8 & 1)
            break;
        seen[bit / 8] |= (unsigned char)(1 << bit % 8);
    }
    lw_release(seen);
    return k == all->count;
}

static bool holds_indices(const lw_data *data)
{
    bool are_integers = data->element.kind == LW_SIGNED || data->element.kind == LW_UNSIGNED;
    return !data->rows && are_integers && (!lw_length(data->range) || data->allocation);
}

static indices indices_on_host(const lw_data *data)
{
    size_t size = data->element.size, skipped = (data->base - data->range.low) % size;
    if (lw_length(data->range) < skipped + size)
        return (indices){0};
    lw_to_host(data->allocation, data->range);
    lw_settle();
    return (indices){(const char *)data->range.low + skipped, (lw_length(data->range) - skipped) / size,
                     data->element};
}

lw_rises lw_rises_in(const lw_data *data)
{
    lw_rises rises = {0};
    indices all = holds_indices(data) ? indices_on_host(data) : (indices){0};
    for (size_t k = 1; k < all.count; k++) {
        uint64_t before = rank_at(&all, k - 1), after = rank_at(&all, k);
        double step = after > before ? (double)(after - before) : 0;
        rises.greatest = LW_MAX(rises.greatest, step);
        rises.sum_of_squares += step * step;
    }
    return rises;
}

static bool find_in_order(const lw_guard *guard, bool is_exact)
{
    indices all = indices_on_host(guard->first);
    (void)is_exact;
    if (!all.count)
        return true;
    if (guard->kind == LW_NO_REPEATS)
        return all_differ(&all);
    for (size_t k = 1; k < all.count; k++)
        if (rank_at(&all, k - 1) > rank_at(&all, k))
            return false;
    return true;
}

static void describe_indices(uint64_t *words, const lw_data *data)
{
    const uint64_t all[SUBJECT_WORDS] = {data->allocation->version, data->range.low, data->range.high,
                                         data->element.size, data->element.kind};
    memcpy(words, all, sizeof all);
}

static bool indices_are_in_order(const lw_guard *guard)
{
    const lw_data *data = guard->first;
    if (!holds_indices(data))
        return false;
    if (!lw_length(data->range) || data->class_number == LW_ESCAPED)
        return find_in_order(guard, true);
    question asked = {0};
    describe_indices(asked.subjects[0], data);
    return remembered(asked, find_in_order, guard, true);
}

typedef struct {
    double least, most;
} extremes;

static extremes find_extremes(const lw_data *data)
{
    indices all = indices_on_host(data);
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t k = 0; k < all.count; k++) {
        least = LW_MIN(least, rank_at(&all, k));
        most = LW_MAX(most, rank_at(&all, k));
    }
    __int128 zero = data->element.kind == LW_SIGNED ? (__int128)1 << (8 * data->element.size - 1) : 0;
    return (extremes){(double)(least - zero), (double)(most - zero)};
}

static extremes extremes_of(const lw_data *data)
{
    static struct {
        uint64_t subject[SUBJECT_WORDS];
        extremes found;
    } memo[EXTREMES_KEPT];
    static size_t next;

    if (!lw_length(data->range) || data->class_number == LW_ESCAPED)
        return find_extremes(data);
    uint64_t subject[SUBJECT_WORDS];
    describe_indices(subject, data);
    for (size_t k = 0; k < EXTREMES_KEPT; k++)
        if (memcmp(memo[k].subject, subject, sizeof subject) == 0)
            return memo[k].found;
    next = (next + 1) % EXTREMES_KEPT;
    memcpy(memo[next].subject, subject, sizeof subject);
    return memo[next].found = find_extremes(data);
}

/* The addresses that an array's indices keep it within, or else its range. Doubles hold addresses exactly,
 * and an offset that they round is beyond any array. */
static extremes reach_of(const lw_data *data)
{
    if (!data->gather.indices || !holds_indices(data->gather.indices))
        return data->has_unknown_extent ? (extremes){0, (double)UINTPTR_MAX}
                                        : (extremes){(double)data->range.low, (double)data->range.high};
    extremes index = extremes_of(data->gather.indices);
    double stride = (double)data->gather.stride, base = (double)data->base;
    return (extremes){base + stride * index.least + (double)data->gather.low,
                      base + stride * index.most + (double)data->gather.high};
}

/* As where the vectors of a solver are parts of one block. Ranks would combine all of a scatter's block. */
static bool indices_keep_apart(const lw_data *a, const lw_data *b)
{
    bool scatters = (a->gather.indices && a->use & LW_WRITE) || (b->gather.indices && b->use & LW_WRITE);
    if (a->rows || b->rows || (!a->gather.indices && !b->gather.indices) || (scatters && lw_ranks))
        return false;
    extremes first = reach_of(a), second = reach_of(b);
    return first.most <= second.least || second.most <= first.least;
}

static bool holds(const lw_guard *guard)
{
    switch (guard->kind) {
    case LW_DISJOINT:
        return are_disjoint(guard) || indices_keep_apart(guard->first, guard->second);
    case LW_DISTINCT_ROWS:
        return !guard->first->rows || has_no_overlap(guard, find_distinct);
    default:
        return indices_are_in_order(guard);
    }
}

bool lw_guards_hold(lw_run *run)
{
    for (size_t k = 0; k < run->guards.count; k++) {
        const lw_guard *guard = &run->guards.items[k];
        if (holds(guard))
            continue;
        if (guard->is_assumed)
            report_assumption(run, guard->text);
        return lw_fail(run, LW_GUARD, guard->text);
    }
    return true;
}
