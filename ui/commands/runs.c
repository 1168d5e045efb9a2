#include "session/history.h"
#include "ui/charts/timeline.h"
#include "ui/commands/commands.h"
#include "ui/commands/figure_options.h"
#include "ui/text.h"
#include "ui/views/history.h"
#include "ui/views/tunings.h"

#include <math.h>

typedef struct {
    const lw_call *call;
    lw_page *page;
    int width;
    const char *output;
    double from, to; /* in milliseconds; negative unless given */
    gboolean as_json;
} query;

static const lw_run *run_named(const lw_call *call, const char *word, GError **error)
{
    gint64 number = 0;
    if (g_ascii_string_to_signed(word, 10, 1, G_MAXINT64, &number, NULL))
        return lw_load_run(call->arena, call->store, number, error);
    lw_usage_error(call, error, "give a run's number, and not `%s`", word);
    return NULL;
}

static bool list(const query *asked, GError **error)
{
    lw_history history;
    if (!lw_load_history(asked->call->arena, asked->call->store, NULL, &history, error))
        return false;
    if (history.all.count)
        lw_describe_runs(asked->page, &history.all, asked->width);
    if (history.tunings.count) {
        lw_page_gap(asked->page);
        lw_describe_tunings(asked->page, &history.tunings, asked->width);
    } else if (!history.all.count)
        lw_page_line(asked->page, LW_STYLE_PLAIN,
                     "%s has no runs; `loopwright verify` and `loopwright import` add them.",
                     asked->call->store);
    return true;
}

static bool show(const query *asked, GError **error)
{
    const lw_run *run = run_named(asked->call, asked->call->words.items[0], error);
    if (run)
        lw_describe_run(asked->page, run);
    return run != NULL;
}

static bool show_tuning(const query *asked, GError **error)
{
    const lw_call *call = asked->call;
    lw_history history;
    if (!lw_load_history(call->arena, call->store, NULL, &history, error))
        return false;
    const char *number = call->words.count > 1 ? call->words.items[1] : NULL;
    const lw_tuning *tuning = lw_find_tuning(&history, number);
    if (!tuning)
        return lw_fail(error,
                       "%s has no tuning%s%s; `loopwright runs` lists them, and `loopwright tune` adds one",
                       call->store, number ? " " : "", number ? number : "");
    if (asked->as_json)
        lw_print_tuning_json(stdout, tuning);
    else
        lw_describe_tuning(asked->page, tuning);
    return true;
}

static bool compare(const query *asked, GError **error)
{
    const lw_call *call = asked->call;
    const lw_run *before = run_named(call, call->words.items[1], error);
    const lw_run *after = before ? run_named(call, call->words.items[2], error) : NULL;
    if (after)
        lw_compare_runs(asked->page, before, after, asked->width);
    return after != NULL;
}

static bool draw_timeline(const query *asked, GError **error)
{
    const lw_call *call = asked->call;
    lw_history history = {0};
    if (call->words.count > 1 ? !(history.on_gpu = run_named(call, call->words.items[1], error))
                              : !lw_load_history(call->arena, call->store, NULL, &history, error))
        return false;
    const lw_timeline *timeline = lw_timeline_of(call->arena, history.on_gpu);
    lw_window window = {0};
    if (timeline && (asked->from >= 0 || asked->to >= 0)) {
        double end = lw_timeline_end(timeline);
        window = (lw_window){fmax(asked->from, 0) / 1e3, asked->to >= 0 ? fmin(asked->to / 1e3, end) : end};
        if (window.end <= window.start)
            return lw_fail(error, "--from must come before --to, and before the run's end at %.1f ms",
                           1e3 * end);
    }
    if (!asked->output) {
        lw_draw_timeline(asked->page, timeline, window, asked->width);
        return true;
    }
    return timeline ? lw_write_figure(asked->output, lw_timeline_svg(call->arena, timeline, window), error)
                    : lw_fail(error, "there is no run with CUPTI's records to draw. %s", lw_how_to_measure);
}

static lw_exit runs(lw_call *call, GError **error)
{
    g_autofree char *output = NULL;
    lw_page page = {.arena = call->arena};
    query asked = {call, &page, .from = -1, .to = -1};
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_DOUBLE, &asked.from, "Start the timeline at this many milliseconds",
         "MS"},
        {"to", 0, 0, G_OPTION_ARG_DOUBLE, &asked.to, "End it at this many", "MS"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the timeline to FILE.svg", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &asked.as_json, "Print a tuning as JSON", NULL},
        {"width", 0, 0, G_OPTION_ARG_INT, &asked.width, "Draw within this many columns", "N"},
        {0},
    };
    if (!lw_parse_options(call, entries, error) || !lw_settle_width(call, &asked.width, error))
        return LW_EXIT_BAD_INPUT;
    asked.output = output;
    size_t count = call->words.count;
    bool compares = count && g_str_equal(call->words.items[0], "compare");
    bool draws = count && g_str_equal(call->words.items[0], "timeline");
    bool is_tuning = count && g_str_equal(call->words.items[0], "tuning");
    if (asked.as_json && !is_tuning)
        return lw_usage_error(call, error, "--json goes with `tuning`");
    if (compares ? count != 3 : count > (draws || is_tuning ? 2 : 1))
        return lw_usage_error(call, error,
                              compares ? "give the numbers of two runs" : "give one run's number, or none");
    if (!draws && (output || asked.from >= 0 || asked.to >= 0))
        return lw_usage_error(call, error, "--from, --to and -o go with `timeline`");
    if (output && !g_str_has_suffix(output, ".svg"))
        return lw_usage_error(call, error, "the name after -o must end in .svg");
    if (!(compares    ? compare
          : draws     ? draw_timeline
          : is_tuning ? show_tuning
          : count     ? show
                      : list)(&asked, error))
        return LW_EXIT_BAD_INPUT;
    lw_print_page(stdout, &page);
    return LW_EXIT_DONE;
}

const lw_command lw_runs_command = {
    "runs", "[NUMBER] | compare NUMBER NUMBER | timeline [NUMBER] | tuning [NUMBER]",
    "list the stored runs, show one, compare two, or draw one's timeline", runs};
