/* From the stored decisions to a plan. Assumptions change the facts, and so come first. What the planner
 * then cannot honour is set aside. */
#include "session/choices.h"

#include "advisors/settings.h"
#include "base/error.h"
#include "session/evidence.h"
#include "session/rulings.h"
#include "session/steering.h"

/* What one list of steps comes to. */
typedef struct {
    const char *steps; /* their ids, and which are undone */
    lw_rulings rulings;
    lw_plan_options options;
    const lw_plan *plan;
} outcome;

struct lw_choices {
    lw_session *session;
    lw_ledger *ledger;
    lw_rulings steered; /* by the directives that are legal */
    lw_loops given;     /* assumed by the request, for this run alone */
    lw_loops assumed;   /* by decisions */
    const outcome *now;
    const lw_stored_decisions *listed;
    const lw_strings *warnings;
    const char *next_undo, *next_redo;
};

static bool holds(const lw_loops *loops, const lw_loop *loop)
{
    LW_EACH(each, *loops)
        if (*each == loop)
            return true;
    return false;
}

static bool is_applied(const lw_ruling *ruling, lw_word_kind kind)
{
    return !ruling->why_aside && lw_word_in(ruling).kind == kind;
}

/* Fails if a directive has the last word on that. */
static bool is_free(const lw_choices *choices, const lw_loop *loop, const char *name, GError **error)
{
    const lw_ruling *steered = lw_ruling_on(&choices->steered, loop, name);
    return !steered ||
           lw_fail(error, "%s; edit that line", lw_overruled_by(choices->session->arena, steered));
}

/* ---- From decisions to a plan ---- */

/* Returns whether any loop's facts changed. */
static bool apply_assumptions(lw_choices *choices, lw_rulings *rulings)
{
    lw_arena *arena = choices->session->arena;
    lw_loop_facts *facts = (lw_loop_facts *)choices->session->loops;
    lw_loops wanted = {0};
    bool changed = false;
    LW_EACH(ruling, *rulings) {
        g_autoptr(GError) refusal = NULL;
        if (!is_applied(ruling, LW_WORD_ASSUME) || holds(&choices->given, ruling->loop))
            continue;
        if (!lw_assume_independent(facts, ruling->loop, &refusal))
            ruling->why_aside = lw_strdup(arena, refusal->message);
        else if (ruling->loop->assumption)
            LW_PUSH(arena, wanted, ruling->loop);
    }
    LW_EACH(loop, choices->assumed)
        if (!holds(&wanted, *loop)) {
            lw_retract_assumption(facts, *loop);
            changed = true;
        }
    changed |= wanted.count != choices->assumed.count;
    choices->assumed = wanted;
    return changed;
}

static lw_plan_options options_for(lw_arena *arena, const lw_rulings *rulings)
{
    lw_plan_options options = {0};
    LW_EACH(ruling, *rulings)
        if (is_applied(ruling, LW_WORD_ACCEPT))
            LW_PUSH(arena, options.accepted, ruling->loop);
        else if (is_applied(ruling, LW_WORD_REJECT))
            LW_PUSH(arena, options.dropped, ruling->loop);
        else if (is_applied(ruling, LW_WORD_SET))
            LW_PUSH(arena, options.settings, lw_word_in(ruling).setting);
    return options;
}

static bool asks_nothing(const lw_plan_options *options)
{
    return !options->all && !options->chosen.count && !options->accepted.count && !options->dropped.count &&
           !options->settings.count;
}

static const lw_plan *plan_for(const lw_choices *choices, lw_plan_options options)
{
    options.earlier = choices->session->advised;
    return asks_nothing(&options) ? choices->session->advised : lw_session_plan(choices->session, options);
}

static bool set_aside_unported(outcome *result)
{
    bool found = false;
    LW_EACH(ruling, result->rulings)
        if (is_applied(ruling, LW_WORD_ACCEPT) && !lw_decision_on(result->plan, ruling->loop)->region) {
            ruling->why_aside = lw_decision_on(result->plan, ruling->loop)->message;
            found = true;
        }
    return found;
}

