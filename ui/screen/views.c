#include "ui/screen/views.h"

#include "advisors/lessons/lessons.h"
#include "ui/views/findings.h"
#include "ui/views/gains.h"
#include "ui/views/glossary.h"
#include "ui/views/internals.h"
#include "ui/views/kernels.h"
#include "ui/views/lesson.h"
#include "ui/views/outcome.h"
#include "ui/views/rationale.h"
#include "ui/views/targets.h"

/* ---- Of a loop ---- */

static void write_why(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_loop_within(&sheet->page, query->plan, query->loop, query->tier,
                            MAX(query->width, LW_NARROWEST_PICTURE));
}

static void write_data(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_movement(&sheet->page, query->plan, query->loop, lw_latest_gpu_run(&sheet->page, query));
}

static void write_limits(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_limits(&sheet->page, query->plan, query->loop);
}

static void write_model(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_internals(&sheet->page, query->plan, query->loop);
}

static void write_registers(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_occupancy(&sheet->page, query->engine->session, query->plan, query->loop,
                          lw_latest_gpu_run(&sheet->page, query), query->engine->request.store);
}

static void write_targets(lw_sheet *sheet, const lw_query *query)
{
    lw_page *page = &sheet->page;
    const lw_session *session = query->engine->session;
    g_autoptr(GError) error = NULL;
    lw_rivals rivals = lw_rivals_for(page->arena, session, query->plan, query->loop);
    if (!lw_consult_store(page->arena, session, query->engine->request.store, &rivals, &error))
        lw_page_say(page, LW_STYLE_BAD, "%s", error->message);
    lw_describe_rivals(page, &rivals, query->width,
                       ":race builds, verifies and times each, and a loop's options (2) choose one.");
}

const lw_view lw_targets_view = {"targets", "Targets", LW_OF_LOOP, .write = write_targets};
const lw_view lw_why_view = {"why", "Why", LW_OF_LOOP, .write = write_why, .is_prose = true};
const lw_view lw_data_view = {"data", "Data", LW_OF_LOOP, .write = write_data};
const lw_view lw_limits_view = {"limits", "Limits", LW_OF_LOOP, .write = write_limits};
const lw_view lw_model_view = {"model", "Model", LW_OF_LOOP, .write = write_model};
const lw_view lw_registers_view = {"registers", "Registers", LW_OF_LOOP, .write = write_registers};

/* ---- Lessons ---- */

/* The lesson that the argument names, or else those of the selected loop. */
static void write_lesson(lw_sheet *sheet, const lw_query *query)
{
    lw_page *page = &sheet->page;
    lw_strings ids = {0};
    if (*query->argument)
        LW_PUSH(page->arena, ids, query->argument);
    else if (query->loop)
        ids = lw_lessons_for(page->arena, query->plan, query->loop);
    LW_EACH(id, ids) {
        g_autoptr(GError) error = NULL;
        if (lw_show_lesson(page, *id, &error))
            lw_note_lesson_met(query->engine->preferences, *id);
        else
            lw_page_say(page, LW_STYLE_CAUTION, "%s", error->message);
    }
}

static void write_lessons(lw_sheet *sheet, G_GNUC_UNUSED const lw_query *query)
{
    lw_page *page = &sheet->page;
    lw_topics topics = lw_lesson_topics(page->arena);
    LW_EACH(topic, topics) {
        lw_page_heading(page, topic->title);
        LW_EACH(id, topic->ids) {
            lw_begin_item(sheet, (lw_item){.name = *id});
            lw_page_line(page, LW_STYLE_CODE, " %-20s", *id);
            lw_page_span(page, LW_STYLE_PLAIN, " %s", lw_find_lesson(page->arena, *id, NULL)->title);
            lw_end_item(sheet);
        }
    }
}

static void open_lesson(lw_screen *screen, const lw_item *item)
{
    lw_open_view(screen, &lw_lesson_view, item->name);
}

static void write_glossary(lw_sheet *sheet, G_GNUC_UNUSED const lw_query *query)
{
    lw_describe_glossary(&sheet->page);
}

