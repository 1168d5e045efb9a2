/* Chooses the spot for each hook of one function, and keeps the hooks few. Branches and loops that launch are
 * entered; a loop that launches nothing gets its hooks before it. Where no text can be inserted, the needs go
 * to the statement around, and if a launch lies between, the class escapes. */
#include "advisors/residency/keeper.h"

#include "ir/print.h"

#include <string.h>

enum { MOST_RANGES = 8 }; /* in one allocation, at one spot */

/* A hook on a class or a fixed allocation, which holds until the next launch. */
typedef struct standing {
    const lw_var *anchor; /* null for a class */
    int class_number;
    bool writes;
    const struct standing *older;
} standing;

typedef struct {
    lw_keeper *keeper;
    const standing *standing;
    lw_needs homeless;
} placer;

typedef struct {
    const lw_stmt *stmt;
    const lw_expr *expr; /* as in lw_hook */
    lw_traffic before;
    const lw_expr *launch;
} spot;

static bool writes(const lw_need *need)
{
    return need->hook.use != LW_HOST_READS;
}

static bool same_text(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

static bool is_editable(const lw_origin *origin)
{
    return origin->exact && origin->range.file && !origin->range.file->is_system;
}

/* ---- Wording ---- */

static const char *describe_access(lw_arena *arena, const lw_need *need, const char *otherwise)
{
    const char *verb = writes(need) ? "writes" : "reads";
    const char *what = need->access ? lw_expr_text(arena, need->access) : otherwise;
    return lw_format(arena, "%s %s %s", need->by ? need->by : "the host", verb, what);
}

static const char *explain(const lw_keeper *keeper, const lw_need *need, const char *class_name)
{
    lw_arena *arena = keeper->scratch;
    const lw_hook *hook = &need->hook;
    if (hook->kind == LW_HOOK_TIMER)
        return lw_format(keeper->arena, "The program calls %s, which must wait for the kernels before it.",
                         need->by);
    const char *extent = "that part";
    if (hook->kind == LW_HOOK_ALLOCATION)
        extent = lw_format(arena, "all of %s", hook->address + (hook->address[0] == '&'));
    else if (hook->kind == LW_HOOK_CLASS)
        extent = lw_format(arena, "every array that kernels know as %s", class_name);
    static const char *const results[] = {
        [LW_HOST_READS] = "comes back from the device if a kernel has changed it",
        [LW_HOST_WRITES] =
            "comes back if a kernel has changed it, and goes to the device again when one needs it",
        [LW_HOST_OVERWRITES] = "goes to the device again when a kernel needs it",
    };
    return lw_format(keeper->arena, "Here %s, so %s %s.", describe_access(arena, need, class_name), extent,
                     results[hook->use]);
}

/* ---- Thinning ---- */

static void widen_to_class(lw_need *need)
{
    if (need->hook.kind != LW_HOOK_TIMER)
        need->hook =
            (lw_hook){.kind = LW_HOOK_CLASS, .use = MIN(need->hook.use, LW_HOST_WRITES), .at = need->hook.at};
}

static void widen_to_allocation(lw_need *need)
{
    widen_to_class(need);
    if (need->allocation) {
        need->hook.kind = LW_HOOK_ALLOCATION;
        need->hook.address = need->allocation;
        need->hook.condition = need->allocation_condition;
    }
}

static bool stands(const placer *p, const lw_var *anchor, int class_number, bool for_writing)
{
    for (const standing *s = p->standing; s; s = s->older)
        if (s->anchor == anchor && (anchor || s->class_number == class_number) && s->writes >= for_writing)
            return true;
    return false;
}

static void add_standing(placer *p, const lw_var *anchor, int class_number, bool for_writing)
{
    standing *s = LW_NEW(p->keeper->scratch, standing);
    *s = (standing){anchor, class_number, for_writing, p->standing};
    p->standing = s;
}

/* The first class at risk that no hook yet answers for, or null. */
static const lw_class *open_class(const placer *p, const lw_need *need, lw_traffic traffic)
{
    if (need->anchor && stands(p, need->anchor, 0, writes(need)))
        return NULL;
    LW_EACH(object, *need->objects) {
        const lw_class *class = lw_tracked_class(p->keeper, *object);
        if (lw_is_at_risk(p->keeper, *object, writes(need), traffic) &&
            !stands(p, NULL, class->number, writes(need)))
            return class;
    }
    return NULL;
}

static bool covers(const lw_need *wider, const lw_need *need)
{
    const lw_hook *a = &wider->hook, *b = &need->hook;
    if (a->kind == LW_HOOK_TIMER || b->kind == LW_HOOK_TIMER)
        return a->kind == b->kind;
    if (a->kind == LW_HOOK_CLASS || (a->condition && !same_text(a->condition, b->condition)))
        return false;
    bool is_enough = a->use == LW_HOST_WRITES || a->use == b->use;
    if (a->kind == LW_HOOK_ALLOCATION)
        return is_enough && same_text(a->address, need->allocation);
    return is_enough && b->kind == LW_HOOK_RANGE && same_text(a->address, b->address) &&
           same_text(a->bytes, b->bytes);
}

static bool is_same_range(const lw_hook *a, const lw_hook *b)
{
    return a->kind == LW_HOOK_RANGE && b->kind == LW_HOOK_RANGE && same_text(a->address, b->address) &&
           same_text(a->bytes, b->bytes) && same_text(a->condition, b->condition);
}

static void add_unless_covered(lw_arena *arena, lw_needs *kept, lw_need need)
{
    LW_EACH(other, *kept) {
        if (is_same_range(&other->hook, &need.hook) && other->hook.use != need.hook.use)
            need.hook.use = LW_HOST_WRITES;
        if (covers(other, &need))
            return;
    }
    size_t count = 0;
    LW_EACH(other, *kept)
        if (!covers(&need, other))
            kept->items[count++] = *other;
    kept->count = count;
    LW_PUSH(arena, *kept, need);
}

static size_t count_ranges(const lw_needs *kept, const lw_need *need)
{
    size_t count = 0;
    LW_EACH(other, *kept)
        count += other->hook.kind == LW_HOOK_RANGE && other->objects == need->objects &&
                 same_text(other->allocation, need->allocation);
    return count;
}

static lw_needs thin(const placer *p, const lw_needs *needs, spot at)
{
    lw_needs kept = {0};
    LW_EACH(each, *needs) {
        lw_need need = *each;
        if (need.hook.kind == LW_HOOK_TIMER ? !at.before.launches : !open_class(p, &need, at.before))
            continue;
        if (need.hook.kind == LW_HOOK_RANGE && count_ranges(&kept, &need) >= MOST_RANGES)
            widen_to_allocation(&need);
        if ((at.expr || at.launch) && need.hook.condition)
            widen_to_class(&need);
        add_unless_covered(p->keeper->scratch, &kept, need);
    }
    return kept;
}

/* ---- Placing ---- */

static const lw_objects *lasting_objects(lw_arena *arena, const lw_objects *objects)
{
    if (!objects)
        return NULL;
    lw_objects *copy = LW_NEW(arena, lw_objects);
    LW_EACH(object, *objects)
        LW_PUSH(arena, *copy, *object);
    return copy;
}

static void add_hook(placer *p, const lw_need *need, spot at, const lw_class *class)
{
    lw_arena *arena = p->keeper->arena;
    lw_hook hook = need->hook;
    hook.stmt = at.stmt;
    hook.expr = at.expr;
    hook.launch = at.launch;
    hook.objects = lasting_objects(arena, need->objects);
    hook.class_number = class ? class->number : 0;
    hook.why = explain(p->keeper, need, class ? class->name : NULL);
    hook.condition = hook.condition ? lw_strdup(arena, hook.condition) : NULL;
    hook.address = hook.address ? lw_strdup(arena, hook.address) : NULL;
    hook.bytes = hook.bytes ? lw_strdup(arena, hook.bytes) : NULL;
    LW_PUSH(arena, p->keeper->result->hooks, hook);
    if (hook.kind == LW_HOOK_CLASS)
        add_standing(p, NULL, hook.class_number, writes(need));
    else if (hook.kind == LW_HOOK_ALLOCATION && need->anchor && !hook.condition)
        add_standing(p, need->anchor, 0, writes(need));
}

/* Wide hooks go first, as they may spare the others. An overwrite must follow every read of the same bytes,
 * and a timer's hook goes last, so that the copies count as part of the timed code. */
static int turn_of(const lw_need *need)
{
    if (need->hook.kind == LW_HOOK_CLASS)
        return writes(need) ? 0 : 1;
    if (need->hook.kind == LW_HOOK_TIMER)
        return 4;
    return need->hook.use == LW_HOST_OVERWRITES ? 3 : 2;
}

static void settle(placer *p, const lw_needs *needs, spot at)
{
    lw_needs kept = thin(p, needs, at);
    for (int turn = 0; turn <= 4; turn++) {
        LW_EACH(need, kept) {
            if (turn_of(need) != turn)
                continue;
            const lw_class *class = need->objects ? open_class(p, need, at.before) : NULL;
            if (need->hook.kind != LW_HOOK_CLASS && (class || !need->objects))
                add_hook(p, need, at, NULL);
            for (; class && need->hook.kind == LW_HOOK_CLASS; class = open_class(p, need, at.before))
                add_hook(p, need, at, class);
        }
    }
}

/* Gives up on the classes of a need that the traffic may come before. */
static void let_escape(placer *p, const lw_need *need, lw_traffic traffic, const char *where)
{
    lw_keeper *keeper = p->keeper;
    for (size_t i = 0; need->objects && i < need->objects->count; i++) {
        const lw_object *object = need->objects->items[i];
        if (lw_is_at_risk(keeper, object, writes(need), traffic))
            lw_let_escape(
                keeper, lw_tracked_class(keeper, object), need->hook.at,
                lw_format(keeper->scratch, "%s %s", describe_access(keeper->scratch, need, "it"), where));
    }
}

static bool can_hook(const placer *p, spot at)
{
    if (at.expr)
        return is_editable(&at.expr->origin);
    /* Nothing can stand before a function's body, a label or a loop's first clause, and a statement
     * expression's parts are never offered. */
    const lw_stmt *stmt = at.stmt;
    return is_editable(&stmt->origin) && stmt->parent && !lw_is_label(stmt) &&
           p->keeper->stmts[stmt->id].region == NULL;
}

static bool can_follow(const lw_exprs *launches)
{
    LW_EACH(launch, *launches)
        if ((*launch)->kind != LW_EXPR_CALL || (*launch)->type->kind == LW_TYPE_VOID ||
            !is_editable(&(*launch)->origin))
            return false;
    return true;
}

/* In `u[0] = step(u)`, or `step(u) + u[0]`, an access may come after the call, which gets hooks of its own.
 */
static void hook_launches(placer *p, const lw_needs *late, const lw_exprs *launches, spot at)
{
    LW_EACH(launch, *launches) {
        p->standing = NULL;
        at.launch = *launch;
        settle(p, late, at);
    }
}

static void hook_stretch(placer *p, lw_stretch stretch, spot at)
{
    lw_traffic within = {0};
    lw_exprs launches = {0};
    lw_needs needs = lw_find_needs(p->keeper, stretch, &launches, &within), late = {0};
    bool has_room = can_hook(p, at) && can_follow(&launches);
    LW_EACH(need, needs)
        if (need->is_late && has_room)
            LW_PUSH(p->keeper->scratch, late, *need);
        else if (need->is_late)
            let_escape(p, need, within,
                       "in an expression that also launches a kernel; split it into two statements");
    if (can_hook(p, at)) {
        settle(p, &needs, at);
        hook_launches(p, &late, &launches, (spot){at.stmt, at.expr, within, NULL});
    } else {
        LW_EACH(need, needs) {
            widen_to_class(need);
            need->anchor = NULL;
            if (!need->objects || open_class(p, need, at.before))
                LW_PUSH(p->keeper->scratch, p->homeless, *need);
        }
    }
    if (within.launches)
        p->standing = NULL;
}

static void hook_stmt(placer *p, const lw_stmt *stmt);

static void hook_branch(placer *p, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    const standing *before = p->standing;
    const lw_stmt_state *state = &p->keeper->stmts[stmt->id];
    hook_stmt(p, stmt);
    p->standing = state->caused.launches || state->is_jumped_into ? NULL : before;
}

static void hook_loop(placer *p, const lw_stmt *loop)
{
    const lw_stmt_state *state = &p->keeper->stmts[loop->id];
    lw_traffic during = lw_merge_traffic(state->before, state->caused);
    if (loop->init)
        hook_stretch(p, (lw_stretch){loop->init, NULL, state->before},
                     (spot){loop, NULL, state->before, NULL});
    const lw_expr *const header[] = {loop->expr, loop->step};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++) {
        p->standing = NULL;
        if (header[i])
            hook_stretch(p, (lw_stretch){loop, header[i], during}, (spot){loop, header[i], during, NULL});
    }
    p->standing = NULL;
    hook_stmt(p, loop->body);
    p->standing = NULL;
}

