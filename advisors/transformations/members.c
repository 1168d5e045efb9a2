/* Copying only the members that are used. `body q = p[j]` reads all of p[j], and so meets the store to
 * p[i].force even if nothing looks at q.force. The other members of the copy become zeros. */
#include "advisors/transformations/transformations.h"
#include "ir/print.h"
#include "ir/tree.h"

enum { MOST_MEMBERS = 64, MOST_ELEMENTS = 9, MOST_CALLS = 4 };

/* A bit for each member of a struct. */
typedef uint64_t members;
static const members all_members = UINT64_MAX;

static members bit_of(const lw_expr *member)
{
    return (members)1 << (member->field - lw_operand(member, 0)->type->record->fields.items);
}

static bool has_plain_members(const lw_type *type)
{
    if (type->kind != LW_TYPE_RECORD || type->record->is_union || type->is_volatile ||
        type->record->fields.count >= MOST_MEMBERS)
        return false;
    LW_EACH(field, type->record->fields)
        if (!*field->name || field->type->is_volatile)
            return false;
    return true;
}

/* The parameter that gets a call's operand as it is, or null. */
static const lw_var *parameter_for(const lw_expr *call, size_t operand)
{
    const lw_function *callee = lw_direct_callee(call);
    bool is_known = callee && callee->body && !callee->error && operand <= callee->parameters.count;
    return is_known &&
                   lw_same_type(callee->parameters.items[operand - 1]->type, lw_operand(call, operand)->type)
               ? callee->parameters.items[operand - 1]
               : NULL;
}

/* ---- What is used of a variable ---- */

typedef struct {
    const lw_var *var;
    int calls;
    members used;
} survey;

static members used_members(const lw_var *var, int calls);

static bool names(const lw_expr *expr, const lw_var *var)
{
    return expr->kind == LW_EXPR_VAR && expr->var == var;
}

static bool note_use(const lw_expr *expr, void *data)
{
    survey *s = data;
    const lw_visitor visitor = {.expr = note_use, .data = s};
    const lw_expr *first = expr->operands.count ? lw_operand(expr, 0) : NULL;
    if (first && expr->kind == LW_EXPR_MEMBER && names(first, s->var)) {
        s->used |= bit_of(expr);
        return false;
    }
    if (first && expr->kind == LW_EXPR_CALL) {
        for (size_t i = 0; i < expr->operands.count; i++) {
            const lw_var *parameter =
                i && lw_loaded_variable(lw_operand(expr, i)) == s->var ? parameter_for(expr, i) : NULL;
            if (parameter)
                s->used |= used_members(parameter, s->calls + 1);
            else
                lw_walk_expr(lw_operand(expr, i), &visitor);
        }
        return false;
    }
    /* From `&q.x`, or a member that is cast, a program may walk on to the next one. */
    bool may_walk = first && expr->kind == LW_EXPR_ADDRESS && lw_is_scalar(first->type) &&
                    first->kind == LW_EXPR_MEMBER && lw_named_var(first) == s->var;
    may_walk |= first && expr->kind == LW_EXPR_CAST && expr->type->kind == LW_TYPE_POINTER &&
                !expr->is_implicit && (first->kind == LW_EXPR_DECAY || first->kind == LW_EXPR_ADDRESS) &&
                lw_named_var(lw_operand(first, 0)) == s->var;
    bool may_yield_it = expr->kind == LW_EXPR_STATEMENTS && expr->type->kind == LW_TYPE_RECORD;
    if (may_walk || may_yield_it || names(expr, s->var))
        s->used = all_members;
    return true;
}

static const lw_var *assigned_whole(const lw_stmt *stmt)
{
    bool assigns = stmt->kind == LW_STMT_EXPR && stmt->expr->kind == LW_EXPR_ASSIGN &&
                   lw_operand(stmt->expr, 0)->kind == LW_EXPR_VAR && stmt->expr->type->kind == LW_TYPE_RECORD;
    return assigns ? lw_operand(stmt->expr, 0)->var : NULL;
}

static bool note_uses_in(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    if (stmt->kind == LW_STMT_OPAQUE && lw_vars_include(&stmt->vars, s->var))
        s->used = all_members;
    if (assigned_whole(stmt) != s->var)
        return true;
    lw_walk_expr(lw_operand(stmt->expr, 1), &(lw_visitor){.expr = note_use, .data = s});
    return false;
}

static bool text_matches(const lw_function *function, const char *pattern)
{
    const lw_range *range = &function->body->origin.range;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return range->file && range->file->text &&
           g_regex_match_full(regex, range->file->text + range->begin, range->end - range->begin, 0, 0, NULL,
                              NULL);
}

