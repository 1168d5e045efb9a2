#include "ui/screen/bars.h"

#include "ui/screen/guide.h"
#include "ui/screen/help.h"
#include "ui/text.h"
#include "ui/views/gains.h"

enum { MOST_MESSAGE_ROWS = 4, GAUGE_WIDTH = 16 };
/* Work that ends sooner is not announced, for that would only flicker. */
static const double NOTICEABLE_SECONDS = 0.2;

static void draw_summary(lw_arena *arena, const lw_snapshot *snapshot, lw_pen *pen)
{
    if (snapshot->error_count)
        lw_put(pen, LW_STYLE_BAD | LW_INK_REVERSE,
               lw_format(arena, " %s (!) ", lw_counted(arena, snapshot->error_count, "error")));
    lw_put(pen, LW_INK_REVERSE,
           lw_format(arena, " %s, %zu in the port", lw_counted(arena, snapshot->rows.count, "loop"),
                     snapshot->ported_count));
    /* A port tests a loop's size as it runs, so a loss at guessed sizes says nothing of it. */
    if (snapshot->ported_count && snapshot->has_guessed_sizes && !lw_is_a_gain(snapshot->speedup))
        lw_put(pen, LW_INK_REVERSE, ", gain unknown");
    else if (snapshot->ported_count)
        lw_put(pen, LW_INK_REVERSE,
               lw_format(arena, ", estimated %s", lw_speedup_text(arena, snapshot->speedup)));
}

static void draw_title(const lw_screen *screen, lw_pen pen)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_put(&pen, LW_STYLE_CODE | LW_INK_REVERSE | LW_INK_BOLD, " loopwright ");
    const char *tier = lw_format(arena, " tier (t): %s ", lw_tier_name(screen->tier));
    pen.width -= lw_text_width(tier);
    if (screen->snapshot)
        draw_summary(arena, screen->snapshot, &pen);
    lw_mark_cut(&pen, LW_INK_REVERSE);
    pen.width += lw_text_width(tier);
    lw_put_right(&pen, LW_INK_REVERSE, " ", tier);
}

static void draw_path(const lw_screen *screen, lw_pen pen)
{
    lw_leg now = lw_next_step(screen).leg;
    for (lw_leg leg = 0; leg < LW_ARRIVED; leg++) {
        char text[32];
        bool is_done = leg < now && (leg != LW_MEASURE || screen->snapshot->is_profiled);
        lw_put(&pen, LW_STYLE_FAINT, leg ? lw_glyph(" ── ", " -- ") : " ");
        if (is_done)
            g_snprintf(text, sizeof text, "%s %s", lw_glyph("✓", "+"), lw_leg_name(leg));
        else
            g_snprintf(text, sizeof text, leg == now ? "[%d %s]" : "%d %s", leg + 1, lw_leg_name(leg));
        lw_put(&pen,
               is_done      ? LW_STYLE_GOOD
               : leg == now ? LW_STYLE_CODE | LW_INK_BOLD
                            : LW_STYLE_FAINT,
               text);
    }
}

void lw_draw_header(const lw_screen *screen, lw_box *box)
{
    draw_title(screen, lw_pen_at(lw_take_top(box, 1), 0));
    if (screen->tier == LW_NOVICE)
        draw_path(screen, lw_pen_at(lw_take_top(box, 1), 0));
}

static const char *spinner(double seconds)
{
    static const char *const dots[] = {"⠋", "⠙", "⠸", "⠴", "⠦", "⠇"}, *const strokes[] = {"|", "/", "-",
                                                                                          "\\"};
    size_t tick = (size_t)(seconds * 8);
    return lw_glyph(dots[tick % G_N_ELEMENTS(dots)], strokes[tick % G_N_ELEMENTS(strokes)]);
}