/* The planner has left them out already. */
static void set_aside_idle_settings(lw_arena *arena, outcome *result)
{
    lw_setting_effects effects = lw_effects_of_settings(arena, result->plan);
    const lw_setting_effect *effect = effects.items;
    LW_EACH(ruling, result->rulings)
        if (effect && is_applied(ruling, LW_WORD_SET)) {
            ruling->why_aside = effect->is_in_force ? NULL : effect->message;
            effect++;
        }
}

static const char *summary_of(lw_arena *arena, const lw_steps *steps)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    LW_EACH(step, *steps)
        if (!step->is_undone)
            g_checksum_update(sum, (const guchar *)step->id, -1);
    return lw_strdup(arena, g_checksum_get_string(sum));
}

static void advise(lw_session *session)
{
    session->advised = lw_session_plan(session, (lw_plan_options){.earlier = session->advised});
}

static const outcome *work_out(lw_choices *choices, const lw_steps *steps)
{
    lw_session *session = choices->session;
    outcome *result = LW_NEW(session->arena, outcome);
    lw_rulings stored = lw_rulings_after(choices->ledger, steps);
    *result = (outcome){.steps = summary_of(session->arena, steps),
                        .rulings = lw_with_directives(session->arena, &choices->steered, &stored)};
    if (apply_assumptions(choices, &result->rulings))
        advise(session);
    do {
        result->options = options_for(session->arena, &result->rulings);
        result->plan = plan_for(choices, result->options);
    } while (set_aside_unported(result));
    if (result->options.settings.count)
        set_aside_idle_settings(session->arena, result);
    return result;
}

/* ---- In words ---- */

static const lw_stored_decisions *list_of(const lw_choices *choices)
{
    lw_arena *arena = choices->session->arena;
    lw_stored_decisions *list = LW_NEW(arena, lw_stored_decisions);
    LW_EACH(ruling, choices->now->rulings)
        LW_PUSH(arena, *list,
                (lw_stored_decision){ruling->loop,
                                     lw_place_of_entry(choices->ledger, &ruling->entry, ruling->loop),
                                     lw_text_of_ruling(arena, ruling), ruling->why_aside, lw_word_in(ruling),
                                     ruling->directive != NULL});
    return list;
}

const char *lw_store_trouble(const lw_choices *choices)
{
    return choices->session->store_trouble ? choices->session->store_trouble : choices->ledger->trouble;
}

bool lw_awaits_originals(const lw_choices *choices)
{
    return choices->session->applied_port && !choices->session->has_originals;
}

static const lw_strings *warnings_of(const lw_choices *choices)
{
    lw_arena *arena = choices->session->arena;
    const lw_ledger *ledger = choices->ledger;
    const char *trouble = lw_store_trouble(choices);
    lw_strings *warnings = LW_NEW(arena, lw_strings);
    if (trouble)
        LW_PUSH(arena, *warnings, lw_format(arena, "Going on without what is stored: %s", trouble));
    if (ledger->stray)
        LW_PUSH(arena, *warnings, ledger->stray);
    LW_EACH(each, *choices->listed)
        if (each->why_aside && !lw_awaits_originals(choices))
            LW_PUSH(arena, *warnings,
                    lw_format(arena, "Your decision on %s (%s) is set aside: %s%s", each->place, each->text,
                              each->why_aside, g_str_has_suffix(each->why_aside, ".") ? "" : "."));
    return warnings;
}

static size_t count_subjects(const lw_step *step)
{
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(entry, step->entries)
        g_hash_table_add(subjects, (char *)entry->subject);
    return g_hash_table_size(subjects);
}

static const lw_loop *loop_of_step(const lw_choices *choices, const lw_step *step)
{
    const lw_whereabouts *where = &step->entries.items[0].where;
    return count_subjects(step) == 1 ? lw_look_for_loop(choices->ledger->finder, where).loop : NULL;
}

static const char *title_of(const lw_choices *choices, const lw_step *step)
{
    lw_arena *arena = choices->session->arena;
    if (!step)
        return NULL;
    if (count_subjects(step) > 1)
        return lw_format(arena, "%s %zu loops", step->title, count_subjects(step));
    return lw_format(
        arena, "%s %s", step->title,
        lw_place_of_entry(choices->ledger, &step->entries.items[0], loop_of_step(choices, step)));
}

