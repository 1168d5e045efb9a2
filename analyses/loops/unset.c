/* Temporaries that an iteration seems to set before it reads them, though that rests on the data: a list of
 * neighbours, or a coefficient that a chain of `if`s chooses. The program gives them no value beforehand, so
 * it can hardly mean to carry one. The kernel marks them as unset, and checks each doubtful read. */
#include "analyses/loops/judge.h"
#include "analyses/loops/reasons.h"

#include "ir/tree.h"

/* Every iteration marks the whole variable, which only a deep nest makes up for if it is large. */
enum { MOST_BYTES = 4096, MOST_BYTES_IN_DEEP_NEST = 1 << 18, DEEP_NEST = 4 };

typedef struct {
    const lw_var *var;
    const lw_stmt *loop;
    bool found;
} mention_search;

static bool is_earlier(const lw_stmt *stmt, void *data)
{
    const mention_search *search = data;
    return !search->found && stmt->id < search->loop->id;
}

static bool find_mention(const lw_expr *expr, void *data)
{
    mention_search *search = data;
    search->found |= expr->kind == LW_EXPR_VAR && expr->var == search->var;
    return !search->found;
}

static bool is_blank(const lw_nest *nest, const lw_var *var)
{
    const lw_stmt *loop = nest->original;
    if (var->storage != LW_STORAGE_LOCAL || var->init || var->is_register ||
        var->function != loop->function || nest->stmt != loop || nest->slicing.store)
        return false;
    mention_search search = {var, loop, false};
    lw_walk_stmt(loop->function->body, &(lw_visitor){is_earlier, find_mention, &search});
    return !search.found && !lw_is_live_outside(nest->facts->whole, loop, var);
}

/* A narrower number has no bits to spare for the mark. */
static bool can_be_marked(const lw_type *type)
{
    return (type->kind == LW_TYPE_INT || type->kind == LW_TYPE_FLOAT) && (type->size == 4 || type->size == 8);
}

static bool can_be_checked(const lw_expr *place, const lw_type *type)
{
    return place->id && lw_is_place(place) && lw_same_type(place->type, type) &&
           !(place->kind == LW_EXPR_MEMBER && place->field->bit_width);
}

/* Only a loop that is judged again for the purpose is watched. */
static bool watch(lw_judgement *j, lw_watched_var watched)
{
    lw_nest *nest = j->nest;
    j->could_watch = true;
    if (!j->watches)
        return false;
    watched.is_reused = lw_is_live_after(nest->facts->whole, nest->original, watched.var);
    LW_PUSH(nest->arena, j->loop->watches, watched);
    LW_PUSH(nest->arena, j->needs,
            (lw_need){.reason = LW_REASON_SET_FIRST,
                      .kind = LW_GUARD_WATCHED,
                      .text = lw_format(nest->arena, "each iteration sets %s before it reads it",
                                        watched.var->name),
                      .cause = watched.reads.items[0]});
    return true;
}

/* With one setting and a read that is always made, as in `if (x[i]) last = i; y[i] = last;`, the value is
 * meant to be carried. */
bool lw_watch_scalar(lw_judgement *j, const lw_usage *usage)
{
    const lw_var *var = usage->var;
    if (!var || !can_be_marked(var->type) || usage->initial || usage->accumulates || j->nest->obstacle.id ||
        (usage->exposure == LW_EXPOSED && usage->writes.count < 2))
        return false;
    LW_EACH(read, usage->exposed_reads)
        if (read->assigned->count == 0 || (read->assigned->depth > 0 && !read->assigned->from_data))
            return false;
    lw_watched_var watched = {.var = var, .type = var->type};
    LW_EACH(node, usage->reads) {
        if (!*node || (*node)->operands.count == 0 || !can_be_checked(lw_operand(*node, 0), var->type))
            return false;
        LW_PUSH(j->nest->arena, watched.reads, lw_operand(*node, 0));
    }
    return watched.reads.count > 0 && is_blank(j->nest, var) && watch(j, watched);
}

static bool is_whole_element(const lw_touch *touch, const lw_type *type)
{
    bool may_be_atomic = touch->in_callee && touch->update && touch->update->combine != LW_COMBINE_NONE;
    return lw_same_type(touch->type, type) && can_be_checked(touch->place, type) && !may_be_atomic &&
           lw_gcd(lw_term_content(touch->offset), touch->offset->constant) % type->size == 0;
}

bool lw_watch_array(lw_judgement *j, lw_memory *memory)
{
    lw_array *array = &memory->array;
    lw_watched_var watched = {.var = array->root, .type = memory->touches.items[0]->type};
    if (!array->is_storage || !can_be_marked(watched.type))
        return false;
    int64_t size = array->root->type->size, most = MOST_BYTES;
    LW_EACH(touch, memory->touches) {
        if (!is_whole_element(*touch, watched.type))
            return false;
        most = (*touch)->level->depth >= DEEP_NEST ? MOST_BYTES_IN_DEEP_NEST : most;
        if (!(*touch)->is_write && !lw_exprs_hold(&watched.reads, (*touch)->place))
            LW_PUSH(j->nest->arena, watched.reads, (*touch)->place);
    }
    if (size <= 0 || size > most || size % watched.type->size != 0 || watched.reads.count == 0 ||
        !is_blank(j->nest, array->root) || !watch(j, watched))
        return false;
    array->role = LW_ARRAY_SCRATCH;
    array->is_scratch_by_guard = true;
    array->bounds_are_reached = array->is_overwritten = false;
    array->low = lw_make_long(j->nest->arena, 0);
    array->high = lw_make_long(j->nest->arena, size);
    return true;
}