const lw_view lw_lesson_view = {"lesson", "Lesson", LW_OF_PROGRAM, .write = write_lesson, .is_prose = true};
const lw_view lw_lessons_view = {"lessons",     "Lessons",   LW_OF_PROGRAM,
                                 write_lessons, open_lesson, .verb = "read"};
const lw_view lw_glossary_view = {"glossary", "Terms", LW_OF_SCREEN, .write = write_glossary};

/* ---- Of the program ---- */

static void write_gain(lw_sheet *sheet, const lw_query *query)
{
    lw_describe_outlook(&sheet->page, query->plan, query->tier);
}

static void write_patch(lw_sheet *sheet, const lw_query *query)
{
    g_autoptr(GError) error = NULL;
    const lw_port *port = lw_engine_port(query->engine, &error);
    if (port)
        lw_describe_changes(&sheet->page, port);
    else
        lw_page_say(&sheet->page, LW_STYLE_CAUTION, "There is no port: %s.", error->message);
}

/* Each is described as if it were the program's only one, so that it is an item. */
static void add_diagnostic(lw_sheet *sheet, lw_diagnostic *diagnostic, bool is_error)
{
    lw_program alone = {0};
    if (is_error)
        LW_PUSH(sheet->page.arena, alone.errors, *diagnostic);
    else
        LW_PUSH(sheet->page.arena, alone.notes, *diagnostic);
    lw_begin_item(sheet, (lw_item){.name = diagnostic->id,
                                   .lesson = diagnostic->id,
                                   .path = diagnostic->path,
                                   .line = (int)diagnostic->line});
    lw_describe_errors(&sheet->page, &alone);
    lw_end_item(sheet);
}

static void write_errors(lw_sheet *sheet, const lw_query *query)
{
    const lw_program *program = query->plan->program;
    LW_EACH(error, program->errors)
        add_diagnostic(sheet, error, true);
    LW_EACH(note, program->notes)
        add_diagnostic(sheet, note, false);
    if (!sheet->items.count)
        lw_page_say(&sheet->page, LW_STYLE_GOOD, "The files were read with no error.");
    lw_let_wrap(&sheet->page);
}

static void write_decisions(lw_sheet *sheet, const lw_query *query)
{
    const lw_choices *choices = query->engine->session->choices;
    lw_page *page = &sheet->page;
    LW_EACH(warning, *lw_choices_warnings(choices))
        lw_page_say(page, LW_STYLE_CAUTION, "%s", *warning);
    lw_page_gap(page);
    LW_EACH(decision, *lw_list_decisions(choices)) {
        lw_begin_item(sheet, (lw_item){.name = decision->loop ? decision->loop->id : NULL});
        lw_page_say(page, LW_STYLE_PLAIN, "%s: %s", decision->place, decision->text);
        if (decision->why_aside)
            lw_page_span(page, LW_STYLE_CAUTION, " (set aside: %s)", decision->why_aside);
        lw_end_item(sheet);
    }
    if (!sheet->items.count)
        lw_page_say(page, LW_STYLE_FAINT, "You have made no decision, so the port takes the loops that pay.");
}

static void go_to_loop(lw_screen *screen, const lw_item *item)
{
    if (lw_select_id(screen, item->name))
        lw_close_overlays(screen);
    else
        lw_tell(screen, LW_STYLE_CAUTION, "That loop has changed or gone. :forget drops such decisions.");
}

const lw_view lw_gain_view = {"gain", "Gain", LW_OF_PROGRAM, .write = write_gain, .is_prose = true};
const lw_view lw_patch_view = {"patch", "Patch", LW_OF_PROGRAM, .write = write_patch};
const lw_view lw_errors_view = {"errors",     "Reading the files", LW_OF_PROGRAM,
                                write_errors, open_lesson,         .verb = "lesson"};
const lw_view lw_decisions_view = {"decisions",     "Your decisions", LW_OF_PROGRAM,
                                   write_decisions, go_to_loop,       .verb = "go to"};
