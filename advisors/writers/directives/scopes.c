#include "advisors/writers/directives/scopes.h"

#include "ir/tree.h"

#include <string.h>

/* ---- Names ---- */

static const lw_var *declared_as(const lw_stmt *stmt, const char *name)
{
    for (size_t i = 0; stmt && stmt->kind == LW_STMT_DECLARE && i < stmt->vars.count; i++)
        if (g_str_equal(stmt->vars.items[i]->name, name))
            return stmt->vars.items[i];
    return NULL;
}

/* What a name means within the function; null if that is settled at file scope. */
static const lw_var *look_up(const char *name, const lw_stmt *at)
{
    const lw_var *found = NULL;
    for (const lw_stmt *inner = at; inner->parent && !found; inner = inner->parent) {
        found = inner != inner->parent->init ? declared_as(inner->parent->init, name) : NULL;
        for (size_t i = 0;
             !found && i < inner->parent->children.count && inner->parent->children.items[i] != inner; i++)
            found = declared_as(inner->parent->children.items[i], name);
    }
    LW_EACH(parameter, at->function->parameters)
        if (!found && g_str_equal((*parameter)->name, name))
            found = *parameter;
    return found;
}

bool lw_is_visible(const lw_var *var, const lw_stmt *at)
{
    if (!var->id)
        return true;
    const lw_var *local = look_up(var->name, at);
    if (local || var->function)
        return local == var;
    const lw_range *defined = &var->origin.range, *here = &at->origin.range;
    if (var->unit == at->function->unit && defined->file &&
        (defined->file != here->file ? here->file == var->unit->file && var->storage == LW_STORAGE_STATIC
                                     : defined->begin < here->begin))
        return true;
    return lw_stmt_mentions(at->function->body, var);
}

bool lw_can_write_expr(const lw_expr *expr, const lw_stmt *at)
{
    if (expr->kind == LW_EXPR_VAR)
        return lw_is_visible(expr->var, at);
    LW_EACH(operand, expr->operands)
        if (!lw_can_write_expr(*operand, at))
            return false;
    /* The original may never have divided. lw_round_quotient's own divisor cannot be 0. */
    if (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD) {
        const lw_expr *divisor = lw_skip_casts(lw_operand(expr, 1));
        if (divisor->kind == LW_EXPR_INT ? !divisor->integer
                                         : divisor->kind != LW_EXPR_CONDITIONAL || divisor->id)
            return false;
    }
    return expr->kind != LW_EXPR_SIZEOF && expr->kind != LW_EXPR_CALL && expr->kind != LW_EXPR_ASSIGN &&
           expr->kind != LW_EXPR_STEP && expr->kind != LW_EXPR_STATEMENTS && expr->kind != LW_EXPR_OPAQUE;
}

/* ---- Variables that keep their values ---- */

typedef struct {
    const lw_var *var;
    bool found;
} var_search;

/* scanf may be given the address, since it keeps none. */
static bool find_kept_address(const lw_expr *expr, void *data)
{
    var_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (callee && !callee->body && g_str_has_suffix(callee->name, "scanf"))
        return false;
    search->found |= expr->kind == LW_EXPR_ADDRESS && lw_named_var(lw_operand(expr, 0)) == search->var;
    return true;
}

static bool find_label(const lw_stmt *stmt, void *data)
{
    const lw_stmt **first = data;
    if (stmt->kind == LW_STMT_LABEL && !*first)
        *first = stmt;
    return true;
}

const lw_stmt *lw_first_label(const lw_function *function)
{
    const lw_stmt *label = NULL;
    lw_walk_stmt(function->body, &(lw_visitor){.stmt = find_label, .data = (void *)&label});
    return label;
}

static bool is_settled_local(const lw_var *var, const lw_stmt *stmt)
{
    const lw_stmt *label = lw_first_label(stmt->function);
    var_search search = {var, false};
    lw_walk_stmt(stmt->function->body, &(lw_visitor){.expr = find_kept_address, .data = &search});
    if (search.found || (label && label->id <= stmt->id))
        return false;
    /* A declaration may allocate after it has set the size: `int n = 8, *a = malloc(n);`. */
    search.found = lw_may_reassign(stmt, var);
    for (; stmt->parent && !search.found; stmt = stmt->parent) {
        search.found = lw_is_loop(stmt->parent) && lw_may_assign(stmt->parent, var);
        LW_EACH(sibling, stmt->parent->children)
            search.found |= (*sibling)->id > stmt->id && lw_may_assign(*sibling, var);
        search.found |= stmt->parent->kind == LW_STMT_SWITCH && lw_may_assign(stmt->parent->body, var);
    }
    return !search.found;
}

bool lw_is_settled(const lw_plan *plan, const lw_var *var, const lw_stmt *stmt)
{
    if (lw_is_automatic(var))
        return is_settled_local(var, stmt);
    const lw_object *object = lw_object_of_var(plan->whole, var);
    return !lw_objects_may_include(lw_effects_of_stmt(plan->whole, stmt)->writes, object) &&
           !lw_may_happen(plan, object, LW_WRITTEN_AFTER, stmt);
}

