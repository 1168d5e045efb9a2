#include "ui/views/evidence.h"

#include "ui/text.h"

enum { MOST_ROWS = 40, ENOUGH_SAMPLES = 50, MOST_NAMED = 5 };

/* ---- Profiles ---- */

static int by_time(const void *first, const void *second)
{
    const lw_loop_profile *a = first, *b = second;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->loop->stmt->id < b->loop->stmt->id ? -1 : 1;
}

static void describe_row(lw_page *page, const lw_loop_profile *row, double whole)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, LW_STYLE_PLAIN, "%6s %9s %12.0f %12s  %-9s  %s in %s",
                 row->seconds ? lw_format(arena, "%.0f%%", 100 * row->seconds / whole) : "-",
                 row->seconds ? lw_format(arena, "%.3f", row->seconds) : "-", row->runs,
                 row->iterations ? lw_format(arena, "%.10g",
                                             (double)(gint64)(10 * row->iterations / row->runs + 0.5) / 10)
                                 : "-",
                 lw_verdict_name(row->loop->verdict), row->loop->id, row->loop->stmt->function->name);
}

static void describe_hidden(lw_page *page, const lw_loops *hidden)
{
    lw_strings ids = {0};
    for (size_t i = 0; i < MIN(hidden->count, MOST_NAMED); i++)
        LW_PUSH(page->arena, ids, hidden->items[i]->id);
    lw_page_say(page, LW_STYLE_CAUTION, "Not measured, being within a macro or entered by a jump: %s%s.",
                lw_join(page->arena, &ids, ", "),
                hidden->count > MOST_NAMED
                    ? lw_format(page->arena, " and %zu more", hidden->count - MOST_NAMED)
                    : "");
}

void lw_describe_profile(lw_page *page, const lw_profile *profile)
{
    size_t count = profile->loops.count;
    lw_page_say(page, LW_STYLE_HEADING, "The program took %.3f s of processor time, and ran %s.",
                profile->seconds, lw_counted(page->arena, count, "loop"));
    if (count) {
        g_autofree lw_loop_profile *rows = g_memdup2(profile->loops.items, count * sizeof *rows);
        qsort(rows, count, sizeof *rows, by_time);
        lw_page_gap(page);
        lw_page_line(page, LW_STYLE_FAINT, "%6s %9s %12s %12s  %-9s  %s", "share", "seconds", "runs",
                     "mean trips", "verdict", "loop");
        for (size_t i = 0; i < MIN(count, MOST_ROWS); i++)
            describe_row(page, &rows[i], profile->seconds);
        if (count > MOST_ROWS)
            lw_page_line(page, LW_STYLE_FAINT, "and %zu that took less", count - MOST_ROWS);
        lw_page_gap(page);
        lw_page_say(page, LW_STYLE_FAINT,
                    "A loop's time takes in the loops and calls within it; a dash is too short to time.");
    }
    if (profile->samples < ENOUGH_SAMPLES)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "The times rest on only %s. Give an input that takes a second or more.",
                    lw_counted(page->arena, (size_t)profile->samples, "sample"));
    if (profile->hidden.count)
        describe_hidden(page, &profile->hidden);
}

/* ---- Watching a loop ---- */

static void describe_access(lw_page *page, const lw_watched_access *access, const char *what)
{
    lw_page_line(page, LW_STYLE_PLAIN, "  iteration %" G_GUINT64_FORMAT " %s %s%s", access->iteration,
                 access->writes ? "writes" : "reads", what,
                 access->file ? lw_format(page->arena, " at %s:%u", access->file->path, access->line) : "");
    if (!access->file || !access->line)
        return;
    const char *start = access->file->text, *end = start + access->file->size;
    for (uint32_t line = 1; line < access->line && start < end; start++)
        line += *start == '\n';
    start += strspn(start, " \t");
    lw_page_line(page, LW_STYLE_CODE, "      %.*s", (int)strcspn(start, "\r\n"), start);
}

static void describe_conflict(lw_page *page, const lw_loop *loop, const lw_watch *watch)
{
    lw_page_say(page, LW_STYLE_BAD,
                "Two iterations of the loop at %s conflict, in its run %" G_GUINT64_FORMAT
                " (iterations count from 0):",
                loop->id, watch->conflict_run);
    describe_access(page, &watch->first, watch->scalar ? watch->scalar : "an element");
    describe_access(page, &watch->second, watch->scalar ? watch->scalar : "the same element");
    lw_page_say(
        page, LW_STYLE_PLAIN,
        watch->second.writes
            ? "No value passed from one iteration to another in this run of the program. They only reuse the "
              "same memory, so a separate array for the results may free the loop."
            : "A value passes from the one to the other, so they cannot run side by side as written.");
}

static void describe_blind_spots(lw_page *page, const lw_session *session, const lw_loop *loop,
                                 const lw_watch *watch)
{
    static const lw_effect unseen[] = {LW_EFFECT_IO, LW_EFFECT_HIDDEN_STATE, LW_EFFECT_UNKNOWN};
    const lw_effects *effects = lw_effects_of_stmt(session->whole, loop->stmt);
    for (size_t i = 0; i < G_N_ELEMENTS(unseen); i++)
        if (effects->causes[unseen[i]].what)
            lw_page_say(page, LW_STYLE_CAUTION,
                        "What %s reads and writes was not seen, and it may order the iterations.",
                        effects->causes[unseen[i]].what);
    if (watch->is_partial)
        lw_page_say(
            page, LW_STYLE_CAUTION,
            "Only the first 64 MiB that the loop touched were watched. A smaller input is watched whole.");
}

void lw_describe_watch(lw_page *page, const lw_session *session, const lw_loop *loop, const lw_watch *watch)
{
    lw_arena *arena = page->arena;
    if (watch->conflict_run) {
        describe_conflict(page, loop, watch);
    } else if (watch->iterations < 2) {
        lw_page_say(page, LW_STYLE_CAUTION,
                    "The loop at %s made %s, so there was nothing to see. Give arguments that reach it.",
                    loop->id, lw_counted(arena, watch->iterations, "iteration"));
        return;
    } else {
        lw_page_say(page, LW_STYLE_GOOD,
                    "Saw no conflict in the loop at %s: %s, %s and %" G_GUINT64_FORMAT " reads and writes.",
                    loop->id, lw_counted(arena, watch->runs, "run"),
                    lw_counted(arena, watch->iterations, "iteration"), watch->accesses);
        lw_page_say(page, LW_STYLE_PLAIN,
                    "That holds for this input, and proves nothing of another, so the verdict is still %s.",
                    lw_verdict_name(loop->verdict));
        if (loop->verdict == LW_UNKNOWN)
            lw_page_say(
                page, LW_STYLE_PLAIN,
                "If you know that it holds for every input, `loopwright port --assume %s` takes your word.",
                lw_shell_word(arena, loop->id));
    }
    if (!watch->conflict_run || watch->second.writes)
        describe_blind_spots(page, session, loop, watch);
}
