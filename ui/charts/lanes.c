/* Sorts a run's CUPTI records into lanes, and works out what lies between them. */
#include "ui/charts/lanes.h"

#include "advisors/wording.h"
#include "ui/text.h"
#include "ui/views/gains.h"

#include <math.h>
#include <string.h>

enum { MOST_KERNEL_LANES = 10 };
enum { OTHER_KERNELS = MOST_KERNEL_LANES, COPIES_UP, COPIES_DOWN, COPIES_WITHIN, CALLS, LANE_COUNT };
static const double shortest_window = 1e-6, margin_share = 0.01, longest_launch_gap = 20e-6;

/* ---- Lanes ---- */

static double end_of(const lw_cupti_record *record)
{
    return record->start + record->seconds;
}

/* The loops that took the longest come first among the totals, and so get the lanes. */
static lw_lane *lane_for(lw_lane *lanes, const char *site, const char *kind, const char *name)
{
    if (g_str_equal(kind, "copy"))
        return &lanes[g_str_equal(name, "h2d")   ? COPIES_UP
                      : g_str_equal(name, "d2h") ? COPIES_DOWN
                                                 : COPIES_WITHIN];
    if (!g_str_equal(kind, "kernel"))
        return &lanes[CALLS];
    size_t i = 0;
    while (i < OTHER_KERNELS && lanes[i].name && !g_str_equal(lanes[i].name, site))
        i++;
    if (!lanes[i].name)
        lanes[i].name = site;
    return &lanes[i];
}

typedef struct {
    double count, end;
} kept;

static kept *kept_of(lw_arena *arena, GHashTable *table, const char *site, const char *kind, const char *name)
{
    g_autofree char *key = g_strjoin("\t", site, kind, name, NULL);
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, lw_strdup(arena, key), LW_NEW(arena, kept));
    return g_hash_table_lookup(table, key);
}

static void fill_lanes(lw_arena *arena, const lw_run *run, lw_lane *lanes)
{
    g_autoptr(GHashTable) by_total = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(record, run->records) {
        kept *so_far = kept_of(arena, by_total, record->site, record->kind, record->name);
        *so_far = (kept){so_far->count + 1, fmax(so_far->end, end_of(record))};
    }
    LW_EACH(total, run->totals) {
        lw_lane *lane = lane_for(lanes, total->site, total->kind, total->name);
        const kept *seen = kept_of(arena, by_total, total->site, total->kind, total->name);
        lane->count += total->count;
        lane->seconds += total->seconds;
        lane->bytes += total->bytes;
        if (seen->count < total->count)
            lane->known_until = fmin(lane->known_until, seen->end);
    }
    LW_EACH(record, run->records) {
        lw_lane *lane = lane_for(lanes, record->site, record->kind, record->name);
        LW_PUSH(arena, lane->records, record);
    }
}

static int by_first_record(const void *first, const void *second)
{
    const lw_lane *a = first, *b = second;
    double starts[] = {a->records.count ? a->records.items[0]->start : INFINITY,
                       b->records.count ? b->records.items[0]->start : INFINITY};
    return (starts[0] > starts[1]) - (starts[0] < starts[1]);
}

/* From the GPU's first work to its last, or to the last kernel that was kept if later ones were not. */
static lw_window time_at_work(const lw_timeline *timeline)
{
    lw_window work = {timeline->end, 0};
    double last_kernel = 0;
    bool lacks_kernels = false;
    LW_EACH(lane, timeline->lanes) {
        lacks_kernels |= lane->is_kernels && isfinite(lane->known_until);
        LW_EACH(record, lane->records)
            if (!lane->is_on_host) {
                work = (lw_window){fmin(work.start, (*record)->start), fmax(work.end, end_of(*record))};
                last_kernel = lane->is_kernels ? fmax(last_kernel, end_of(*record)) : last_kernel;
            }
    }
    work.end = lacks_kernels ? last_kernel : work.end;
    double margin = (work.end - work.start) * margin_share;
    return margin > 0 ? (lw_window){work.start - margin, work.end + margin} : (lw_window){0, timeline->end};
}

