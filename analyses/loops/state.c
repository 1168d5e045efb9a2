/* The state of the walk: what variables hold, under which conditions, and how two states join. */
#include "analyses/loops/publish.h"
#include "analyses/loops/walk.h"

#include "ir/tree.h"

const lw_term *lw_walk_unknown(lw_walker *w, const lw_type *type, const lw_expr *source)
{
    return lw_term_unknown(w->terms, type, lw_walk_depth(w), source);
}

static bool is_aggregate(const lw_type *type)
{
    return type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_RECORD;
}

bool lw_is_private_var(const lw_walker *w, const lw_var *var)
{
    if (!w->nest)
        return var->storage == LW_STORAGE_LOCAL && !is_aggregate(var->type);
    const lw_stmt *loop = w->nest->original;
    return g_hash_table_contains(w->nest->locals, var) ||
           (lw_is_automatic(var) && (var->function != loop->function ||
                                     (var->declaration && lw_stmt_contains(loop->body, var->declaration))));
}

bool lw_is_bound_var(const lw_walker *w, const lw_var *var)
{
    return !is_aggregate(var->type) || lw_is_private_var(w, var);
}

static bool forgets(lw_program_facts *whole, const lw_binding *mark, const lw_var *var)
{
    return (var->address_taken || !lw_is_automatic(var)) &&
           lw_objects_may_include(mark->objects, lw_object_of_var(whole, var));
}

static bool overlap(const lw_binding *a, const lw_binding *b)
{
    return a->var == b->var && (a->type->size < 0 || b->offset < a->offset + a->type->size) &&
           (b->type->size < 0 || a->offset < b->offset + b->type->size);
}

static const lw_binding *latest(lw_program_facts *whole, const lw_binding *bindings, const lw_binding *cell)
{
    while (bindings && !(bindings->var ? overlap(bindings, cell) : forgets(whole, bindings, cell->var)))
        bindings = bindings->older;
    return bindings;
}

bool lw_same_cell(const lw_binding *a, const lw_binding *b)
{
    bool both_pointers = a->type->kind == LW_TYPE_POINTER && b->type->kind == LW_TYPE_POINTER;
    return a->var == b->var && a->offset == b->offset && (both_pointers || lw_same_type(a->type, b->type));
}

bool lw_cell_exists(const lw_walker *w, const lw_binding *bindings, const lw_binding *cell)
{
    return !lw_is_private_var(w, cell->var) || latest(w->facts->whole, bindings, cell);
}

/* A variable that the walk has not set: as it was on entry, or as a call that was not followed left it. */
static const lw_term *outside_value(lw_loop_facts *facts, lw_terms *terms, const lw_binding *mark,
                                    const lw_var *var)
{
    lw_atom atom = {.kind = LW_ATOM_VAR, .type = var->type, .key = var};
    const lw_term *value = lw_term_of(terms, atom);
    int64_t constant = 0;
    g_autoptr(lw_arena) scratch = lw_arena_new();
    if (mark)
        value = lw_term_of(terms, (lw_atom){.kind = LW_ATOM_UNKNOWN,
                                            .type = var->type,
                                            .key = mark,
                                            .operands = {value},
                                            .depth = mark->depth});
    if (lw_is_integer(var->type) &&
        lw_constant_value(facts->whole,
                          lw_lasting_expr(facts, lw_make_load(scratch, lw_make_place(scratch, var))),
                          &constant) &&
        (constant >= 0 || var->type->is_signed))
        return lw_term_constant(terms, constant);
    return value;
}

const lw_term *lw_context_value(const lw_nest *nest, const lw_var *var)
{
    const lw_context *context = nest->context;
    if (!context || !lw_is_scalar(var->type))
        return NULL;
    lw_binding cell = {.var = var, .type = var->type};
    const lw_binding *found = latest(nest->facts->whole, context->bindings, &cell);
    if (found && found->var)
        return lw_same_cell(found, &cell) ? found->value : NULL;
    return var->storage == LW_STORAGE_LOCAL ? NULL : outside_value(nest->facts, context->terms, found, var);
}

static const lw_term *variable_atom(const lw_nest *nest, const lw_var *var, const lw_term *definition)
{
    return lw_term_of(
        nest->terms, (lw_atom){.kind = LW_ATOM_VAR, .type = var->type, .key = var, .definition = definition});
}

static bool is_in_scope(const lw_var *var, const lw_stmt *loop)
{
    return !var->declaration ||
           (var->declaration->id < loop->id && lw_stmt_contains(var->declaration->parent, loop));
}

/* The atom in terms of `var`, if that holds it, give or take a constant, when the loop starts. */
static const lw_term *held_by(const lw_nest *nest, const lw_var *var, const lw_atom *atom)
{
    const lw_term *value = lw_is_integer(var->type) ? lw_context_value(nest, var) : NULL;
    if (!value || lw_term_sub(value, atom->term)->count > 0 || !is_in_scope(var, nest->original))
        return NULL;
    return lw_term_plus(variable_atom(nest, var, value), -value->constant);
}

