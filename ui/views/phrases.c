#include "ui/views/phrases.h"

#include "ir/print.h"

#include <string.h>

enum { LONGEST_HEADER = 72 };

const char *lw_place_text(lw_arena *arena, lw_range range)
{
    return lw_format(arena, "%s:%u:%u", range.file->path, range.line, range.column);
}

lw_range lw_reason_place(const lw_loop *loop, const lw_reason *reason)
{
    return reason->at.file && reason->at.file->text ? reason->at : loop->stmt->origin.range;
}

const char *lw_loop_header(lw_arena *arena, const lw_loop *loop)
{
    const lw_stmt *stmt = loop->stmt;
    if (stmt->kind == LW_STMT_DO && !stmt->origin.from_macro)
        return lw_format(arena, "do ... while (%s)", lw_expr_text(arena, stmt->expr));
    lw_range range = stmt->origin.range, body = stmt->body->origin.range;
    if (body.file == range.file && body.begin > range.begin)
        range.end = MIN(range.end, body.begin);

    g_autoptr(GString) text = g_string_new(NULL);
    const char *at = range.file->text + range.begin, *end = range.file->text + range.end;
    for (int depth = 0; at < end && text->len < LONGEST_HEADER; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(text, *at);
        else if (text->len && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
        depth += (*at == '(') - (*at == ')');
        if (*at == ')' && depth == 0)
            return lw_strdup(arena, text->str);
    }
    return lw_format(arena, "%s%s", g_strchomp(text->str), at < end ? "..." : "");
}

const char *lw_verdict_meaning(lw_verdict verdict)
{
    static const char *const meanings[] = {
        [LW_PARALLEL] = "No iteration needs another's result, so all can run at once.",
        [LW_REDUCTION] =
            "The iterations share only a running result, such as a sum or a maximum. They can run "
            "at once, and their parts be combined afterwards.",
        [LW_GUARDED] = "The iterations can run at once if some conditions hold. The port checks them just "
                       "before the loop, and runs your own loop if one fails.",
        [LW_SERIAL] = "The iterations must run in order, because one depends on what an earlier one did.",
        [LW_UNKNOWN] = "Loopwright could not tell whether the iterations may run at once, so it leaves the "
                       "loop as it is.",
    };
    return meanings[verdict];
}

const char *lw_witness_text(lw_arena *arena, const lw_witness *witness)
{
    const char *given = witness->given ? lw_format(arena, " (with %s)", witness->given) : "";
    if (!witness->first_iteration || !witness->second_iteration)
        return lw_format(arena, "%s keeps the iterations in order%s", witness->element, given);
    if (!witness->first_writes && !witness->second_writes)
        return lw_format(arena, "%s must come before %s, because of %s%s", witness->first_iteration,
                         witness->second_iteration, witness->element, given);
    return lw_format(arena, "%s %s %s, and then %s %s it%s", witness->first_iteration,
                     witness->first_writes ? "writes" : "reads", witness->element, witness->second_iteration,
                     witness->second_writes ? "overwrites" : "reads", given);
}

bool lw_reasons_name_guard(const lw_loop *loop, const lw_guard *guard)
{
    LW_EACH(reason, loop->reasons)
        if (strstr(reason->message, guard->text))
            return true;
    return false;
}

lw_strings lw_private_names(lw_arena *arena, const lw_loop *loop)
{
    lw_strings names = {0};
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_PRIVATE)
            LW_PUSH(arena, names, (*scalar)->name);
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            LW_PUSH(arena, names, (*array)->name);
    return names;
}

static const char *updated_name(lw_arena *arena, const lw_loop *loop, const lw_update *update)
{
    const lw_expr *place = update->assignment->operands.items[0];
    LW_EACH(access, loop->accesses)
        if (access->place == place)
            return access->array->name;
    return lw_expr_text(arena, place);
}

static bool is_listed(const lw_combined_list *list, const char *name)
{
    LW_EACH(each, *list)
        if (g_str_equal(each->name, name))
            return true;
    return false;
}

lw_combined_list lw_loop_reductions(lw_arena *arena, const lw_loop *loop)
{
    lw_combined_list list = {0};
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_REDUCTION)
            LW_PUSH(arena, list, (lw_combined){(*scalar)->name, (*scalar)->combine, false});
    LW_EACH(update, loop->updates) {
        const char *name = updated_name(arena, loop, update);
        if (!is_listed(&list, name))
            LW_PUSH(arena, list, (lw_combined){name, update->combine, true});
    }
    return list;
}