const char *lw_progress_text(lw_arena *arena, const lw_screen *screen)
{
    const lw_task *task = lw_current_task(screen->worker);
    double seconds = lw_current_task_seconds(screen->worker);
    if (!task || (seconds < NOTICEABLE_SECONDS && screen->snapshot))
        return NULL;
    const char *activity = screen->gauge->activity;
    size_t total = screen->gauge->total, done = screen->gauge->done;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", spinner(seconds), activity ? activity : task->activity);
    if (activity && total) {
        g_string_append_c(text, ' ');
        for (size_t i = 0; i < GAUGE_WIDTH; i++)
            g_string_append(text, i * total < done * GAUGE_WIDTH ? lw_glyph("█", "#") : lw_glyph("░", "."));
        g_string_append_printf(text, " %zu/%zu", MIN(done, total), total);
    }
    g_string_append_printf(text, ", %d s%s", (int)seconds,
                           activity && screen->snapshot && !screen->job.process ? " (c cancels)" : "");
    return lw_arena_adopt(arena, g_string_free(text, false), g_free);
}

static void add_work(lw_page *rows, const lw_screen *screen)
{
    const lw_job *job = &screen->job;
    const char *progress = screen->snapshot ? lw_progress_text(rows->arena, screen) : NULL;
    if (progress)
        lw_page_line(rows, LW_STYLE_CODE, "%s", progress);
    if (screen->is_outdated && !screen->changes_under_way)
        lw_page_line(rows, LW_STYLE_CAUTION,
                     "Your files have changed since they were read. r reads them again.");
    if (screen->snapshot && screen->snapshot->applied_port)
        lw_page_say(rows, LW_STYLE_ACCENT,
                    screen->snapshot->has_originals
                        ? "Shown as before the port in %s, which your files hold. Z undoes it."
                        : "Your files hold the port in %s, and are shown with your later edits.",
                    screen->snapshot->applied_port);
    if (!job->process)
        return;
    double seconds = (double)(g_get_monotonic_time() - job->started) / G_USEC_PER_SEC;
    lw_page_line(rows, LW_STYLE_CODE, "%s %s, %d s", spinner(seconds),
                 job->cancelled ? "Stopping" : job->kind->activity, (int)seconds);
    lw_page_span(rows, LW_STYLE_FAINT, "  %s", lw_last_job_line(rows->arena, job));
}

static void add_message(lw_page *rows, lw_style style, const char *text, int width)
{
    lw_strings lines = lw_wrap(rows->arena, text, width);
    for (size_t i = 0; i < MIN(lines.count, MOST_MESSAGE_ROWS); i++)
        lw_page_line(rows, style, "%s", lines.items[i]);
}

static void add_step(lw_page *rows, lw_step step)
{
    lw_page_say(rows, LW_STYLE_STRONG, "Next: %s", step.key ? "press " : "wait while");
    if (step.key)
        lw_page_span(rows, LW_STYLE_MARKED, "%s", lw_key_name(rows->arena, step.key));
    lw_page_span(rows, LW_STYLE_STRONG, " %s%s", step.key ? "to " : "", step.purpose);
}

lw_pen lw_draw_footer(const lw_screen *screen, lw_box *box)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_page rows = {.arena = arena};
    const lw_prompt *prompt = &screen->prompt;
    int width = box->width - 2;
    add_work(&rows, screen);
    if (screen->message)
        add_message(&rows, screen->message_style, screen->message, width);
    if (prompt->question.hint)
        add_message(&rows, LW_STYLE_PLAIN, prompt->question.hint, width);
    if (screen->tier == LW_NOVICE)
        add_step(&rows, lw_next_step(screen));
    if (!rows.paragraphs.count && !prompt->arena)
        lw_page_line(&rows, LW_STYLE_PLAIN, "%s", "");
    rows = lw_wrap_page(arena, &rows, width);

    lw_draw_key_bar(screen, lw_pen_at(lw_take_bottom(box, 1), 0));
    lw_pen cursor = lw_pen_at(lw_take_bottom(box, prompt->arena != NULL), 0);
    if (prompt->arena)
        lw_draw_prompt(prompt, &cursor);
    lw_box rest = lw_take_bottom(box, (int)rows.paragraphs.count);
    for (int row = 0; row < rest.height; row++) {
        lw_pen pen = lw_pen_at(rest, row);
        pen.column = 1;
        lw_put_paragraph(&pen, &rows.paragraphs.items[row], 0, NULL);
        lw_mark_cut(&pen, LW_STYLE_FAINT);
    }
    return cursor;
}