/* With other flags, an `#if` or a macro such as assert may use more than this build does. */
static members used_in_other_builds(const lw_var *var)
{
    g_autofree char *name = g_regex_escape_string(var->name, -1);
    g_autofree char *hidden_whole =
        g_strdup_printf("^\\s*#\\s*(if|el).*\\n(?:(?!\\s*#).*\\n)*?.*\\b%s\\b(?!\\s*\\.)", name);
    members used = text_matches(var->function, hidden_whole) ? all_members : 0;
    const lw_record *record = var->type->record;
    LW_EACH(field, record->fields) {
        g_autofree char *member = g_regex_escape_string(field->name, -1);
        g_autofree char *use = g_strdup_printf("\\b%s\\s*\\.\\s*%s\\b", name, member);
        used |= (members)text_matches(var->function, use) << (field - record->fields.items);
    }
    return used;
}

static members used_members(const lw_var *var, int calls)
{
    if (calls > MOST_CALLS || !lw_is_automatic(var) || !has_plain_members(var->type))
        return all_members;
    survey s = {var, calls, used_in_other_builds(var)};
    lw_walk_stmt(var->function->body, &(lw_visitor){note_uses_in, note_use, &s});
    return s.used;
}

/* ---- The loop's copies ---- */

typedef struct {
    const lw_stmt *stmt;
    const lw_expr *load;
    const lw_var *into;
    members used;
    bool initialises;
} copy;

typedef struct {
    lw_arena *arena;
    const lw_stmt *stmt; /* the last that was come to */
    LW_VEC(copy) found;
} copies;

static void consider(copies *all, const lw_expr *value, const lw_var *into, bool initialises)
{
    if (!into || !value || value->kind != LW_EXPR_LOAD || !has_plain_members(value->type) ||
        lw_operand(value, 0)->kind == LW_EXPR_VAR || lw_operand(value, 0)->kind == LW_EXPR_LITERAL)
        return;
    members used = lw_has_effects(value) ? all_members : used_members(into, 0);
    if (used && used < ((members)1 << value->type->record->fields.count) - 1)
        LW_PUSH(all->arena, all->found, (copy){all->stmt, value, into, used, initialises});
}

static bool find_in_stmt(const lw_stmt *stmt, void *data)
{
    ((copies *)data)->stmt = stmt;
    LW_EACH(var, stmt->vars)
        consider(data, stmt->kind == LW_STMT_DECLARE ? (*var)->init : NULL, *var, true);
    if (assigned_whole(stmt))
        consider(data, lw_operand(stmt->expr, 1), assigned_whole(stmt), false);
    return true;
}

static bool find_in_call(const lw_expr *expr, void *data)
{
    for (size_t i = 1; expr->kind == LW_EXPR_CALL && i < expr->operands.count; i++)
        consider(data, lw_operand(expr, i), parameter_for(expr, i), false);
    return true;
}

/* The member of the copied struct that a place is in, if the copy has no use for it; else null. */
static const lw_field *idle_member(const copy *each, const lw_expr *place)
{
    for (; place && place->operands.count; place = lw_operand(place, 0))
        if (place->kind == LW_EXPR_MEMBER && lw_same_type(lw_operand(place, 0)->type, each->load->type))
            return each->used & bit_of(place) ? NULL : place->field;
    return NULL;
}

static const char *blame(lw_arena *arena, const copy *each, const lw_witness *witness)
{
    const lw_expr *place = lw_operand(each->load, 0);
    const lw_field *idle = witness->first == place    ? idle_member(each, witness->second)
                           : witness->second == place ? idle_member(each, witness->first)
                                                      : NULL;
    return idle
               ? lw_format(arena,
                           "Copying %s reads all its members, and so %s, which another iteration writes. But "
                           "nothing looks at %s.%s. A copy of just the members that are used does not meet "
                           "that write.",
                           lw_expr_text(arena, place), idle->name, each->into->name, idle->name)
               : NULL;
}

/* ---- The new text ---- */

/* A record is named for its tag, or failing that for its typedef. */
static const char *type_name(const lw_draft *draft, const lw_record *record)
{
    g_autofree char *name = g_regex_escape_string(record->name, -1);
    g_autofree char *pattern = g_strdup_printf("\\bstruct\\s+%s\\b", name);
    LW_EACH(file, draft->plan->program->files)
        if ((*file)->text && g_regex_match_simple(pattern, (*file)->text, G_REGEX_RAW, 0))
            return lw_format(draft->arena, "struct %s", record->name);
    return record->name;
}

