/* The order of the whole-program analyses, and the one walk over the program that they all start from. */
#include "analyses/program/facts.h"

typedef struct {
    lw_program_facts *facts;
    lw_function_facts *function;
    const lw_stmt *stmt;
    lw_arena *scratch;
} survey;

lw_exprs lw_own_exprs(lw_arena *arena, const lw_stmt *stmt)
{
    lw_exprs exprs = {0};
    LW_EACH(length, stmt->lengths)
        LW_PUSH(arena, exprs, *length);
    LW_EACH(var, stmt->vars)
        if (stmt->kind == LW_STMT_DECLARE && (*var)->init && lw_is_automatic(*var))
            LW_PUSH(arena, exprs, (*var)->init);
    if (stmt->expr)
        LW_PUSH(arena, exprs, stmt->expr);
    if (stmt->step)
        LW_PUSH(arena, exprs, stmt->step);
    return exprs;
}

static void note_assignment(survey *s, const lw_expr *expr)
{
    const lw_expr *place = expr->operands.items[0];
    const lw_var *var = lw_named_var(place);
    if (!var || !lw_is_automatic(var))
        s->function->stores_pointers |= lw_holds_pointers(place->type);
    if (!var)
        return;
    bool is_plain = expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE && place->kind == LW_EXPR_VAR;
    s->facts->vars[var->id].assignments++;
    s->facts->vars[var->id].assigned = is_plain ? expr->operands.items[1] : NULL;
}

static void note_call(survey *s, const lw_expr *expr)
{
    lw_program_facts *facts = s->facts;
    if (facts->exprs[expr->id].call)
        return;
    lw_call_facts *call = facts->exprs[expr->id].call = LW_NEW(facts->arena, lw_call_facts);
    call->site = (lw_call_site){expr, s->stmt};
    LW_PUSH(facts->arena, s->function->calls, call);
}

static void note_function(survey *s, const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    if (!library) {
        /* What a system header declares cannot know the program's names; anything else may. */
        const lw_file *file = function->origin.range.file;
        if (!s->facts->missing && !function->body && !(file && file->is_system) &&
            !g_str_has_prefix(function->name, "__"))
            s->facts->missing = lw_format(s->facts->arena, "%s has no source", function->name);
        return;
    }
    if (library->effects & 1U << LW_EFFECT_SETJMP)
        s->facts->calls_setjmp = s->function->calls_setjmp = true;
    s->facts->reads_errno |= (library->effects & 1U << LW_EFFECT_READS_ERRNO) != 0;
    s->facts->reads_float_flags |= lw_pointer_use_of(function) == LW_USE_FLOAT_FLAGS;
}

static bool survey_expr(const lw_expr *expr, void *data)
{
    survey *s = data;
    s->function->size++;
    s->facts->watches_errno |= lw_watches_errno(expr);
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP)
        note_assignment(s, expr);
    else if (expr->kind == LW_EXPR_CALL)
        note_call(s, expr);
    else if (expr->kind == LW_EXPR_FUNCTION)
        note_function(s, expr->function);
    else if (expr->kind == LW_EXPR_VAR && !expr->var->unit)
        s->facts->names_signgam |= g_strcmp0(expr->var->name, "signgam") == 0;
    return expr->kind != LW_EXPR_STATEMENTS;
}

static bool survey_stmt(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    s->stmt = stmt;
    lw_exprs exprs = lw_own_exprs(s->scratch, stmt);
    LW_EACH(expr, exprs)
        lw_walk_expr(*expr, &(lw_visitor){.expr = survey_expr, .data = s});
    if (stmt->kind == LW_STMT_OPAQUE) {
        LW_EACH(var, stmt->vars) {
            s->facts->vars[(*var)->id].assignments++;
            s->facts->vars[(*var)->id].assigned = NULL;
        }
    }
    return true;
}

static void survey_program(lw_program_facts *facts)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    survey s = {.facts = facts, .function = &facts->functions[0], .scratch = scratch};
    LW_EACH(var, facts->program->globals)
        lw_walk_expr((*var)->init, &(lw_visitor){.expr = survey_expr, .data = &s});
    LW_EACH(function, facts->program->functions) {
        s.function = lw_facts_on(facts, *function);
        lw_walk_stmt((*function)->body, &(lw_visitor){.stmt = survey_stmt, .data = &s});
    }
}

static void mark_escaped(lw_program_facts *facts, const lw_objects *objects)
{
    LW_EACH(object, *objects)
        facts->objects.items[(*object)->id]->escapes = true;
}

static void expose_to_threads(lw_program_facts *facts)
{
    LW_EACH(function, facts->program->functions) {
        const lw_function_facts *known = lw_facts_on(facts, *function);
        if (known->is_asynchronous && known->effects) {
            mark_escaped(facts, known->effects->reads);
            mark_escaped(facts, known->effects->writes);
        }
    }
}

lw_program_facts *lw_analyze_program(lw_arena *arena, const lw_program *program)
{
    lw_program_facts *facts = LW_NEW(arena, lw_program_facts);
    facts->arena = arena;
    facts->program = program;
    if (program->errors.count > 0)
        facts->missing = lw_format(arena, "%s has an error", program->errors.items[0].path);
    else if (!program->is_whole)
        facts->missing = "there is no single main";
    facts->vars = LW_NEW_ARRAY(arena, lw_var_facts, program->var_count + 1);
    facts->functions = LW_NEW_ARRAY(arena, lw_function_facts, program->functions.count + 1);
    facts->exprs = LW_NEW_ARRAY(arena, lw_expr_facts, program->expr_count + 1);
    facts->stmt_effects = LW_NEW_ARRAY(arena, const lw_effects *, program->stmt_count + 1);
    facts->made_vars = lw_pointer_map(arena);
    facts->outside = lw_new_object(facts, LW_OBJECT_OUTSIDE, "memory from outside the program");
    facts->outside->escapes = true;
    facts->hypothetical = lw_new_object(facts, LW_OBJECT_OUTSIDE, "whatever a caller would pass");
    facts->hypothetical->escapes = facts->hypothetical->is_hypothetical = true;

    survey_program(facts);
    lw_choose_clones(facts);
    lw_trace_pointers(facts);
    lw_close_call_graph(facts);
    expose_to_threads(facts);
    return facts;
}

const char *lw_what_is_missing(const lw_program_facts *facts)
{
    return facts->missing;
}
