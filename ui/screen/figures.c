/* The views of graphs, charts and stored runs. */
#include "ui/charts/roofline.h"
#include "ui/charts/scaling.h"
#include "ui/charts/timeline.h"
#include "ui/graphs/graph.h"
#include "ui/screen/views.h"

#include "base/error.h"
#include "ui/screen/change.h"
#include "ui/views/history.h"
#include "ui/views/kernels.h"
#include "ui/views/tunings.h"

static lw_history history_of(lw_page *page, const lw_query *query)
{
    g_autoptr(GError) error = NULL;
    lw_history history = {0};
    if (lw_load_history(page->arena, query->engine->request.store, query->plan->program, &history, &error))
        return history;
    lw_page_say(page, LW_STYLE_CAUTION, "The stored runs cannot be read: %s", error->message);
    return (lw_history){0};
}

const lw_run *lw_latest_gpu_run(lw_page *page, const lw_query *query)
{
    return history_of(page, query).on_gpu;
}

static const lw_run *run_numbered(lw_page *page, const lw_query *query, const char *number)
{
    g_autoptr(GError) error = NULL;
    const lw_run *run =
        lw_load_run(page->arena, query->engine->request.store, g_ascii_strtoll(number, NULL, 10), &error);
    if (error)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", error->message);
    return run;
}

/* A page that shows its figures says if they are another port's. */
static const lw_run *run_to_draw(lw_page *page, const lw_query *query)
{
    const lw_run *run = lw_latest_gpu_run(page, query);
    lw_warn_of_other_port(page, query->engine->session, query->plan, run);
    return run;
}

static const lw_timeline *timeline_of(lw_page *page, const lw_query *query)
{
    return lw_timeline_of(page->arena, *query->argument ? run_numbered(page, query, query->argument)
                                                        : run_to_draw(page, query));
}

static void write_timeline(lw_sheet *sheet, const lw_query *query)
{
    const lw_timeline *timeline = timeline_of(&sheet->page, query);
    lw_window window = {0};
    for (const char *move = query->moves; *move; move++)
        if (*move == '+' || *move == '-')
            window = lw_zoom_timeline(timeline, window, *move == '+' ? 0.5 : 2);
        else
            window = lw_pan_timeline(timeline, window, *move == '>' ? 0.25 : -0.25);
    lw_draw_timeline(&sheet->page, timeline, window, query->width);
}

static const lw_roofline *roofline_of(lw_page *page, const lw_query *query)
{
    return lw_roofline_of(page->arena, query->plan, run_to_draw(page, query));
}

static void write_roofline(lw_sheet *sheet, const lw_query *query)
{
    lw_draw_roofline(&sheet->page, roofline_of(&sheet->page, query), query->width);
}

static void write_scaling(lw_sheet *sheet, const lw_query *query)
{
    lw_draw_scaling(&sheet->page, lw_predict_scaling(sheet->page.arena, query->plan), query->width);
}

static const lw_graph *graph_of(lw_page *page, const lw_query *query)
{
    if (query->view == &lw_calls_view)
        return lw_call_graph(page->arena, query->plan);
    if (query->view == &lw_dependences_view)
        return lw_dependence_graph(page->arena, query->plan, query->loop);
    return lw_movement_graph(page->arena, query->plan, run_to_draw(page, query));
}

static void write_graph(lw_sheet *sheet, const lw_query *query)
{
    lw_draw_graph(&sheet->page, graph_of(&sheet->page, query), query->width);
}

const lw_view lw_timeline_view = {"timeline", "Timeline", LW_OF_PROGRAM, .write = write_timeline};
const lw_view lw_roofline_view = {"roofline", "Roofline", LW_OF_PROGRAM, .write = write_roofline};
const lw_view lw_scaling_view = {"scaling", "Several GPUs", LW_OF_PROGRAM, .write = write_scaling};
const lw_view lw_calls_view = {"calls", "Calls", LW_OF_PROGRAM, .write = write_graph};
const lw_view lw_dependences_view = {"dependences", "Dependences", LW_OF_LOOP, .write = write_graph};
const lw_view lw_movement_view = {"movement", "Data movement", LW_OF_PROGRAM, .write = write_graph};

/* ---- Exporting ---- */

static const lw_view *const figures[] = {&lw_timeline_view, &lw_roofline_view,    &lw_scaling_view,
                                         &lw_calls_view,    &lw_dependences_view, &lw_movement_view};

const char *lw_needs_figure(const lw_screen *screen)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (lw_is_viewing(screen, figures[i]))
            return NULL;
    return "no graph or chart is open; w lists them";
}

static const char *text_of_figure(lw_page *page, const lw_query *query, const char *path, GError **error)
{
    bool is_graph = query->view->write == write_graph;
    if (is_graph && g_str_has_suffix(path, ".dot"))
        return lw_graph_dot(page->arena, graph_of(page, query));
    if (!g_str_has_suffix(path, ".svg")) {
        lw_fail(error, "the name must end in .svg%s.", is_graph ? " or .dot" : "");
        return NULL;
    }
    if (is_graph)
        return lw_graph_svg(page->arena, graph_of(page, query), error);
    const char *text = query->view == &lw_roofline_view
                           ? lw_roofline_svg(page->arena, roofline_of(page, query))
                       : query->view == &lw_scaling_view
                           ? lw_scaling_svg(page->arena, lw_predict_scaling(page->arena, query->plan))
                           : lw_timeline_svg(page->arena, timeline_of(page, query), (lw_window){0});
    if (!text)
        lw_fail(error, "the chart is empty.");
    return text;
}