static void hook_children(placer *p, const lw_stmt *block);

static void hook_parts(placer *p, const lw_stmt *stmt)
{
    lw_traffic before = p->keeper->stmts[stmt->id].before;
    if (lw_is_loop(stmt)) {
        hook_loop(p, stmt);
        return;
    }
    if (lw_is_label(stmt))
        p->standing = NULL;
    if (stmt->expr)
        hook_stretch(p, (lw_stretch){stmt, stmt->expr, before}, (spot){stmt, NULL, before, NULL});
    hook_branch(p, stmt->body);
    hook_branch(p, stmt->otherwise);
    hook_children(p, stmt);
}

static bool is_one_stretch(const placer *p, const lw_stmt *stmt)
{
    const lw_stmt_state *state = &p->keeper->stmts[stmt->id];
    if (stmt->kind != LW_STMT_BLOCK && !stmt->body)
        return true;
    bool is_plain =
        !state->caused.launches && !state->is_jumped_into && stmt->parent && stmt->kind != LW_STMT_LABEL;
    return is_plain && (lw_repeats(stmt) || (stmt->origin.from_macro && stmt->origin.exact));
}

/* Gives a home before this statement to the needs that have none, from `first` on. The traffic may lie
 * between. */
static void take_in(placer *p, const lw_stmt *stmt, size_t first, lw_traffic between)
{
    spot at = {stmt, NULL, p->keeper->stmts[stmt->id].before, NULL};
    if (first == p->homeless.count)
        return;
    lw_needs needs = {p->homeless.items + first, p->homeless.count - first, 0};
    LW_EACH(need, needs)
        let_escape(p, need, between, "inside a macro, where no call can be added");
    p->standing = NULL;
    settle(p, &needs, at);
    p->standing = NULL;
    p->homeless.count = first;
}

