#include "ui/views/json.h"

#include "advisors/advice.h"
#include "advisors/estimates.h"
#include "advisors/plugins/plugins.h"
#include "ir/print.h"
#include "session/choices.h"
#include "ui/views/phrases.h"

#include <math.h>

enum { FORMAT = 1 };

json_t *lw_json_text(const char *bytes)
{
    if (!bytes)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static json_t *witness_side(lw_arena *arena, const char *iteration, const lw_expr *place, bool writes)
{
    json_t *side = json_pack("{so}", "iteration", lw_json_text(iteration));
    if (place)
        json_object_update_new(side,
                               json_pack("{so si si sb}", "access", lw_json_text(lw_expr_text(arena, place)),
                                         "line", (int)place->origin.range.line, "column",
                                         (int)place->origin.range.column, "writes", writes));
    return side;
}

static json_t *witness_json(lw_arena *arena, const lw_witness *witness)
{
    if (!witness)
        return json_null();
    return json_pack("{so so so so so}", "text", lw_json_text(lw_witness_text(arena, witness)), "element",
                     lw_json_text(witness->element), "given", lw_json_text(witness->given), "first",
                     witness_side(arena, witness->first_iteration, witness->first, witness->first_writes),
                     "second",
                     witness_side(arena, witness->second_iteration, witness->second, witness->second_writes));
}

static json_t *reasons_json(lw_arena *arena, const lw_loop *loop)
{
    json_t *list = json_array();
    LW_EACH(reason, loop->reasons) {
        lw_range at = lw_reason_place(loop, reason);
        json_array_append_new(list, json_pack("{ss so si si so so}", "id", reason->id, "file",
                                              lw_json_text(at.file->path), "line", (int)at.line, "column",
                                              (int)at.column, "message", lw_json_text(reason->message),
                                              "witness", witness_json(arena, reason->witness)));
    }
    return list;
}

static json_t *guards_json(const lw_loop *loop)
{
    json_t *list = json_array();
    LW_EACH(guard, loop->guards)
        json_array_append_new(list, lw_json_text(guard->text));
    return list;
}

static json_t *texts(lw_strings strings)
{
    json_t *list = json_array();
    LW_EACH(each, strings)
        json_array_append_new(list, lw_json_text(*each));
    return list;
}

static json_t *reductions_json(lw_arena *arena, const lw_loop *loop)
{
    json_t *list = json_array();
    lw_combined_list reductions = lw_loop_reductions(arena, loop);
    LW_EACH(each, reductions)
        json_array_append_new(list, json_pack("{so ss sb}", "variable", lw_json_text(each->name), "operation",
                                              lw_combine_name(each->combine), "atomic", each->is_atomic));
    return list;
}

static json_t *decision_json(const lw_decision *decision)
{
    return json_pack("{ss so so}", "id", decision->id, "message", lw_json_text(decision->message), "region",
                     lw_json_text(decision->region ? decision->region->loop->id : NULL));
}

static json_t *advice_json(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    json_t *list = json_array();
    lw_advices advices = lw_advise(arena, plan, loop);
    LW_EACH(advice, advices) {
        json_t *object =
            json_pack("{ss so sb sb so}", "id", advice->id, "message", lw_json_text(advice->message),
                      "changes_results", advice->changes_results, "can_apply", advice->replacement != NULL,
                      "plugin", lw_json_text(advice->plugin));
        if (advice->plugin && advice->at.file)
            json_object_update_new(object, json_pack("{so si}", "file", lw_json_text(advice->at.file->path),
                                                     "line", (int)advice->at.line));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *facts_json(const lw_plan *plan, const lw_loop *loop)
{
    json_t *list = json_array();
    lw_plugin_facts facts = lw_plugin_facts_on(plan->plugin_findings, loop);
    LW_EACH(fact, facts)
        json_array_append_new(list, json_pack("{so so so}", "plugin", lw_json_text(fact->plugin), "name",
                                              lw_json_text(fact->name), "value", lw_json_text(fact->value)));
    return list;
}

/* JSON has no infinity, and jansson refuses one. */
static void set_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

static json_t *estimate_json(const lw_estimate *estimate)
{
    json_t *object = json_pack("{ss ss sb}", "run_on", lw_placement_name(estimate->placement), "sizes",
                               lw_size_basis_name(estimate->basis), "measured", estimate->is_measured);
    set_number(object, "speedup", estimate->speedup);
    set_number(object, "gain_seconds", estimate->gain_seconds);
    set_number(object, "share", estimate->share);
    set_number(object, "runs", estimate->runs);
    set_number(object, "operations", estimate->operations);
    set_number(object, "bytes", estimate->bytes);
    set_number(object, "host_seconds", estimate->host_seconds);
    set_number(object, "threaded_seconds", estimate->threaded_seconds);
    set_number(object, "kernel_seconds", estimate->kernel_seconds);
    set_number(object, "transfer_seconds", estimate->transfer_seconds);
    json_object_set_new(object, "arithmetic", texts(estimate->arithmetic));
    return object;
}

static json_t *outlook_json(const lw_outlook *outlook)
{
    json_t *ranking = json_array();
    LW_EACH(estimate, outlook->ranking)
        json_array_append_new(ranking, lw_json_text((*estimate)->loop->id));
    json_t *object = json_pack("{ss so}", "sizes", lw_size_basis_name(outlook->basis), "ranking", ranking);
    set_number(object, "speedup", outlook->speedup);
    set_number(object, "host_seconds", outlook->host_seconds);
    set_number(object, "port_seconds", outlook->port_seconds);
    set_number(object, "ported_share", outlook->ported_share);
    set_number(object, "amdahl_bound", outlook->amdahl_bound > 0 ? outlook->amdahl_bound : INFINITY);
    json_object_set_new(object, "arithmetic", texts(outlook->arithmetic));
    return object;
}

static json_t *loop_json(const lw_plan *plan, const lw_loop *loop)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_range at = loop->stmt->origin.range;
    json_t *object = json_pack("{so so si si so so ss}", "id", lw_json_text(loop->id), "file",
                               lw_json_text(at.file->path), "line", (int)at.line, "column", (int)at.column,
                               "function", lw_json_text(loop->stmt->function->name), "parent",
                               lw_json_text(loop->parent ? loop->parent->id : NULL), "verdict",
                               lw_verdict_name(loop->verdict));
    json_object_set_new(object, "guards", guards_json(loop));
    json_object_set_new(object, "assumption", lw_json_text(loop->assumption));
    json_object_set_new(object, "private", texts(lw_private_names(arena, loop)));
    json_object_set_new(object, "reductions", reductions_json(arena, loop));
    json_object_set_new(object, "reasons", reasons_json(arena, loop));

    json_object_set_new(object, "decision", decision_json(lw_decision_on(plan, loop)));
    json_object_set_new(object, "advice", advice_json(arena, plan, loop));
    json_object_set_new(object, "facts", facts_json(plan, loop));
    json_object_set_new(object, "estimate", estimate_json(lw_estimate_of(plan, loop)));
    return object;
}

static json_t *diagnostics_json(const lw_diagnostic *all, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{ss so si si so so}", "id", all[i].id, "file",
                                              lw_json_text(all[i].path), "line", (int)all[i].line, "column",
                                              (int)all[i].column, "message", lw_json_text(all[i].message),
                                              "remedy", lw_json_text(all[i].remedy)));
    return list;
}

void lw_print_json(FILE *stream, const lw_session *session)
{
    const lw_plan *plan = lw_chosen_plan(session->choices);
    json_t *loops = json_array();
    LW_EACH(loop, *lw_all_loops(session->loops))
        json_array_append_new(loops, loop_json(plan, *loop));
    const lw_program *program = session->program;
    json_t *root = json_pack("{si so so so}", "format", FORMAT, "loops", loops, "errors",
                             diagnostics_json(program->errors.items, program->errors.count), "notes",
                             diagnostics_json(program->notes.items, program->notes.count));

    json_object_set_new(root, "estimate", outlook_json(lw_outlook_of(plan)));
    json_dumpf(root, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
    fputc('\n', stream);
    json_decref(root);
}