/* The newest step that stands, or the oldest that is undone. */
static const lw_step *next_step(const lw_choices *choices, lw_move_kind kind)
{
    const lw_step *found = NULL;
    LW_EACH(step, choices->ledger->steps)
        if (kind == LW_MOVE_UNDO ? !step->is_undone : step->is_undone && !found)
            found = step;
    return found;
}

/* Catches up with the ledger. `expected` may be null, and saves planning again if it is what the steps come
 * to. */
static void settle(lw_choices *choices, const outcome *expected)
{
    const lw_steps *steps = &choices->ledger->steps;
    bool is_expected = expected && g_str_equal(expected->steps, summary_of(choices->session->arena, steps));
    choices->now = is_expected ? expected : work_out(choices, steps);
    choices->listed = list_of(choices);
    choices->warnings = warnings_of(choices);
    choices->next_undo = title_of(choices, next_step(choices, LW_MOVE_UNDO));
    choices->next_redo = title_of(choices, next_step(choices, LW_MOVE_REDO));
}

/* Directives are judged by themselves, so that the store cannot make an error of one. Returns their outcome
 * if all are legal. */
static const outcome *take_directives(lw_choices *choices)
{
    lw_session *session = choices->session;
    lw_steers steers = lw_read_steering(session);
    LW_EACH(steer, steers) {
        lw_ruling ruling = lw_ruling_for(session->arena, &steer->word, &steer->at);
        if (!lw_ruling_on(&choices->steered, ruling.loop, ruling.entry.name))
            LW_PUSH(session->arena, choices->steered, ruling);
    }
    const outcome *alone = work_out(choices, &(lw_steps){0});
    choices->steered = (lw_rulings){0};
    LW_EACH(ruling, alone->rulings)
        if (ruling->why_aside)
            lw_refuse_steering(session, *ruling->directive, ruling->why_aside);
        else
            LW_PUSH(session->arena, choices->steered, *ruling);
    return choices->steered.count == alone->rulings.count ? alone : NULL;
}

lw_choices *lw_open_choices(lw_session *session, lw_ledger *ledger)
{
    lw_choices *choices = LW_NEW(session->arena, lw_choices);
    *choices = (lw_choices){.session = session, .ledger = ledger};
    LW_EACH(loop, *lw_all_loops(session->loops))
        if ((*loop)->assumption)
            LW_PUSH(session->arena, choices->given, *loop);
    settle(choices, take_directives(choices));
    return choices;
}

void lw_refresh_choices(lw_choices *choices)
{
    lw_load_evidence(choices->session);
    advise(choices->session);
    lw_sync_ledger(choices->ledger);
    settle(choices, NULL);
}

/* ---- Reading ---- */

const lw_stored_decisions *lw_list_decisions(const lw_choices *choices)
{
    return choices->listed;
}

lw_choice lw_choice_on(const lw_choices *choices, const lw_loop *loop)
{
    if (holds(&choices->now->options.accepted, loop))
        return LW_ACCEPTED;
    return holds(&choices->now->options.dropped, loop) ? LW_REJECTED : LW_AS_ADVISED;
}

const lw_plan *lw_chosen_plan(const lw_choices *choices)
{
    return choices->now->plan;
}

const lw_plan_options *lw_chosen_options(const lw_choices *choices)
{
    return &choices->now->options;
}

const char *lw_next_undo(const lw_choices *choices)
{
    return choices->next_undo;
}

const char *lw_next_redo(const lw_choices *choices)
{
    return choices->next_redo;
}

const lw_strings *lw_choices_warnings(const lw_choices *choices)
{
    return choices->warnings;
}

const char *lw_unsaved_reason(const lw_choices *choices)
{
    return choices->ledger->backlog->reason;
}

const lw_plan *lw_plan_with_wishes(const lw_choices *choices, const lw_plan_options *wishes)
{
    lw_arena *arena = choices->session->arena;
    const lw_plan_options *decided = &choices->now->options;
    if (asks_nothing(wishes))
        return choices->now->plan;
    lw_plan_options options = {.all = wishes->all, .chosen = wishes->chosen, .settings = decided->settings};
    LW_EACH(loop, wishes->dropped)
        LW_PUSH(arena, options.dropped, *loop);
    if (!wishes->chosen.count) {
        options.accepted = decided->accepted;
        LW_EACH(loop, decided->dropped)
            LW_PUSH(arena, options.dropped, *loop);
    }
    LW_EACH(setting, wishes->settings)
        options.settings = lw_with_setting(arena, &options.settings, *setting);
    return plan_for(choices, options);
}

