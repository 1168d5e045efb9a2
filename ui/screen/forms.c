/* The views in which the user chooses: a nest's alternatives, and a loop's settings. Both are drawn from
 * records that describe themselves, so they know no target, transformation or setting by name. */
#include "ui/screen/applying.h"
#include "ui/screen/choosing.h"
#include "ui/screen/resuming.h"
#include "ui/screen/views.h"
#include "ui/views/alternatives.h"
#include "ui/views/phrases.h"
#include "ui/views/settings.h"

/* To estimate a rewrite is to analyse the program again, which in a larger one would hold up all else. */
enum { MOST_LOOPS_TO_WEIGH = 200 };

/* ---- Alternatives ---- */

/* Two alternatives may have one name. */
static const char *key_of(lw_arena *arena, const lw_crossroads *question, const lw_alternative *alternative)
{
    size_t namesakes = 0;
    for (const lw_alternative *each = question->alternatives.items; each < alternative; each++)
        namesakes += g_str_equal(each->name, alternative->name);
    return lw_format(arena, "%zu %s", namesakes, alternative->name);
}

static void write_options(lw_sheet *sheet, const lw_query *query)
{
    lw_page *page = &sheet->page;
    const lw_alternatives *all =
        lw_all_loops(query->plan->loops)->count <= MOST_LOOPS_TO_WEIGH
            ? lw_weigh_alternatives(page->arena, query->engine->session, query->plan, query->loop)
            : lw_alternatives_of(page->arena, query->plan, query->loop, NULL);
    LW_EACH(question, all->questions) {
        lw_describe_crossroads(page, question, query->width);
        LW_EACH(each, question->alternatives) {
            lw_begin_item(sheet, (lw_item){.name = question->question,
                                           .value = key_of(page->arena, question, each),
                                           .lesson = each->is_refused ? NULL : each->lesson,
                                           .note = each->note ? each->note : ""});
            lw_describe_alternative(page, each, query->width);
            lw_end_item(sheet);
        }
    }
}

static const lw_alternative *find_alternative(const lw_alternatives *all, const lw_change *change)
{
    LW_EACH(question, all->questions)
        LW_EACH(each, question->alternatives)
            if (g_str_equal(question->question, change->name) &&
                g_str_equal(key_of(change->arena, question, each), change->value))
                return each;
    return NULL;
}

static bool change_target(lw_engine *engine, lw_change *change, const char *target, GError **error)
{
    change->message = lw_format(change->arena, "The target is %s.", target);
    change->has_changed_target = true;
    return lw_analyse_for(engine, target, error);
}

static bool take_alternative(lw_engine *engine, lw_change *change, GError **error)
{
    const lw_session *session = engine->session;
    const lw_alternatives *all =
        lw_alternatives_of(session->arena, lw_engine_plan(engine), change->loop, NULL);
    const lw_alternative *chosen = find_alternative(all, change);
    if (!chosen)
        return lw_fail(error, "that is no longer among the alternatives");
    if (chosen->is_current)
        return lw_fail(error, "that is how the nest runs already.");
    if (chosen->action == LW_CHOOSE_NEVER)
        return lw_fail(error, "%s",
                       chosen->is_refused
                           ? chosen->note
                           : "that one is only there to compare with; the note on it says why.");
    if (chosen->action == LW_CHOOSE_BY_REWRITING)
        return lw_prepare_offer(
            engine, change, lw_changes_for_advice(session, chosen->loop->id, chosen->advice, error), error);
    if (chosen->action == LW_CHOOSE_BY_TARGET && !g_str_equal(chosen->target, session->target->name))
        return change_target(engine, change, chosen->target, error);
    bool is_made =
        chosen->action == LW_CHOOSE_BY_SETTING
            ? lw_decide_setting(session->choices, chosen->setting, error)
            : lw_choose_in_nest(session->choices, &all->nest, &chosen->accept, &chosen->reject, error);
    if (!is_made)
        return false;
    lw_report_decision(engine, change, lw_format(change->arena, "Chosen: %s", chosen->name));
    return true;
}

static void follow_alternative(lw_screen *screen, const lw_change *change)
{
    screen->reached = (lw_milestones){0};
    if (change->has_changed_target)
        lw_keep_target(screen);
    if (change->notice)
        lw_put_offer(screen, change);
}

static void choose_alternative(lw_screen *screen, const lw_item *item)
{
    lw_decide(screen, (lw_change){.make = take_alternative,
                                  .then = follow_alternative,
                                  .name = item->name,
                                  .value = item->value,
                                  .needs_loop = true});
}