static const lw_term *import_atom(const lw_nest *nest, const lw_atom *atom)
{
    const lw_atom *named = atom->kind == LW_ATOM_UNKNOWN && atom->operands[0]
                               ? lw_term_as(atom->operands[0], LW_ATOM_VAR)
                               : lw_term_as(atom->term, LW_ATOM_VAR);
    const lw_term *held = named ? held_by(nest, named->key, atom) : NULL;
    for (const lw_binding *each = nest->context->bindings; each && !held; each = each->older)
        if (each->var && lw_term_mentions(each->value, atom))
            held = held_by(nest, each->var, atom);
    if (held)
        return held;
    return lw_term_of(
        nest->terms,
        (lw_atom){.kind = LW_ATOM_UNKNOWN, .type = &lw_type_long, .key = atom, .definition = atom->term});
}

const lw_term *lw_import_term(const lw_nest *nest, const lw_term *term)
{
    const lw_term *total = lw_term_constant(nest->terms, term->constant);
    LW_EACH(monomial, *term) {
        const lw_term *part = lw_term_constant(nest->terms, monomial->coefficient);
        for (int i = 0; i < monomial->degree; i++)
            part = lw_term_mul(part, import_atom(nest, monomial->atoms[i]));
        total = lw_term_add(total, part);
    }
    return total;
}

static bool is_unnamed(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_UNKNOWN;
}

/* A product such as `plane = nx * ny` is spelt out, so that it can be seen to be a multiple of `nx`. */
static const lw_term *entry_value(const lw_nest *nest, const lw_var *var)
{
    const lw_term *definition = var->type->kind == LW_TYPE_FLOAT ? NULL : lw_context_value(nest, var);
    if (definition && definition->count > 0 && definition->items[0].degree > 1 && lw_is_integer(var->type)) {
        const lw_term *product = lw_import_term(nest, definition);
        if (!lw_term_find(product, is_unnamed, NULL))
            return product;
    }
    return variable_atom(nest, var, definition);
}

static const lw_term *part_of(lw_walker *w, const lw_binding *whole, const lw_binding *cell)
{
    int64_t offset = cell->offset - whole->offset;
    if (offset < 0 || cell->type->size < 0 || offset + cell->type->size > whole->type->size)
        return NULL;
    const lw_atom *load = lw_term_as(whole->value, LW_ATOM_LOAD);
    if (load && is_aggregate(whole->type))
        return lw_term_of(w->terms, (lw_atom){.kind = LW_ATOM_LOAD,
                                              .type = cell->type,
                                              .operands = {lw_term_plus(load->operands[0], offset)}});
    const lw_binding *copy = g_hash_table_lookup(w->copies, whole->value);
    if (!copy)
        return NULL;
    lw_binding part = {.var = copy->var, .offset = copy->offset + offset, .type = cell->type};
    return lw_look_up(w, copy->older, part).value;
}

lw_binding lw_look_up(lw_walker *w, const lw_binding *bindings, lw_binding cell)
{
    const lw_binding *found = latest(w->facts->whole, bindings, &cell);
    if (found && found->var && lw_same_cell(found, &cell))
        return *found;
    cell.assigned = lw_term_constant(w->terms, 0);
    cell.value = NULL;
    if (found && found->var)
        cell.value = part_of(w, found, &cell);
    else if (w->nest && !lw_is_private_var(w, cell.var))
        cell.value = entry_value(w->nest, cell.var);
    else if (!w->nest && (found || !lw_is_private_var(w, cell.var)))
        cell.value = outside_value(w->facts, w->terms, found, cell.var);
    if (cell.value)
        return cell;
    cell.value = lw_walk_unknown(w, cell.type, NULL);
    if (cell.type->kind == LW_TYPE_RECORD) {
        lw_binding *copy = LW_NEW(w->arena, lw_binding);
        *copy = (lw_binding){.var = cell.var, .offset = cell.offset, .older = bindings};
        g_hash_table_insert(w->copies, (void *)cell.value, copy);
    }
    return cell;
}

static int length_of(const lw_binding *bindings)
{
    return bindings ? bindings->length : 0;
}

void lw_bind_cell(lw_walker *w, lw_binding binding)
{
    lw_binding *kept = LW_NEW(w->arena, lw_binding);
    *kept = binding;
    kept->older = w->state.bindings;
    kept->length = length_of(kept->older) + 1;
    w->state.bindings = kept;
}