/* ---- Changing ---- */

static lw_move new_step(lw_arena *arena, const char *title, lw_entries entries)
{
    const char *id = lw_arena_adopt(arena, g_uuid_string_random(), g_free);
    return (lw_move){LW_MOVE_ADD, {.id = id, .title = title, .entries = entries}};
}

static lw_move step_of_one(lw_arena *arena, const char *title, lw_entry entry)
{
    lw_entries entries = {0};
    LW_PUSH(arena, entries, entry);
    return new_step(arena, title, entries);
}

static void commit(lw_choices *choices, const lw_move *move, const outcome *expected)
{
    lw_record_move(choices->ledger, move);
    settle(choices, expected);
}

/* `value` is empty for no decision. */
static bool stands_already(const lw_choices *choices, const lw_loop *loop, const char *name,
                           const char *value)
{
    const lw_ruling *ruling = lw_ruling_on(&choices->now->rulings, loop, name);
    return ruling ? !ruling->why_aside && g_str_equal(ruling->entry.value, value) : !*value;
}

/* Commits a step that assumes nothing, unless one of `wanted` would not be ported, or a loop that is accepted
 * now. */
static bool commit_if_sound(lw_choices *choices, const lw_move *move, const lw_loops *wanted, GError **error)
{
    lw_steps steps = lw_steps_after(choices->session->arena, &choices->ledger->steps, move);
    const outcome *next = work_out(choices, &steps);
    LW_EACH(loop, *wanted) {
        const lw_ruling *own = lw_ruling_on(&next->rulings, *loop, lw_port_name);
        if (own && own->why_aside)
            return lw_fail(error, "%s", own->why_aside);
    }
    LW_EACH(accepted, choices->now->options.accepted) {
        const lw_ruling *other = lw_ruling_on(&next->rulings, *accepted, lw_port_name);
        if (other && other->why_aside)
            return lw_fail(error, "that would take out %s, which you accepted; take that back first",
                           (*accepted)->id);
    }
    commit(choices, move, next);
    return true;
}

bool lw_choose(lw_choices *choices, const lw_loop *loop, lw_choice choice, GError **error)
{
    static const char *const titles[] = {"follow the advice on", "accept", "reject"};
    if (stands_already(choices, loop, lw_port_name, lw_port_values[choice]))
        return true;
    if (!is_free(choices, loop, lw_port_name, error))
        return false;
    lw_move move = step_of_one(choices->session->arena, titles[choice],
                               lw_new_entry(choices->ledger, loop, lw_port_name, lw_port_values[choice]));
    lw_loops wanted = {.items = &loop, .count = 1};
    return commit_if_sound(choices, &move, &wanted, error);
}

bool lw_choose_in_nest(lw_choices *choices, const lw_loops *nest, const lw_loops *accepted,
                       const lw_loops *rejected, GError **error)
{
    lw_arena *arena = choices->session->arena;
    const lw_loops *lists[] = {accepted, rejected, nest};
    const lw_choice made[] = {LW_ACCEPTED, LW_REJECTED, LW_AS_ADVISED};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    lw_entries entries = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(loop, *lists[i]) {
            if (!g_hash_table_add(seen, (void *)*loop) ||
                stands_already(choices, *loop, lw_port_name, lw_port_values[made[i]]))
                continue;
            if (!is_free(choices, *loop, lw_port_name, error))
                return false;
            LW_PUSH(arena, entries,
                    lw_new_entry(choices->ledger, *loop, lw_port_name, lw_port_values[made[i]]));
        }
    lw_move move = new_step(arena, "choose an alternative for", entries);
    return !entries.count || commit_if_sound(choices, &move, accepted, error);
}

