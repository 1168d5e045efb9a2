#include "ui/views/tunings.h"

#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/text.h"
#include "ui/views/history.h"
#include "ui/views/json.h"

enum { FORMAT = 1, DEVICE_COLUMNS = 15 };

static size_t count_trials(const lw_tuning *tuning, const char *outcome)
{
    size_t count = 0;
    LW_EACH(trial, tuning->trials)
        count += g_str_equal(trial->outcome, outcome);
    return count;
}

static size_t count_tried(const lw_tuning *tuning)
{
    return tuning->trials.count - count_trials(tuning, "untried");
}

void lw_describe_tunings(lw_page *page, const lw_tunings *tunings, int width)
{
    lw_arena *arena = page->arena;
    const char *heads =
        lw_format(arena, "tuning  %-16s  tried  winners  %-*s  ", "started (UTC)", DEVICE_COLUMNS, "device");
    lw_page_line(page, LW_STYLE_FAINT, "%sprogram", heads);
    LW_EACH(tuning, *tunings)
        lw_page_line(page, LW_STYLE_PLAIN, "%6" G_GINT64_FORMAT "  %-16.16s  %5zu  %7zu  %s  %s",
                     tuning->number, g_strdelimit(lw_strdup(arena, tuning->started), "T\n", ' '),
                     count_tried(tuning), tuning->winners.count,
                     lw_padded(arena, tuning->device, DEVICE_COLUMNS),
                     lw_fitted(arena, lw_invocation_text(arena, tuning->program, &tuning->arguments),
                               MAX(width - lw_text_width(heads), 1)));
}

/* ---- One tuning ---- */

static lw_style style_of(const lw_tuning_trial *trial)
{
    if (g_str_equal(trial->outcome, "won") || g_str_equal(trial->outcome, "verified"))
        return LW_STYLE_GOOD;
    if (g_str_equal(trial->outcome, "different") || g_str_equal(trial->outcome, "failed"))
        return LW_STYLE_BAD;
    return g_str_equal(trial->outcome, "untried") ? LW_STYLE_FAINT : LW_STYLE_PLAIN;
}

static const char *times_of(lw_arena *arena, const lw_tuning_trial *trial)
{
    if (trial->runs <= 0)
        return "";
    const char *what = g_str_equal(trial->measure, "loop")  ? "The loop"
                       : g_str_equal(trial->measure, "run") ? "After start-up, the program"
                                                            : "The whole process";
    return lw_format(arena, "%s takes %s against %s, in %s of each. ", what,
                     lw_seconds_text(arena, trial->seconds), lw_seconds_text(arena, trial->rival_seconds),
                     lw_counted(arena, (size_t)trial->runs, "run"));
}

static bool have_one_reason(const lw_tuning_trial *a, const lw_tuning_trial *b)
{
    return !a->runs && !b->runs && g_str_equal(a->site, b->site) && g_str_equal(a->reason, b->reason);
}

static void describe_trials(lw_page *page, const lw_tuning *tuning)
{
    const lw_tuning_trial *first = tuning->trials.items;
    LW_EACH(trial, tuning->trials) {
        if (trial == first || !g_str_equal(trial->site, trial[-1].site))
            lw_page_heading(page, *trial->site ? trial->site : "Every loop");
        lw_page_say(page, style_of(trial), "  %-9s", trial->outcome);
        lw_page_span(page, LW_STYLE_CODE, " %s", trial->settings);
        lw_page_span(page, LW_STYLE_FAINT, "  (%s)", trial->meaning);
        if (trial + 1 == first + tuning->trials.count || !have_one_reason(trial, trial + 1))
            lw_page_say(page, LW_STYLE_PLAIN, "            %s%s", times_of(page->arena, trial),
                        trial->reason);
    }
    lw_page_gap(page);
}

static void describe_winners(lw_page *page, const lw_tuning *tuning)
{
    lw_page_say(page, LW_STYLE_GOOD,
                tuning->is_kept
                    ? "The best became decisions, so `loopwright port` writes them from then on, and "
                      "`loopwright decisions undo` takes them back:"
                    : "The best are not among the stored decisions:");
    LW_EACH(winner, tuning->winners)
        lw_page_line(page, LW_STYLE_PLAIN, "  %s  %s%s", winner->site, winner->settings,
                     g_str_equal(winner->settings, "rejected") ? ", since its kernels lose to the loop" : "");
}

