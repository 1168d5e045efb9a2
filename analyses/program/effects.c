/* What code reads, writes and otherwise does. Functions are summarised once, callees first; a statement's
 * effects are put together from those of its parts when they are first asked for. */
#include "analyses/program/facts.h"

#include <string.h>

enum { MOST_LISTED = 64 }; /* a larger set that holds the outside leaves out what that stands for */

/* A union of sets in the making. */
typedef struct {
    GHashTable *sets, *objects;
} pile;

typedef struct {
    lw_program_facts *facts;
    pile reads, writes;
    lw_cause causes[LW_EFFECT_COUNT];
} tally;

static void add_object(pile *p, const lw_object *object)
{
    if (!p->objects)
        p->objects = g_hash_table_new(NULL, NULL);
    g_hash_table_add(p->objects, (void *)object);
}

static void add_set(pile *p, const lw_objects *set)
{
    if (set->count == 0)
        return;
    if (!p->sets)
        p->sets = g_hash_table_new(NULL, NULL);
    g_hash_table_add(p->sets, (void *)set);
}

static bool is_local_of(const lw_object *object, const lw_function *function)
{
    return function && object->var && lw_is_automatic(object->var) && object->var->function == function;
}

/* Frees the pile, and returns its objects but for the locals of `leaving`, which may be null. */
static const lw_objects *finish_pile(lw_program_facts *facts, pile *p, const lw_function *leaving)
{
    g_autoptr(GHashTable) sets = p->sets;
    GHashTableIter each;
    void *key = NULL;
    if (sets) {
        for (g_hash_table_iter_init(&each, sets); g_hash_table_iter_next(&each, &key, NULL);) {
            if (!p->objects && !leaving && g_hash_table_size(sets) == 1)
                return key;
            LW_EACH(object, *(const lw_objects *)key)
                add_object(p, *object);
        }
    }
    g_autoptr(GHashTable) objects = p->objects;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    if (objects) {
        bool abridge =
            g_hash_table_size(objects) > MOST_LISTED && g_hash_table_contains(objects, facts->outside);
        for (g_hash_table_iter_init(&each, objects); g_hash_table_iter_next(&each, &key, NULL);) {
            const lw_object *object = key;
            bool is_covered = abridge && object->escapes && object->kind != LW_OBJECT_OUTSIDE;
            if (!is_covered && !is_local_of(object, leaving))
                g_ptr_array_add(members, key);
        }
    }
    return lw_make_set(facts, members);
}

static const lw_effects *finish(tally *t, const lw_function *leaving)
{
    lw_effects *effects = LW_NEW(t->facts->arena, lw_effects);
    effects->reads = finish_pile(t->facts, &t->reads, leaving);
    effects->writes = finish_pile(t->facts, &t->writes, leaving);
    memcpy(effects->causes, t->causes, sizeof(effects->causes));
    return effects;
}

static void add_cause(tally *t, lw_effect effect, const char *what, lw_range at)
{
    if (!t->causes[effect].what)
        t->causes[effect] = (lw_cause){what, at};
}

/* Effects that are null belong to the cycle that is being summarised, and are counted anyway. */
static void add_effects(tally *t, const lw_effects *effects)
{
    if (!effects)
        return;
    add_set(&t->reads, effects->reads);
    add_set(&t->writes, effects->writes);
    for (int effect = 0; effect < LW_EFFECT_COUNT; effect++)
        add_cause(t, effect, effects->causes[effect].what, effects->causes[effect].at);
}

static void add_unknown(tally *t, const char *what, lw_range at)
{
    add_cause(t, LW_EFFECT_UNKNOWN, what ? what : "a construct that is not modelled", at);
    add_object(&t->reads, t->facts->outside);
    add_object(&t->writes, t->facts->outside);
}

/* ---- Calls ---- */