bool lw_choose_assumption(lw_choices *choices, const lw_loop *loop, bool is_assumed, GError **error)
{
    lw_session *session = choices->session;
    const char *value = is_assumed ? lw_assume_value : "";
    if (!is_assumed && holds(&choices->given, loop))
        return lw_fail(error, "--assume names the loop at %s; start again without that option", loop->id);
    if (stands_already(choices, loop, lw_assume_name, value))
        return true;
    if (!is_free(choices, loop, lw_assume_name, error))
        return false;
    if (is_assumed && !loop->assumption && lw_is_independent(loop))
        return lw_fail(error, "the loop at %s needs no assumption: its verdict is %s", loop->id,
                       lw_verdict_name(loop->verdict));
    if (is_assumed && !lw_assume_independent((lw_loop_facts *)session->loops, loop, error))
        return false;
    lw_entry entry = lw_new_entry(choices->ledger, loop, lw_assume_name, value);
    entry.seal = lw_seal_of(session->arena, session->whole, loop);
    lw_move move = step_of_one(session->arena, is_assumed ? "assume" : "stop assuming", entry);
    commit(choices, &move, NULL);
    return true;
}

static bool is_fact(const lw_choices *choices, lw_setting setting)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_knobs knobs = lw_knobs_of(brief, choices->now->plan, setting.loop);
    LW_EACH(knob, knobs)
        if (g_str_equal(knob->name, setting.name))
            return knob->is_fact;
    return true;
}

bool lw_decide_setting(lw_choices *choices, lw_setting setting, GError **error)
{
    lw_session *session = choices->session;
    const char *name = lw_entry_name_of(session->arena, setting);
    const char *value = g_str_equal(setting.value, LW_AUTOMATIC) ? "" : setting.value;
    bool takes_back = !*value && lw_ruling_on(&choices->now->rulings, setting.loop, name);
    if (!takes_back && !lw_check_setting(choices->now->plan, setting, error))
        return false;
    if (stands_already(choices, setting.loop, name, value))
        return true;
    if (!is_free(choices, setting.loop, name, error))
        return false;
    lw_entry entry = lw_new_entry(choices->ledger, setting.loop, name, value);
    if (*value && is_fact(choices, setting))
        entry.seal = lw_seal_of(session->arena, session->whole, setting.loop);
    lw_move move = step_of_one(session->arena,
                               lw_format(session->arena, "set %s=%s on", setting.name, setting.value), entry);
    if (takes_back)
        commit(choices, &move, NULL);
    return takes_back || commit_if_sound(choices, &move, &(lw_loops){0}, error);
}

/* Returns whether there was any to take back. */
static bool take_back(lw_choices *choices, const char *title, const lw_loop *loop, bool only_aside)
{
    lw_arena *arena = choices->session->arena;
    lw_entries entries = {0};
    LW_EACH(ruling, choices->now->rulings)
        if (ruling->is_stored && (!loop || ruling->loop == loop) && (!only_aside || ruling->why_aside)) {
            LW_PUSH(arena, entries, ruling->entry);
            entries.items[entries.count - 1].value = "";
        }
    if (!entries.count)
        return false;
    lw_move move = new_step(arena, title, entries);
    commit(choices, &move, NULL);
    return true;
}

bool lw_clear_decisions(lw_choices *choices, const lw_loop *loop, GError **error)
{
    return take_back(choices, "clear the decisions on", loop, false) ||
           lw_fail(error, "there are no decisions on %s in the store", loop ? loop->id : "this program");
}

bool lw_forget_set_aside(lw_choices *choices, GError **error)
{
    return take_back(choices, "forget what was set aside on", NULL, true) ||
           lw_fail(error, "no decision is set aside");
}

static const lw_loop *retrace(lw_choices *choices, lw_move_kind kind)
{
    const lw_step *step = next_step(choices, kind);
    if (!step)
        return NULL;
    const lw_loop *loop = loop_of_step(choices, step);
    commit(choices, &(lw_move){kind, *step}, NULL);
    return loop;
}

const lw_loop *lw_undo_choice(lw_choices *choices)
{
    return retrace(choices, LW_MOVE_UNDO);
}

const lw_loop *lw_redo_choice(lw_choices *choices)
{
    return retrace(choices, LW_MOVE_REDO);
}