void lw_forget_objects(lw_walker *w, const lw_objects *objects)
{
    LW_EACH(object, *objects)
        if ((*object)->kind == LW_OBJECT_OUTSIDE ||
            ((*object)->kind == LW_OBJECT_VAR && !is_aggregate((*object)->var->type))) {
            lw_bind_cell(w, (lw_binding){.objects = objects, .depth = lw_walk_depth(w)});
            return;
        }
}

bool lw_path_has(const lw_path *path, const lw_term *condition)
{
    const lw_atom *both = lw_term_as(condition, LW_ATOM_AND), *either = lw_term_as(condition, LW_ATOM_OR);
    for (const lw_path *each = path; each; each = each->older)
        if (each->condition == condition)
            return true;
    if (both)
        return lw_path_has(path, both->operands[0]) && lw_path_has(path, both->operands[1]);
    if (either)
        return lw_path_has(path, either->operands[0]) || lw_path_has(path, either->operands[1]);
    return lw_term_is(condition, 1);
}

static int path_length(const lw_path *path)
{
    return path ? path->length : 0;
}

void lw_assume(lw_walker *w, const lw_term *condition)
{
    if (condition->count == 0) {
        w->state.reachable &= condition->constant != 0;
        return;
    }
    lw_path *path = LW_NEW(w->arena, lw_path);
    *path = (lw_path){condition, w->state.path, path_length(w->state.path) + 1};
    w->state.path = path;
}

static const lw_term *conditions_since(lw_walker *w, const lw_path *path, const lw_path *start)
{
    const lw_term *all = lw_term_constant(w->terms, 1);
    for (; path != start; path = path->older)
        all = lw_term_and(path->condition, all);
    return all;
}

static const lw_path *shared_path(const lw_path *a, const lw_path *b)
{
    while (a != b)
        if (path_length(a) >= path_length(b))
            a = a->older;
        else
            b = b->older;
    return a;
}

static const lw_binding *shared_bindings(const lw_binding *a, const lw_binding *b)
{
    while (a != b)
        if (length_of(a) >= length_of(b))
            a = a->older;
        else
            b = b->older;
    return a;
}

typedef struct {
    const lw_binding *sides[2], *shared;
    const lw_term *took_first;
} junction;

static bool is_joined(const lw_walker *w, const junction *join, const lw_binding *change)
{
    for (const lw_binding *each = w->state.bindings; each != join->shared; each = each->older)
        if (change->var ? each->var && lw_same_cell(each, change) : each->objects == change->objects)
            return true;
    return false;
}

static void join_cell(lw_walker *w, const junction *join, const lw_binding *change)
{
    if (!lw_cell_exists(w, join->sides[0], change) || !lw_cell_exists(w, join->sides[1], change))
        return;
    lw_binding first = lw_look_up(w, join->sides[0], *change),
               second = lw_look_up(w, join->sides[1], *change);
    bool matters = w->nest || (lw_is_scalar(change->type) && change->type->kind != LW_TYPE_FLOAT);
    if (matters && !is_aggregate(change->type))
        first.value = lw_term_select(join->took_first, first.value, second.value, change->type);
    else if (first.value != second.value)
        first.value = lw_walk_unknown(w, change->type, NULL);
    if (first.assigned != second.assigned)
        first.assigned = lw_term_or(lw_term_and(join->took_first, first.assigned),
                                    lw_term_and(lw_term_not(join->took_first), second.assigned));
    lw_bind_cell(w, first);
}

/* The marks go first, so that they hide none of the joined values. */
static void join_bindings(lw_walker *w, const junction *join)
{
    w->state.bindings = join->shared;
    for (int is_cell = 0; is_cell < 2; is_cell++)
        for (int side = 0; side < 2; side++)
            for (const lw_binding *each = join->sides[side]; each != join->shared; each = each->older) {
                if ((each->var != NULL) != is_cell || is_joined(w, join, each))
                    continue;
                if (is_cell)
                    join_cell(w, join, each);
                else
                    lw_forget_objects(w, each->objects);
            }
}

const lw_term *lw_join_state(lw_walker *w, lw_state other)
{
    if (!other.reachable || !w->state.reachable) {
        if (other.reachable)
            w->state = other;
        return lw_term_constant(w->terms, other.reachable);
    }
    const lw_path *start = shared_path(other.path, w->state.path);
    const lw_term *first = conditions_since(w, other.path, start);
    const lw_term *second = conditions_since(w, w->state.path, start);
    const lw_term *either = lw_term_or(first, second);
    /* A path is only what is known to hold. Where it does not tell the two ways apart, an unknown does. */
    if (first->count == 0 || second->count == 0)
        first = lw_walk_unknown(w, &lw_type_condition, NULL);
    junction join = {
        {other.bindings, w->state.bindings}, shared_bindings(other.bindings, w->state.bindings), first};
    join_bindings(w, &join);
    w->state.path = start;
    lw_assume(w, either);
    return first;
}