const lw_timeline *lw_timeline_of(lw_arena *arena, const lw_run *run)
{
    if (!run || !run->records.count)
        return NULL;
    lw_lane lanes[LANE_COUNT] = {
        [OTHER_KERNELS] = {"other loops"},
        [COPIES_UP] = {"copies up", LW_STYLE_ACCENT},
        [COPIES_DOWN] = {"copies down", LW_STYLE_DOUBT},
        [COPIES_WITHIN] = {"fills, moves", LW_STYLE_CODE},
        [CALLS] = {"calls of CUDA", LW_STYLE_CAUTION, .is_on_host = true},
    };
    for (size_t i = 0; i < LANE_COUNT; i++) {
        lanes[i].known_until = INFINITY;
        lanes[i].is_kernels = i <= OTHER_KERNELS;
        lanes[i].style = lanes[i].is_kernels ? LW_STYLE_GOOD : lanes[i].style;
    }
    fill_lanes(arena, run, lanes);
    qsort(lanes, MOST_KERNEL_LANES, sizeof *lanes, by_first_record);
    lw_timeline *timeline = LW_NEW(arena, lw_timeline);
    *timeline = (lw_timeline){.run = run, .end = shortest_window};
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (lanes[i].count > 0 || lanes[i].records.count || i == COPIES_UP || i == COPIES_DOWN)
            LW_PUSH(arena, timeline->lanes, lanes[i]);
    LW_EACH(record, run->records)
        timeline->end = fmax(timeline->end, end_of(record));
    timeline->at_work = time_at_work(timeline);
    return timeline;
}

/* ---- Windows ---- */

double lw_timeline_end(const lw_timeline *timeline)
{
    return timeline->end;
}

lw_window lw_window_within(const lw_timeline *timeline, lw_window window)
{
    if (!(window.end > window.start))
        window = timeline->at_work;
    double length =
        fmin(fmax(window.end - window.start, fmax(shortest_window, timeline->end * 1e-9)), timeline->end);
    double start = fmin(fmax((window.start + window.end - length) / 2, 0), timeline->end - length);
    return (lw_window){start, start + length};
}

lw_window lw_zoom_timeline(const lw_timeline *timeline, lw_window window, double factor)
{
    if (!timeline)
        return window;
    window = lw_window_within(timeline, window);
    double growth = (window.end - window.start) * (factor - 1) / 2;
    return lw_window_within(timeline, (lw_window){window.start - growth, window.end + growth});
}

lw_window lw_pan_timeline(const lw_timeline *timeline, lw_window window, double share)
{
    if (!timeline)
        return window;
    window = lw_window_within(timeline, window);
    double shift = (window.end - window.start) * share;
    return lw_window_within(timeline, (lw_window){window.start + shift, window.end + shift});
}

const double *lw_bin_lane(lw_arena *arena, const lw_lane *lane, lw_window window, int count)
{
    double *bins = LW_NEW_ARRAY(arena, double, (size_t)count);
    double length = (window.end - window.start) / count, reached = 0;
    LW_EACH(record, lane->records) {
        double start = fmax((*record)->start, reached);
        reached = fmax(reached, end_of(*record));
        double from = (start - window.start) / length, to = (reached - window.start) / length;
        for (int i = (int)CLAMP(from, 0, count); i < count && i <= to; i++)
            bins[i] = fmin(bins[i] + fmax(fmin(to, i + 1) - fmax(from, i), 1e-9), 1);
    }
    for (int i = 0; i < count; i++)
        if (bins[i] == 0 && window.start + (i + 1) * length > lane->known_until)
            bins[i] = -1;
    return bins;
}

/* ---- Gaps ---- */

typedef struct {
    double busy, short_gaps, long_gaps;
    lw_window longest;
    const lw_cupti_record *before, *after; /* the longest; either may be null */
} idleness;

static void add_gap(idleness *found, lw_window gap, const lw_cupti_record *before,
                    const lw_cupti_record *after)
{
    double length = fmax(gap.end - gap.start, 0);
    *(length <= longest_launch_gap ? &found->short_gaps : &found->long_gaps) += length;
    if (length > found->longest.end - found->longest.start) {
        found->longest = gap;
        found->before = before;
        found->after = after;
    }
}

static idleness idleness_in(const lw_run *run, lw_window window)
{
    idleness found = {0};
    double reached = window.start;
    const lw_cupti_record *before = NULL;
    LW_EACH(record, run->records) {
        if (g_str_equal(record->kind, "call"))
            continue;
        add_gap(&found, (lw_window){reached, fmin(record->start, window.end)}, before, record);
        if (record->start >= window.end)
            return found;
        found.busy += fmax(fmin(end_of(record), window.end) - fmax(record->start, reached), 0);
        reached = fmax(reached, end_of(record));
        before = record;
    }
    add_gap(&found, (lw_window){reached, window.end}, before, NULL);
    return found;
}

static const char *work_text(lw_arena *arena, const lw_cupti_record *record)
{
    return lw_format(arena, "%s at %s", g_str_equal(record->kind, "kernel") ? "a kernel" : "a copy",
                     record->site);
}

typedef struct {
    double seconds;
    const char *chief; /* the one that took the most of them; null if there was none */
} calls;