static bool export(lw_engine *engine, lw_change *change, GError **error)
{
    lw_page page = {.arena = change->arena};
    lw_query query = {engine, lw_engine_plan(engine), change->loop, .view = change->view,
                      .argument = change->name};
    const char *text = text_of_figure(&page, &query, change->value, error);
    change->message = lw_format(change->arena, "The figure is in %s.", change->value);
    return text && g_file_set_contents(change->value, text, -1, error);
}

static void export_into(lw_screen *screen, const char *path)
{
    /* The end of some work may have opened another page since the question was put. */
    const lw_panel *panel = lw_needs_figure(screen) ? NULL : lw_top_overlay(screen);
    if (panel)
        lw_start_change(screen, (lw_change){.activity = "Drawing",
                                            .make = export,
                                            .view = panel->view,
                                            .name = panel->argument ? panel->argument : "",
                                            .value = path,
                                            .needs_loop = panel->view->subject == LW_OF_LOOP});
    else
        lw_tell(screen, LW_STYLE_CAUTION, "Nothing was written: %s.", lw_needs_figure(screen));
}

void lw_start_exporting(lw_screen *screen)
{
    const lw_view *view = lw_top_overlay(screen)->view;
    g_autofree char *usual = g_strconcat(view->name, ".svg", NULL);
    lw_ask_for_file(
        screen,
        (lw_question){
            .label = "Write it to: ",
            .answer = export_into,
            .hint = view->write == write_graph
                        ? "A name that ends in .svg gives a picture, and one in .dot gives Graphviz's text."
                        : NULL},
        usual);
}

/* ---- The history ---- */

/* Stands before a tuning's number, in the name of its item. */
static const char tuning_mark = 't';

static void add_item(lw_sheet *sheet, const char *name, lw_paragraph line)
{
    lw_begin_item(sheet, (lw_item){.name = name});
    LW_PUSH(sheet->page.arena, sheet->page.paragraphs, line);
    lw_end_item(sheet);
}

static void list_runs(lw_sheet *sheet, const lw_runs *runs, int width)
{
    lw_page table = {.arena = sheet->page.arena};
    lw_describe_runs(&table, runs, width);
    LW_PUSH(table.arena, sheet->page.paragraphs, table.paragraphs.items[0]);
    for (size_t i = 0; i < runs->count; i++)
        add_item(sheet, lw_format(table.arena, "%" G_GINT64_FORMAT, runs->items[i].number),
                 table.paragraphs.items[i + 1]);
    sheet->start = (int)runs->count - 1;
}

static void list_tunings(lw_sheet *sheet, const lw_tunings *tunings, int width)
{
    lw_page table = {.arena = sheet->page.arena};
    lw_describe_tunings(&table, tunings, width);
    lw_page_gap(&sheet->page);
    LW_PUSH(table.arena, sheet->page.paragraphs, table.paragraphs.items[0]);
    for (size_t i = 0; i < tunings->count; i++)
        add_item(sheet, lw_format(table.arena, "%c%" G_GINT64_FORMAT, tuning_mark, tunings->items[i].number),
                 table.paragraphs.items[i + 1]);
}

static void write_history(lw_sheet *sheet, const lw_query *query)
{
    lw_history history = history_of(&sheet->page, query);
    if (history.all.count)
        list_runs(sheet, &history.all, query->width);
    else
        lw_page_say(&sheet->page, LW_STYLE_FAINT,
                    "No run is stored. v verifies the port, and stores the run.");
    if (history.tunings.count)
        list_tunings(sheet, &history.tunings, query->width);
}

static void write_tuning(lw_sheet *sheet, const lw_query *query)
{
    lw_history history = history_of(&sheet->page, query);
    const lw_tuning *tuning = lw_find_tuning(&history, query->argument);
    if (tuning)
        lw_describe_tuning(&sheet->page, tuning);
}

/* The argument is one run's number, or two. */
static void write_runs(lw_sheet *sheet, const lw_query *query)
{
    const char *second = strchr(query->argument, ' ');
    const lw_run *one = run_numbered(&sheet->page, query, query->argument);
    const lw_run *other = second ? run_numbered(&sheet->page, query, second) : NULL;
    if (one && other && one->number < other->number)
        lw_compare_runs(&sheet->page, one, other, query->width);
    else if (one && other)
        lw_compare_runs(&sheet->page, other, one, query->width);
    else if (one)
        lw_describe_run(&sheet->page, one);
}

static const lw_view run_view = {"run", "Run", LW_OF_PROGRAM, .write = write_runs};
static const lw_view two_runs_view = {"runs", "Two runs", LW_OF_PROGRAM, .write = write_runs};
static const lw_view tuning_view = {"tuning", "Tuning", LW_OF_PROGRAM, .write = write_tuning};

static void open_run(lw_screen *screen, const lw_item *item)
{
    if (*item->name == tuning_mark)
        lw_open_view(screen, &tuning_view, item->name + 1);
    else
        lw_open_view(screen, &run_view, item->name);
}

void lw_compare_run(lw_screen *screen)
{
    const lw_item *item = lw_panel_item(lw_active_panel(screen));
    if (!item || *item->name == tuning_mark) {
        lw_tell(screen, LW_STYLE_CAUTION, "There is no run to compare.");
    } else if (!screen->marked_run || g_str_equal(screen->marked_run, item->name)) {
        lw_set_text(&screen->marked_run, item->name);
        lw_tell(screen, LW_STYLE_PLAIN, "Run %s is marked. Move to another, and press = again.", item->name);
    } else {
        g_autofree char *pair = g_strjoin(" ", screen->marked_run, item->name, NULL);
        lw_set_text(&screen->marked_run, NULL);
        lw_open_view(screen, &two_runs_view, pair);
    }
}

const lw_view lw_history_view = {"history",     "History", LW_OF_PROGRAM,
                                 write_history, open_run,  .verb = "open"};