static void hook_stmt(placer *p, const lw_stmt *stmt)
{
    const lw_stmt_state *state = &p->keeper->stmts[stmt->id];
    if (state->region) {
        p->standing = NULL;
    } else if (is_one_stretch(p, stmt)) {
        hook_stretch(p, (lw_stretch){stmt, NULL, state->before}, (spot){stmt, NULL, state->before, NULL});
    } else {
        size_t first = p->homeless.count;
        hook_parts(p, stmt);
        if (can_hook(p, (spot){.stmt = stmt}) && !state->is_jumped_into)
            take_in(p, stmt, first, state->caused);
    }
}

static bool shares_text(const lw_stmt *earlier, const lw_stmt *later)
{
    return earlier->origin.range.file != later->origin.range.file ||
           earlier->origin.range.end > later->origin.range.begin;
}

/* A macro may stand for several statements of a block, and a hook may then go before them all. */
static void hook_children(placer *p, const lw_stmt *block)
{
    const lw_stmts *all = &block->children;
    for (size_t next = 0; next < all->count;) {
        const lw_stmt *opener = all->items[next];
        const lw_range *range = &opener->origin.range;
        size_t first = p->homeless.count;
        lw_traffic between = {0};
        bool has_room = is_editable(&block->origin) && range->file == block->origin.range.file &&
                        range->begin > block->origin.range.begin && !p->keeper->stmts[opener->id].region &&
                        (next == 0 || !shares_text(all->items[next - 1], opener));
        do {
            const lw_stmt *stmt = all->items[next++];
            hook_stmt(p, stmt);
            between = lw_merge_traffic(between, p->keeper->stmts[stmt->id].caused);
            has_room &= !p->keeper->stmts[stmt->id].is_jumped_into && !lw_is_label(stmt);
        } while (next < all->count && shares_text(all->items[next - 1], all->items[next]));
        if (has_room)
            take_in(p, opener, first, between);
    }
}

/* By statement, and then in the order in which they were chosen. */
static int compare_spots(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const lw_hook *a = first, *b = second;
    if (a->stmt != b->stmt)
        return a->stmt->id < b->stmt->id ? -1 : 1;
    return (a->expr != NULL) - (b->expr != NULL);
}

void lw_place_hooks(lw_keeper *keeper, const lw_function *function)
{
    const lw_function_state *state = &keeper->functions[function->id];
    if (!state->is_entered || state->is_summarized)
        return;
    placer p = {.keeper = keeper};
    size_t first = keeper->result->hooks.count;
    hook_stmt(&p, function->body);
    LW_EACH(need, p.homeless)
        let_escape(&p, need, LW_ANY_TRAFFIC, "inside a macro, where no call can be added");
    if (keeper->result->hooks.count > first)
        g_qsort_with_data(keeper->result->hooks.items + first, (int)(keeper->result->hooks.count - first),
                          sizeof(lw_hook), compare_spots, NULL);
}