/* A call within another, or beside it on another thread, adds only the time that they do not share. */
static calls calls_in(lw_arena *arena, const lw_run *run, lw_window window)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    calls found = {0};
    double most = 0, reached = window.start;
    LW_EACH(record, run->records) {
        double seconds = fmin(end_of(record), window.end) - fmax(record->start, reached);
        if (seconds <= 0 || !g_str_equal(record->kind, "call"))
            continue;
        if (!g_hash_table_contains(by_name, record->name))
            g_hash_table_insert(by_name, (void *)record->name, g_new0(double, 1));
        double *sum = g_hash_table_lookup(by_name, record->name);
        reached = end_of(record);
        found.seconds += seconds;
        *sum += seconds;
        found.chief = *sum > most ? record->name : found.chief;
        most = fmax(most, *sum);
    }
    /* CUPTI puts the call's version after its name. */
    found.chief = found.chief ? lw_format(arena, "%.*s", (int)strcspn(found.chief, "_"), found.chief) : NULL;
    return found;
}

static const char *longest_gap_text(lw_arena *arena, const lw_run *run, const idleness *found,
                                    double calls_known_until)
{
    lw_window gap = found->longest;
    calls inside = calls_in(arena, run, gap);
    const char *cause =
        inside.seconds > (gap.end - gap.start) / 2
            ? lw_format(arena, "The host spent most of it in CUDA, chiefly in %s.", inside.chief)
        : gap.end > calls_known_until
            ? "What the host did then is not recorded."
            : "The host was mostly outside CUDA then: in your code, or preparing data.";
    return lw_format(arena, "The longest gap is %s, from %s to %s. %s",
                     lw_seconds_text(arena, gap.end - gap.start),
                     found->before ? work_text(arena, found->before) : "the start",
                     found->after ? work_text(arena, found->after) : "the end", cause);
}

/* Its records are the device's alone. */
static bool is_vulkan(const lw_run *run)
{
    return g_str_equal(run->target, "vulkan");
}

static void explain_idleness(lw_arena *arena, lw_strings *notes, const lw_timeline *timeline,
                             lw_window window, bool is_cut)
{
    const lw_run *run = timeline->run;
    idleness found = idleness_in(run, window);
    double length = window.end - window.start;
    LW_PUSH(
        arena, *notes,
        lw_format(arena,
                  "From %.1f ms to %.1f ms%s the GPU was busy for %s of the time. Gaps of up to 20 us, about "
                  "what a launch costs, took %s; longer ones, in which it waited for the host, took %s.",
                  1e3 * window.start, 1e3 * window.end, is_cut ? ", as far as the records are whole," : "",
                  lw_share_text(arena, found.busy / length), lw_share_text(arena, found.short_gaps / length),
                  lw_share_text(arena, found.long_gaps / length)));
    double calls_known_until = is_vulkan(run) ? 0 : INFINITY;
    LW_EACH(lane, timeline->lanes)
        calls_known_until = lane->is_on_host ? lane->known_until : calls_known_until;
    calls made = calls_in(arena, run, window);
    if (made.chief)
        LW_PUSH(arena, *notes,
                lw_format(arena,
                          "The host was in CUDA for %s%s of that time, chiefly in %s. A call that waits for "
                          "a kernel counts, and recording makes each call slower.",
                          calls_known_until < window.end ? "at least " : "",
                          lw_share_text(arena, fmin(made.seconds / length, 1)), made.chief));
    if (found.long_gaps > 0)
        LW_PUSH(arena, *notes, longest_gap_text(arena, run, &found, calls_known_until));
}

lw_strings lw_explain_gaps(lw_arena *arena, const lw_timeline *timeline, lw_window window)
{
    lw_strings notes = {0};
    double known_until = INFINITY, first_work = timeline->end, count = 0;
    LW_EACH(lane, timeline->lanes) {
        count += lane->count;
        known_until = lane->is_on_host ? known_until : fmin(known_until, lane->known_until);
        if (!lane->is_on_host && lane->records.count)
            first_work = fmin(first_work, lane->records.items[0]->start);
    }
    lw_window known = {fmax(window.start, first_work), fmin(window.end, known_until)};
    if (known.end > known.start)
        explain_idleness(arena, &notes, timeline, known, known_until < window.end);
    LW_PUSH(arena, notes,
            lw_format(arena,
                      "Time counts from the loading of %s. The GPU's first work came after %s, of "
                      "start-up and of host code.",
                      is_vulkan(timeline->run) ? "Vulkan" : "CUDA", lw_seconds_text(arena, first_work)));
    if (count > (double)timeline->run->records.count)
        LW_PUSH(arena, notes,
                lw_format(arena,
                          "Only the first records of each kind are kept, %zu of %s. A dotted lane is unknown "
                          "there, not idle. The totals on the right count them all.",
                          timeline->run->records.count, lw_count_text(arena, count)));
    return notes;
}
