#include "ui/views/json.h"

#include "ir/print.h"
#include "ui/views/phrases.h"

#include <jansson.h>

enum { FORMAT = 1 };

static json_t *text(const char *bytes)
{
    if (!bytes)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static json_t *witness_side(lw_arena *arena, const char *iteration, const lw_expr *place, bool writes)
{
    json_t *side = json_pack("{so}", "iteration", text(iteration));
    if (place)
        json_object_update_new(side, json_pack("{so si si sb}", "access", text(lw_expr_text(arena, place)),
                                               "line", (int)place->origin.range.line, "column",
                                               (int)place->origin.range.column, "writes", writes));
    return side;
}

static json_t *witness_json(lw_arena *arena, const lw_witness *witness)
{
    if (!witness)
        return json_null();
    return json_pack("{so so so so so}", "text", text(lw_witness_text(arena, witness)), "element",
                     text(witness->element), "given", text(witness->given), "first",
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
                                              text(at.file->path), "line", (int)at.line, "column",
                                              (int)at.column, "message", text(reason->message), "witness",
                                              witness_json(arena, reason->witness)));
    }
    return list;
}

static json_t *guards_json(const lw_loop *loop)
{
    json_t *list = json_array();
    LW_EACH(guard, loop->guards)
        json_array_append_new(list, text(guard->text));
    return list;
}

static json_t *private_json(lw_arena *arena, const lw_loop *loop)
{
    json_t *list = json_array();
    lw_strings names = lw_private_names(arena, loop);
    LW_EACH(name, names)
        json_array_append_new(list, text(*name));
    return list;
}

static json_t *reductions_json(lw_arena *arena, const lw_loop *loop)
{
    json_t *list = json_array();
    lw_combined_list reductions = lw_loop_reductions(arena, loop);
    LW_EACH(each, reductions)
        json_array_append_new(list, json_pack("{so ss sb}", "variable", text(each->name), "operation",
                                              lw_combine_name(each->combine), "atomic", each->is_atomic));
    return list;
}

static json_t *decision_json(const lw_decision *decision)
{
    return json_pack("{ss so so}", "id", decision->id, "message", text(decision->message), "region",
                     text(decision->region ? decision->region->loop->id : NULL));
}

static json_t *loop_json(const lw_session *session, const lw_loop *loop)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_range at = loop->stmt->origin.range;
    json_t *object = json_pack(
        "{so so si si so so ss}", "id", text(loop->id), "file", text(at.file->path), "line", (int)at.line,
        "column", (int)at.column, "function", text(loop->stmt->function->name), "parent",
        text(loop->parent ? loop->parent->id : NULL), "verdict", lw_verdict_name(loop->verdict));
    json_object_set_new(object, "guards", guards_json(loop));
    json_object_set_new(object, "private", private_json(arena, loop));
    json_object_set_new(object, "reductions", reductions_json(arena, loop));
    json_object_set_new(object, "reasons", reasons_json(arena, loop));
    if (session->advised)
        json_object_set_new(object, "decision", decision_json(lw_decision_on(session->advised, loop)));
    return object;
}

static json_t *errors_json(const lw_program *program)
{
    json_t *list = json_array();
    LW_EACH(error, program->errors)
        json_array_append_new(list,
                              json_pack("{ss so si si so so}", "id", error->id, "file", text(error->path),
                                        "line", (int)error->line, "column", (int)error->column, "message",
                                        text(error->message), "remedy", text(error->remedy)));
    return list;
}

void lw_print_json(FILE *stream, const lw_session *session)
{
    json_t *loops = json_array();
    LW_EACH(loop, *lw_all_loops(session->loops))
        json_array_append_new(loops, loop_json(session, *loop));
    json_t *root =
        json_pack("{si so so}", "format", FORMAT, "loops", loops, "errors", errors_json(session->program));
    json_dumpf(root, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
    fputc('\n', stream);
    json_decref(root);
}