static bool may_count_characters(const lw_expr *argument)
{
    argument = lw_skip_casts(argument);
    if (argument->kind != LW_EXPR_DECAY || argument->operands.items[0]->kind != LW_EXPR_STRING)
        return false;
    for (const char *at = argument->operands.items[0]->text; (at = strchr(at, '%')) && at[1]; at++) {
        at += 1 + strspn(at + 1, "hljzt");
        if (*at == 'n' || !*at)
            return *at == 'n';
    }
    return false;
}

static void add_library_call(tally *t, const lw_expr *call, const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    lw_pointer_use use = lw_pointer_use_of(function);
    for (int effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (lw_library_effects(t->facts, library) & 1U << effect)
            add_cause(t, effect, library->name, call->origin.range);
    bool writes_the_rest = false;
    for (size_t i = 1; i < call->operands.count; i++) {
        const lw_expr *argument = call->operands.items[i];
        char letter = lw_argument_letter(library, i - 1);
        if (argument->type->kind != LW_TYPE_POINTER || letter == '-')
            continue;
        const lw_objects *objects = lw_objects_behind(t->facts, argument);
        if (letter != 'w')
            add_set(&t->reads, objects);
        if (letter != 'r' || writes_the_rest)
            add_set(&t->writes, objects);
        writes_the_rest |= use == LW_USE_FORMAT && may_count_characters(argument);
    }
    if (use == LW_USE_KEEP || use == LW_USE_ARGUMENT_LIST || use == LW_USE_ASYNCHRONOUS) {
        add_object(&t->reads, t->facts->outside);
        add_object(&t->writes, t->facts->outside);
    }
}

static void add_call(tally *t, const lw_expr *call)
{
    lw_program_facts *facts = t->facts;
    bool open = false;
    const lw_functions *callees = lw_callees(facts, call, &open);
    LW_EACH(callee, *callees) {
        if ((*callee)->body)
            add_effects(t, lw_facts_on(facts, *callee)->effects);
        else if (lw_library_function_of(*callee))
            add_library_call(t, call, *callee);
        else
            add_unknown(t, (*callee)->name, call->origin.range);
    }
    if (open)
        add_unknown(t, "a call through a pointer", call->origin.range);
    if (lw_call_is_unknown(facts, call))
        add_effects(t, facts->unseen_effects);
    const lw_functions *callbacks = lw_callbacks(facts, call);
    for (size_t i = 0; callbacks != &facts->escaped_functions && i < callbacks->count; i++)
        add_effects(t, lw_facts_on(facts, callbacks->items[i])->effects);
}

/* ---- Expressions and statements ---- */

static void add_var(tally *t, pile *p, const lw_var *var)
{
    if (var->address_taken || !lw_is_automatic(var))
        add_object(p, lw_var_object(t->facts, var));
}

static void add_access(tally *t, pile *p, const lw_expr *place)
{
    const lw_var *var = lw_named_var(place);
    if (var)
        add_var(t, p, var);
    else
        add_set(p, lw_objects_behind(t->facts, place));
    if (place->type->is_volatile)
        add_cause(t, LW_EFFECT_VOLATILE, var ? var->name : "a volatile access", place->origin.range);
}

static bool add_node(const lw_expr *expr, void *data)
{
    tally *t = data;
    switch (expr->kind) {
    case LW_EXPR_LOAD:
        add_access(t, &t->reads, expr->operands.items[0]);
        break;
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        add_access(t, &t->writes, expr->operands.items[0]);
        if (expr->op != LW_OP_NONE)
            add_access(t, &t->reads, expr->operands.items[0]);
        break;
    case LW_EXPR_LITERAL:
        add_var(t, &t->writes, expr->var);
        break;
    case LW_EXPR_CALL:
        add_call(t, expr);
        break;
    case LW_EXPR_OPAQUE:
        add_unknown(t, expr->text, expr->origin.range);
        break;
    default:
        break;
    }
    return true;
}

static bool add_own_parts(const lw_stmt *stmt, void *data)
{
    tally *t = data;
    if (stmt->kind == LW_STMT_OPAQUE)
        add_unknown(t, stmt->text, stmt->origin.range);
    LW_EACH(each, stmt->vars) {
        const lw_var *var = *each;
        if (stmt->kind == LW_STMT_OPAQUE)
            add_var(t, &t->reads, var);
        if (stmt->kind == LW_STMT_OPAQUE || (var->init && lw_is_automatic(var)))
            add_var(t, &t->writes, var);
    }
    return true;
}

static void add_function_error(tally *t, const lw_function *function)
{
    if (function && function->error)
        add_unknown(t, "code with a compile error", function->origin.range);
}

void lw_summarize(lw_program_facts *facts, const lw_functions *cycle, bool with_unseen)
{
    tally t = {.facts = facts};
    for (size_t i = 0; with_unseen && i < facts->escaped_functions.count; i++)
        add_effects(&t, lw_facts_on(facts, facts->escaped_functions.items[i])->effects);
    const lw_function *leaving = NULL;
    LW_EACH(function, *cycle) {
        if (!(*function)->body)
            return;
        add_function_error(&t, *function);
        lw_walk_stmt((*function)->body, &(lw_visitor){add_own_parts, add_node, &t});
        /* A recursive function may be handed the locals of an outer call of itself. */
        leaving = lw_is_recursive(facts, *function) ? NULL : *function;
    }
    const lw_effects *effects = finish(&t, leaving);
    LW_EACH(function, *cycle)
        lw_facts_on(facts, *function)->effects = effects;
    if (with_unseen)
        facts->unseen_effects = effects;
}

/* Without a call there are no arguments to go by, so a library function may touch whatever it is ever given.
 */
const lw_effects *lw_effects_of_function(lw_program_facts *facts, const lw_function *function)
{
    lw_function_facts *known = lw_facts_on(facts, function);
    if (known->effects)
        return known->effects;
    tally t = {.facts = facts};
    if (lw_library_function_of(function)) {
        LW_EACH(site, known->callers)
            add_library_call(&t, site->call, function);
    } else {
        add_unknown(&t, function->name, function->origin.range);
        add_effects(&t, facts->unseen_effects);
    }
    return known->effects = finish(&t, NULL);
}

typedef struct {
    tally tally;
    const lw_stmt *root;
} statement_tally;

/* Nested loops and branches are asked about in their turn, so their effects are kept and reused. */
static bool add_part(const lw_stmt *stmt, void *data)
{
    statement_tally *s = data;
    if (stmt == s->root || !stmt->body || !stmt->id)
        return add_own_parts(stmt, &s->tally);
    add_effects(&s->tally, lw_effects_of_stmt(s->tally.facts, stmt));
    return false;
}

const lw_effects *lw_effects_of_stmt(lw_program_facts *facts, const lw_stmt *stmt)
{
    if (stmt->id && facts->stmt_effects[stmt->id])
        return facts->stmt_effects[stmt->id];
    statement_tally s = {.tally = {.facts = facts}, .root = stmt};
    add_function_error(&s.tally, stmt->function);
    lw_walk_stmt(stmt, &(lw_visitor){add_part, add_node, &s});
    const lw_effects *effects = finish(&s.tally, NULL);
    if (stmt->id)
        facts->stmt_effects[stmt->id] = effects;
    return effects;
}

const lw_effects *lw_effects_of_expr(lw_program_facts *facts, const lw_expr *expr)
{
    tally t = {.facts = facts};
    lw_walk_expr(expr, &(lw_visitor){add_own_parts, add_node, &t});
    return finish(&t, NULL);
}

const lw_effects *lw_effects_of_call(lw_program_facts *facts, const lw_expr *call)
{
    lw_call_facts *known = call->id ? facts->exprs[call->id].call : NULL;
    if (known && known->effects)
        return known->effects;
    tally t = {.facts = facts};
    add_call(&t, call);
    const lw_effects *effects = finish(&t, NULL);
    if (known)
        known->effects = effects;
    return effects;
}