static void describe_result(lw_page *page, const lw_tuning *tuning)
{
    size_t faulty = count_trials(tuning, "different") + count_trials(tuning, "failed");
    if (faulty)
        lw_page_say(page, LW_STYLE_BAD, "%s failed or had other results. No such variant is ever chosen.",
                    lw_counted(page->arena, faulty, "variant"));
    if (tuning->is_emulated)
        lw_page_say(
            page, LW_STYLE_CAUTION,
            "Times on the emulation mean nothing, so the variants were only verified, and nothing was "
            "changed. To tune, copy the port's folder to a machine with a GPU, run `make tune ARGS=...` "
            "there, and give its tuning.json to `loopwright import`.");
    else if (tuning->winners.count)
        describe_winners(page, tuning);
    else
        lw_page_say(page, LW_STYLE_PLAIN, "%s, so the port stays as it is.",
                    count_tried(tuning) ? "No variant won clearly" : "No variant was tried");
    if (g_str_equal(tuning->ending, "budget"))
        lw_page_say(page, LW_STYLE_CAUTION,
                    "The budget ran out. Give a larger --budget, or a smaller input.");
    if (g_str_equal(tuning->ending, "interrupted"))
        lw_page_say(page, LW_STYLE_CAUTION, "It was interrupted. The trials that had ended are all here.");
}

void lw_describe_tuning(lw_page *page, const lw_tuning *tuning)
{
    lw_arena *arena = page->arena;
    lw_page_say(page, LW_STYLE_STRONG, "Tuning %" G_GINT64_FORMAT ": %s", tuning->number,
                lw_invocation_text(arena, tuning->program, &tuning->arguments));
    lw_page_say(page, LW_STYLE_FAINT, "%s on %s (%s). It tried %s in %.0f s, with a budget of %g s.",
                tuning->started, tuning->host, tuning->device,
                lw_counted(arena, count_tried(tuning), "variant"), tuning->seconds, tuning->budget_seconds);
    lw_page_gap(page);
    if (!g_str_equal(tuning->outcome, "verified")) {
        lw_describe_output(page, tuning->summary);
        lw_page_gap(page);
        lw_page_say(page, LW_STYLE_CAUTION,
                    "Only a port that is verified can be tuned, so nothing was changed.");
        return;
    }
    describe_trials(page, tuning);
    describe_result(page, tuning);
}

/* ---- JSON ---- */

static json_t *trial_json(const lw_tuning_trial *trial)
{
    json_t *times = trial->runs > 0 ? json_pack("{so sf sf si}", "of", lw_json_text(trial->measure),
                                                "seconds", trial->seconds, "rival_seconds",
                                                trial->rival_seconds, "runs", trial->runs)
                                    : json_null();
    return json_pack("{so so so so so so}", "loop", lw_json_text(*trial->site ? trial->site : NULL),
                     "settings", lw_json_text(trial->settings), "meaning", lw_json_text(trial->meaning),
                     "outcome", lw_json_text(trial->outcome), "reason", lw_json_text(trial->reason), "times",
                     times);
}

void lw_print_tuning_json(FILE *stream, const lw_tuning *tuning)
{
    json_t *arguments = json_array(), *trials = json_array(), *winners = json_array();
    LW_EACH(argument, tuning->arguments)
        json_array_append_new(arguments, lw_json_text(*argument));
    LW_EACH(trial, tuning->trials)
        json_array_append_new(trials, trial_json(trial));
    LW_EACH(winner, tuning->winners)
        json_array_append_new(winners, json_pack("{so so}", "loop", lw_json_text(winner->site), "settings",
                                                 lw_json_text(winner->settings)));
    json_t *root =
        json_pack("{si sI so so so sb so so sf sf so so sb}", "format", FORMAT, "number",
                  (json_int_t)tuning->number, "program", lw_json_text(tuning->program), "arguments",
                  arguments, "device", lw_json_text(tuning->device), "emulated", tuning->is_emulated,
                  "outcome", lw_json_text(tuning->outcome), "ending", lw_json_text(tuning->ending),
                  "budget_seconds", tuning->budget_seconds, "seconds", tuning->seconds, "trials", trials,
                  "winners", winners, "kept", tuning->is_kept);
    json_dumpf(root, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
    fputc('\n', stream);
    json_decref(root);
}