static const char *member_prefix(const lw_draft *draft, const lw_expr *place)
{
    lw_arena *arena = draft->arena;
    if (place->kind == LW_EXPR_DEREF && !place->origin.from_macro)
        return lw_format(arena, "%s->", lw_grouped(arena, lw_text_of(draft, lw_operand(place, 0))));
    return lw_format(arena, place->origin.from_macro ? "(%s)." : "%s.", lw_text_of(draft, place));
}

static const char *member_value(lw_draft *draft, const char *prefix, const lw_field *field)
{
    lw_arena *arena = draft->arena;
    const lw_type *type = field->type;
    if (type->kind != LW_TYPE_ARRAY)
        return lw_format(arena, "%s%s", prefix, field->name);
    if (type->length < 1 || type->length > MOST_ELEMENTS || type->target->kind == LW_TYPE_ARRAY)
        draft->obstacle = lw_format(arena, "%s is too large an array to list", field->name);
    lw_strings elements = {0};
    for (int k = 0; !draft->obstacle && k < type->length; k++)
        LW_PUSH(arena, elements, lw_format(arena, "%s%s[%d]", prefix, field->name, k));
    return lw_format(arena, "{%s}", lw_join(arena, &elements, ", "));
}

/* A bare list may not stand in the parentheses of `body q = (p[j])`. */
static bool follows_equals(const lw_range *range)
{
    const char *after = range->file->text + range->begin;
    while (g_ascii_isspace(after[-1]))
        after--;
    return after[-1] == '=';
}

static lw_edit edit_for(lw_draft *draft, const copy *each)
{
    lw_arena *arena = draft->arena;
    const lw_record *record = each->load->type->record;
    const lw_origin *origin = &each->load->origin;
    const char *prefix = member_prefix(draft, lw_operand(each->load, 0));
    lw_strings values = {0};
    LW_EACH(field, record->fields)
        if (each->used >> (field - record->fields.items) & 1)
            LW_PUSH(arena, values,
                    lw_format(arena, ".%s = %s", field->name, member_value(draft, prefix, field)));
    if (!origin->exact || origin->range.file != draft->loop->stmt->origin.range.file)
        draft->obstacle = "a macro makes the copy";
    bool is_bare = !draft->obstacle && each->initialises && follows_equals(&origin->range) &&
                   !text_matches(each->into->function, "\\b__auto_type\\b");
    if (!is_bare && (!*record->name || lw_local_named(each->stmt, record->name)))
        draft->obstacle = "the struct has no name there";
    const char *type = is_bare ? "" : lw_format(arena, "(%s)", type_name(draft, record));
    return (lw_edit){origin->range.begin, origin->range.end,
                     lw_format(arena, "%s{%s}", type, lw_join(arena, &values, ", ")), 0};
}

static void emit_edited_loop(lw_draft *draft, const lw_edits *edits)
{
    const lw_range *range = &draft->loop->stmt->origin.range;
    size_t size = 0;
    const char *text = lw_apply_edits(draft->arena, range->file, edits, &size);
    if (!text) {
        draft->obstacle = "one copy is within another";
        return;
    }
    size_t end = size - (range->file->size - range->end);
    g_string_append_len(draft->code, text + range->begin, (gssize)(end - range->begin));
    g_string_replace(draft->code, "\r\n", "\n", 0);
}

static bool is_whole_struct(const lw_expr *place)
{
    return place && place->type->kind == LW_TYPE_RECORD;
}

bool lw_try_copying_members(lw_draft *draft)
{
    bool may_be_to_blame = false;
    LW_EACH(reason, draft->loop->reasons)
        may_be_to_blame |= reason->witness && (is_whole_struct(reason->witness->first) ||
                                               is_whole_struct(reason->witness->second));
    if (!may_be_to_blame)
        return false;
    const lw_stmt *stmt = draft->loop->stmt;
    copies all = {.arena = draft->arena};
    lw_walk_stmt(stmt, &(lw_visitor){find_in_stmt, find_in_call, &all});
    const lw_type *type = NULL;
    LW_EACH(reason, draft->loop->reasons)
        LW_EACH(each, all.found)
            if (!type && reason->witness && (draft->message = blame(draft->arena, each, reason->witness)))
                type = each->load->type;
    if (!type)
        return false;
    draft->id = LW_ADVICE_COPY_MEMBERS;
    draft->obstacle = lw_macro_obstacle(draft);
    lw_edits edits = {0};
    LW_EACH(each, all.found)
        if (!draft->obstacle && lw_same_type(each->load->type, type))
            LW_PUSH(draft->arena, edits, edit_for(draft, each));
    if (!draft->obstacle)
        emit_edited_loop(draft, &edits);
    return true;
}