const lw_view lw_options_view = {"options",     "Options",          LW_OF_LOOP,
                                 write_options, choose_alternative, .verb = "choose"};

/* ---- Settings ---- */

static const lw_view values_view;

static bool set(lw_engine *engine, lw_change *change, GError **error)
{
    if (!lw_decide_setting(engine->session->choices, (lw_setting){change->loop, change->name, change->value},
                           error)) {
        lw_page *page = lw_change_page(change, NULL);
        lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
        lw_page_say(page, LW_STYLE_PLAIN, "Nothing has changed. Esc goes back.");
        return false;
    }
    lw_report_decision(
        engine, change,
        lw_format(change->arena, "%s of %s is %s", change->name, change->loop->id, change->value));
    return true;
}

static void close_values(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    screen->reached = (lw_milestones){0};
    if (lw_is_viewing(screen, &values_view))
        lw_close_overlay(screen);
}

static void set_value(lw_screen *screen, const char *value)
{
    if (lw_is_viewing(screen, &values_view))
        lw_decide(screen, (lw_change){.make = set,
                                      .then = close_values,
                                      .name = lw_top_overlay(screen)->argument,
                                      .value = value,
                                      .needs_loop = true,
                                      .failure_title = "Refused"});
}

static void choose_value(lw_screen *screen, const lw_item *item)
{
    if (item->value) {
        set_value(screen, item->value);
        return;
    }
    g_autofree char *label = g_strdup_printf("%s = ", item->name);
    lw_ask(screen, (lw_question){.label = label, .answer = set_value, .hint = item->note}, NULL);
}

static void write_knob_values(lw_sheet *sheet, const lw_knob *knob, const lw_loop *loop)
{
    lw_page *page = &sheet->page;
    lw_page_say(page, LW_STYLE_HEADING, "%s of %s", knob->name, lw_loop_header(page->arena, loop));
    lw_page_say(page, LW_STYLE_PLAIN, "%s", knob->meaning);
    if (knob->is_fact)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "This is your word about the program, and loopwright does not prove it.");
    lw_page_gap(page);
    LW_EACH(value, knob->values) {
        sheet->start = value->is_current ? (int)sheet->items.count : sheet->start;
        lw_begin_item(sheet, (lw_item){.name = knob->name,
                                       .value = value->value,
                                       .lesson = knob->lesson,
                                       .note = value->refusal ? value->refusal : value->meaning});
        lw_describe_knob_value(page, value);
        lw_end_item(sheet);
    }
    if (!knob->form)
        return;
    lw_begin_item(sheet, (lw_item){.name = knob->name,
                                   .lesson = knob->lesson,
                                   .note = lw_format(page->arena, "Type it as %s.", knob->form)});
    lw_page_line(page, LW_STYLE_PLAIN, "  another value...");
    lw_end_item(sheet);
}

/* The argument is the knob's name. */
static void write_values(lw_sheet *sheet, const lw_query *query)
{
    lw_knobs knobs = lw_knobs_of(sheet->page.arena, query->plan, query->loop);
    LW_EACH(knob, knobs)
        if (g_str_equal(knob->name, query->argument))
            write_knob_values(sheet, knob, query->loop);
    if (!sheet->items.count)
        lw_page_say(&sheet->page, LW_STYLE_FAINT, "This loop has no setting `%s` now.", query->argument);
}

static const lw_view values_view = {"values",     "Setting",    LW_OF_LOOP,
                                    write_values, choose_value, .verb = "set"};

static void write_settings(lw_sheet *sheet, const lw_query *query)
{
    lw_page *page = &sheet->page;
    lw_knobs knobs = lw_knobs_of(page->arena, query->plan, query->loop);
    LW_EACH(knob, knobs) {
        lw_begin_item(sheet, (lw_item){.name = knob->name,
                                       .lesson = knob->lesson,
                                       .note = lw_format(page->arena, "%s: %s. %s", knob->name, knob->meaning,
                                                         knob->why)});
        lw_describe_knob(page, knob);
        lw_end_item(sheet);
    }
    if (!knobs.count)
        lw_page_say(page, LW_STYLE_FAINT, "This loop has no settings. %s",
                    lw_decision_on(query->plan, query->loop)->message);
    if (query->loop->verdict == LW_UNKNOWN)
        lw_page_say(page, LW_STYLE_FAINT, "I gives your word that its iterations are independent.");
}

static void open_values(lw_screen *screen, const lw_item *item)
{
    lw_open_view(screen, &values_view, item->name);
}

const lw_view lw_settings_view = {"settings",     "Settings",  LW_OF_LOOP,
                                  write_settings, open_values, .verb = "change"};