/* ---- The rest of the run ---- */

typedef struct {
    const lw_plan *plan;
    const lw_object *object;
    lw_event event;
    GHashTable *left; /* the functions whose callers have been looked at */
} watch;

static bool shows(const watch *w, const lw_effects *effects)
{
    return lw_objects_may_include(w->event == LW_READ_AFTER ? effects->reads : effects->writes, w->object);
}

static bool happens_in(const watch *w, const lw_stmt *stmt)
{
    return shows(w, lw_effects_of_stmt(w->plan->whole, stmt));
}

static bool happens_beside(const watch *w, const lw_call_site *site)
{
    if (site->stmt->kind != LW_STMT_EXPR || lw_skip_casts(site->stmt->expr) != site->call)
        return happens_in(w, site->stmt);
    LW_EACH(argument, site->call->operands)
        if (shows(w, lw_effects_of_expr(w->plan->whole, *argument)))
            return true;
    return false;
}

static bool happens_around(const watch *w, const lw_stmt *stmt)
{
    const lw_function *function = stmt->function;
    if (lw_first_label(function) && happens_in(w, function->body))
        return true;
    for (const lw_stmt *parent; (parent = stmt->parent); stmt = parent) {
        bool is_before = w->event == LW_WRITTEN_BEFORE;
        LW_EACH(sibling, parent->children)
            if (*sibling != stmt && ((*sibling)->id < stmt->id) == is_before && happens_in(w, *sibling))
                return true;
        if (parent->kind == LW_STMT_IF ? shows(w, lw_effects_of_expr(w->plan->whole, parent->expr))
                                       : parent->kind != LW_STMT_BLOCK && happens_in(w, parent))
            return true;
    }
    bool open = false;
    if (!g_hash_table_add(w->left, (void *)function))
        return false;
    LW_EACH(site, *lw_callers(w->plan->whole, function, &open))
        if (!site->stmt || happens_beside(w, site) || happens_around(w, site->stmt))
            return true;
    return open && function != w->plan->program->main;
}

bool lw_may_happen(const lw_plan *plan, const lw_object *object, lw_event event, const lw_stmt *stmt)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    watch w = {plan, object, event, left};
    const lw_function *main = plan->program->main;
    if (object->escapes || !main || lw_effects_of_function(plan->whole, main)->causes[LW_EFFECT_SETJMP].what)
        return true;
    LW_EACH(function, plan->program->functions)
        if ((*function)->runs_unasked && shows(&w, lw_effects_of_function(plan->whole, *function)))
            return true;
    LW_EACH(handler, *lw_exit_handlers(plan->whole))
        if (shows(&w, lw_effects_of_function(plan->whole, *handler)))
            return true;
    return happens_around(&w, stmt);
}

bool lw_is_entered_once(const lw_plan *plan, const lw_function *function)
{
    bool open = false;
    const lw_call_sites *sites = lw_callers(plan->whole, function, &open);
    if (function == plan->program->main)
        return !sites->count;
    if (open || sites->count != 1 || !sites->items[0].stmt || lw_is_recursive(plan->whole, function))
        return false;
    return lw_is_reached_once(plan, sites->items[0].stmt);
}

bool lw_is_reached_once(const lw_plan *plan, const lw_stmt *stmt)
{
    const lw_function *caller = stmt->function;
    for (; stmt; stmt = stmt->parent)
        if (lw_is_loop(stmt))
            return false;
    return !lw_first_label(caller) && lw_is_entered_once(plan, caller);
}

/* ---- Macros ---- */

typedef struct {
    GRegex *mention, *operand;
    const lw_range *use;
    bool is_defined, is_unsteady;
} macro_search;

static void read_definitions(macro_search *search, const lw_file *file)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!file->text)
        return;
    for (g_regex_match_full(search->mention, file->text, (gssize)file->size, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int begin, end;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        search->is_defined = true;
        search->is_unsteady |= (file == search->use->file && (uint32_t)begin > search->use->begin) ||
                               !g_regex_match_full(search->operand, file->text, (gssize)file->size, end,
                                                   G_REGEX_MATCH_ANCHORED, NULL, NULL);
    }
}

bool lw_is_steady_macro(const char *name, const lw_stmt *at)
{
    const lw_unit *unit = at->function->unit;
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("^[ \\t]*#[ \\t]*(define|undef)[ \\t]+%s\\b", escaped);
    g_autoptr(GRegex) mention = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) operand = g_regex_new("[ \\t]+(\\((?:[^()\\n]|(?1))*\\)|\\d\\w*)[ \\t]*(/[*/]|\\r?$)",
                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    macro_search search = {mention, operand, .use = &at->origin.range};
    if (!mention || at->origin.range.file != unit->file)
        return false;
    read_definitions(&search, unit->file);
    LW_EACH(header, unit->headers)
        read_definitions(&search, *header);
    return search.is_defined && !search.is_unsteady;
}
