#include "analyses/loops/nests.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "analyses/loops/reasons.h"
#include "ir/tree.h"

typedef LW_VEC(const lw_level *) levels;

typedef struct {
    const lw_loop *root;
    lw_nest *nest;
    levels axes[3];
    size_t rank;
    bool spreads_root;
    lw_needs needs;
    /* What was being looked at last, and so what is in the way after a failure. */
    const char *scalar;
    const lw_memory *memory;
    lw_pair clash;
} grid;

static lw_trip_bound bound_of(const lw_loop *root, const lw_loop *inner)
{
    LW_EACH(bound, root->recipe->bounds)
        if (bound->loop == (inner == root || inner == root->recipe->whole_loop ? NULL : inner->stmt))
            return *bound;
    return (lw_trip_bound){0};
}

const lw_scalar *lw_find_scalar(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if (var && (*scalar)->var == var)
            return *scalar;
    return NULL;
}

size_t lw_count_varying_accesses(const lw_loop *loop)
{
    size_t count = 0;
    LW_EACH(access, loop->accesses)
        count += !access->is_invariant;
    return count;
}

const lw_expr *lw_most_trips(const lw_loop *root, const lw_loop *inner, bool *is_uniform)
{
    lw_trip_bound bound = bound_of(root, inner);
    *is_uniform = bound.is_uniform;
    return bound.most;
}

static bool moves_with(const lw_atom *atom, const void *data)
{
    const lw_level *level = data;
    return atom->term == level->counter || (atom->kind == LW_ATOM_UNKNOWN && atom->depth == level->depth &&
                                            (!atom->operands[0] || atom->operands[0]->depth >= level->depth));
}

/* A subscript that is wrapped or clamped at the edges moves as the plain one does everywhere else. */
static const lw_term *away_from_edges(const lw_atom *atom, void *data)
{
    const lw_term *a = atom->operands[0], *b = atom->operands[1], *c = atom->operands[2], *plain = NULL;
    if (atom->kind == LW_ATOM_MOD || (atom->kind == LW_ATOM_WRAP && !lw_term_base(a)))
        plain = a;
    else if (atom->kind == LW_ATOM_MIN || atom->kind == LW_ATOM_MAX)
        plain = a->depth >= b->depth ? a : b;
    else if (atom->kind == LW_ATOM_SELECT && !a->from_data)
        plain = b->depth >= c->depth ? b : c;
    return plain ? lw_term_rewrite(plain, away_from_edges, data) : NULL;
}

static lw_stride stride_of(const lw_touch *touch, const lw_level *level)
{
    const lw_term *slope = NULL, *rest = NULL;
    if (!level || !lw_level_contains(level, touch->level))
        return (lw_stride){LW_STRIDE_CONSTANT, 0};
    if (touch->base && lw_term_find(touch->base->term, moves_with, level))
        return (lw_stride){LW_STRIDE_ROW, 0};
    const lw_term *offset = lw_term_rewrite(touch->offset, away_from_edges, NULL);
    if (!lw_term_linear(offset, lw_term_atom(level->counter), &slope, &rest) ||
        lw_term_find(rest, moves_with, level))
        return (lw_stride){LW_STRIDE_IRREGULAR, 0};
    slope = lw_term_resolve(slope);
    return slope->count == 0 ? (lw_stride){LW_STRIDE_CONSTANT, slope->constant}
                             : (lw_stride){LW_STRIDE_ROW, 0};
}

lw_stride lw_stride_along(const lw_loop *root, const lw_access *access, const lw_loop *inner)
{
    size_t index = (size_t)(access - root->accesses.items);
    if (inner == root)
        return root->recipe->strides.items[index];
    const lw_nest *nest = lw_nest_of(root);
    return stride_of(nest->listed.items[index], lw_level_of(nest, inner->stmt));
}

void lw_answer_in_advance(const lw_nest *nest)
{
    lw_loop_facts *facts = nest->facts;
    LW_EACH(each, nest->levels) {
        const lw_level *level = *each;
        bool is_own = level == nest->root || (level->stmt && level->stmt->function == nest->stmt->function);
        if (!level->trips || !is_own)
            continue;
        const lw_term *most = lw_term_bound(level->trips, true, 0, level->parent);
        LW_PUSH(
            facts->arena, nest->recipe->bounds,
            (lw_trip_bound){level == nest->root ? NULL : level->stmt,
                            lw_lasting_expr(facts, lw_entry_value(nest->arena, most, &lw_type_long, NULL)),
                            level->is_exact && level->trips->depth == 0, level->is_exact});
    }
    LW_EACH(touch, nest->listed)
        LW_PUSH(facts->arena, nest->recipe->strides, stride_of(*touch, lw_level_of(nest, nest->stmt)));
}

static const lw_level *level_around(const levels *axis, const lw_level *inner)
{
    LW_EACH(level, *axis)
        if (lw_level_contains(*level, inner))
            return *level;
    return NULL;
}

static bool is_on_every_axis(const grid *g, const lw_level *level)
{
    for (size_t axis = 0; axis < g->rank; axis++)
        if (!level_around(&g->axes[axis], level))
            return false;
    return true;
}

static bool is_atomic_in(const lw_loop *loop, const lw_touch *touch)
{
    LW_EACH(update, loop->updates)
        if (touch->update && update->assignment == touch->update->assignment)
            return true;
    return false;
}

static bool is_cell_of(const lw_loop *loop, const lw_touch *touch)
{
    LW_EACH(scalar, loop->scalars)
        if (lw_exprs_hold(&(*scalar)->uses, touch->place))
            return true;
    return false;
}

/* Whether `loop`'s own facts already see to it that these two do not clash. */
static bool is_provided_for(const lw_loop *loop, const lw_touch *a, const lw_touch *b)
{
    return (is_cell_of(loop, a) && is_cell_of(loop, b)) ||
           (is_atomic_in(loop, a) && is_atomic_in(loop, b) && lw_updates_commute(a->update, b->update) &&
            lw_same_type(a->type, b->type));
}

bool lw_are_independent(lw_nest *nest, lw_relation relation, const lw_touch *a, const lw_touch *b,
                        lw_needs *needs)
{
    lw_pair pair = {.nest = nest, .relation = relation, .first = a, .second = b, .may_guard = true};
    return lw_test_pair(&pair, needs, NULL) == LW_INDEPENDENT;
}

/* What the two touches must differ in if they are on different threads along an axis. False if that is the
 * root, whose different iterations are known not to clash. */
static bool relation_along(const grid *g, size_t axis, const lw_touch *write, const lw_touch *other,
                           lw_relation *relation)
{
    *relation = (lw_relation){.first = level_around(&g->axes[axis], write->level),
                              .second = level_around(&g->axes[axis], other->level),
                              .shared_depth = g->spreads_root ? 1 : 0};
    if (relation->first == g->nest->root)
        return false;
    if (!relation->second)
        relation->first = NULL;
    return true;
}

/* Whether no thread writes, through one name, what another touches through the other, if both are one array.
 */
static bool may_be_one(const grid *g, const lw_memory *written, const lw_memory *other)
{
    lw_touches writes = lw_distinct_touches(g->nest, written), others = lw_distinct_touches(g->nest, other);
    LW_EACH(write, writes)
        for (size_t i = 0; (*write)->is_write && i < others.count * g->rank; i++) {
            lw_needs needs = {0};
            lw_pair pair = {.nest = g->nest,
                            .first = *write,
                            .second = others.items[i / g->rank],
                            .displacement = lw_term_constant(g->nest->terms, 0)};
            if (relation_along(g, i % g->rank, pair.first, pair.second, &pair.relation) &&
                (lw_test_pair(&pair, &needs, NULL) != LW_INDEPENDENT || needs.count > 0))
                return false;
        }
    return true;
}

/* `g` is null unless the guards are for a plain grid. */
static bool finish_guards(const lw_loop *root, const grid *g, lw_needs *needs, bool allows_mirrors,
                          lw_guards *guards)
{
    lw_nest *nest = lw_nest_of(root);
    lw_guards made = {0};
    LW_EACH(need, nest->separations) {
        LW_PUSH(nest->arena, *needs, *need);
        needs->items[needs->count - 1].same_is_safe =
            (allows_mirrors && need->is_mirror) ||
            (g && g->spreads_root && need->same_is_safe && may_be_one(g, need->first, need->second) &&
             may_be_one(g, need->second, need->first));
    }
    LW_EACH(need, nest->neighbours)
        LW_PUSH(nest->arena, *needs, *need);
    if (!nest->is_separated || !lw_make_guards(nest, needs, &made))
        return false;
    lw_add_lasting_guards(nest, root, &made, guards);
    return true;
}

bool lw_finish_guards(const lw_loop *root, lw_needs *needs, bool allows_mirrors, lw_guards *guards)
{
    return finish_guards(root, NULL, needs, allows_mirrors, guards);
}

static bool pair_fits_grid(grid *g, const lw_touch *write, const lw_touch *other)
{
    if (g->spreads_root && is_provided_for(g->root, write, other))
        return true;
    for (size_t axis = 0; axis < g->rank; axis++) {
        lw_relation relation;
        if (relation_along(g, axis, write, other, &relation) &&
            !lw_are_independent(g->nest, relation, write, other, &g->needs)) {
            g->clash = (lw_pair){g->nest, relation, write, other, .wants_witness = true};
            return false;
        }
    }
    return true;
}

/* A thread's own memory must not be shared out along an axis, since the other threads would not see it. */
static bool own_memory_fits_grid(const grid *g, const lw_memory *memory)
{
    const lw_level *home = memory->base ? g_hash_table_lookup(g->nest->locals, memory->base->key) : NULL;
    LW_EACH(touch, memory->touches)
        for (size_t axis = 0; (*touch)->is_write && axis < g->rank; axis++) {
            const lw_level *spread = level_around(&g->axes[axis], (*touch)->level);
            if (spread && spread != g->nest->root && !lw_level_contains(spread, home))
                return false;
        }
    return true;
}

/* Where the values outlive the nest, the loop's last iteration must be known to leave them all. */
static bool has_scratch_at(const lw_loop *loop, const lw_array *wanted)
{
    if (wanted->is_storage && lw_is_watched(loop, wanted->root))
        return true;
    LW_EACH(guard, loop->guards)
        if (wanted->live_out && guard->kind == LW_GUARD_CONDITION)
            return false;
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH && !(*array)->is_scratch_by_guard &&
            (*array)->name == g_intern_string(wanted->name) && (*array)->root == wanted->root)
            return (*array)->live_out || !wanted->live_out;
    return false;
}

static bool has_one_last_thread(const grid *g)
{
    for (size_t axis = 0; axis < g->rank; axis++) {
        const lw_loop *loop = lw_loop_of(g->nest->facts, g->axes[axis].items[0]->stmt);
        bool is_uniform = g->axes[axis].items[0] == g->nest->root;
        if (g->axes[axis].count > 1 ||
            (!is_uniform && (!lw_most_trips(g->root, loop, &is_uniform) || !is_uniform)))
            return false;
    }
    return true;
}

/* A thread's copy serves if each loop on an axis uses the array afresh too, and nothing outside them does. */
static bool scratch_fits_grid(const grid *g, const lw_memory *memory)
{
    for (size_t axis = 0; axis < g->rank; axis++)
        LW_EACH(level, g->axes[axis])
            if (*level != g->nest->root &&
                !has_scratch_at(lw_loop_of(g->nest->facts, (*level)->stmt), &memory->array))
                return false;
    LW_EACH(touch, memory->touches)
        if (!is_on_every_axis(g, (*touch)->level))
            return false;
    return !memory->array.live_out || has_one_last_thread(g);
}

static bool memory_fits_grid(grid *g, const lw_memory *memory)
{
    if (memory->is_private)
        return own_memory_fits_grid(g, memory);
    if (!memory->array.is_written)
        return true;
    if (!memory->base || memory->array.role == LW_ARRAY_SCRATCH)
        return memory->base && g->spreads_root && scratch_fits_grid(g, memory);
    lw_touches touches = lw_distinct_touches(g->nest, memory);
    LW_EACH(write, touches) {
        if (!(*write)->is_write)
            continue;
        if (!is_on_every_axis(g, (*write)->level))
            return false;
        LW_EACH(other, touches)
            if ((!(*other)->is_write || other >= write) && !pair_fits_grid(g, *write, *other))
                return false;
    }
    return true;
}

static const lw_scalar *reduction_of(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->var == var && (*scalar)->role == LW_SCALAR_REDUCTION)
            return *scalar;
    return NULL;
}

static bool scalars_fit_axis(grid *g, const lw_loop *spread)
{
    LW_EACH(each, spread->scalars) {
        const lw_scalar *scalar = *each;
        g->scalar = scalar->name;
        bool is_fine = !scalar->var; /* a cell is judged as memory */
        if (scalar->role == LW_SCALAR_INDUCTION || scalar->role == LW_SCALAR_PRIVATE)
            is_fine = !scalar->live_out;
        else if (scalar->var && scalar->role == LW_SCALAR_REDUCTION && !scalar->key)
            is_fine = g->spreads_root && reduction_of(g->root, scalar->var);
        if (!is_fine || scalar->role == LW_SCALAR_COMPANION)
            return false;
    }
    return true;
}

/* An update outside an axis would be made by every thread along it. */
static bool root_scalars_fit_grid(grid *g)
{
    LW_EACH(usage, g->nest->usages) {
        if (!reduction_of(g->root, (*usage)->var))
            continue;
        g->scalar = (*usage)->var->name;
        LW_EACH(level, (*usage)->write_levels)
            if (!g->spreads_root || !is_on_every_axis(g, *level))
                return false;
    }
    LW_EACH(scalar, g->root->scalars) {
        g->scalar = (*scalar)->name;
        bool is_plain = (*scalar)->role == LW_SCALAR_INDUCTION || !(*scalar)->live_out;
        if (!g->spreads_root && !is_plain)
            return false;
    }
    return true;
}

/* A loop's entry expressions are evaluated where it stands, and so must be sound there without guards of its
 * own, which is so if the root's model counts it too. */
static bool add_axis_loop(grid *g, size_t axis, const lw_loop *loop)
{
    const lw_level *level = lw_level_of(g->nest, loop->stmt);
    if (!level || !level->is_exact || !loop->trips)
        return false;
    LW_PUSH(g->nest->arena, g->axes[axis], level);
    g->spreads_root |= level == g->nest->root;
    return true;
}

/* A thread marks the variables as unset at each of its points, and the root has the guards for that. */
static bool watches_alike(const grid *g, const lw_loop *spread)
{
    LW_EACH(watch, spread->watches)
        if (!g->spreads_root || !lw_is_watched(g->root, watch->var))
            return false;
    return spread->watches.count == g->root->watches.count;
}

static bool check_grid(grid *g, const lw_loops *axes, lw_guards *guards)
{
    const lw_loop *root = g->root;
    size_t rank = g->rank;
    for (size_t axis = 0; axis < rank; axis++)
        LW_EACH(loop, axes[axis])
            if (!add_axis_loop(g, axis, *loop))
                return false;
    if (g->spreads_root && !lw_is_independent(root))
        return false;
    lw_guards all = {0};
    LW_EACH(guard, root->guards)
        if (g->spreads_root)
            lw_add_guard(g->nest->facts->arena, &all, *guard);
    if (!g->spreads_root || rank > 1) {
        for (size_t axis = 0; axis < rank; axis++)
            LW_EACH(loop, axes[axis])
                if (lw_level_of(g->nest, (*loop)->stmt) != g->nest->root &&
                    (!watches_alike(g, *loop) || !scalars_fit_axis(g, *loop)))
                    return false;
        if (!root_scalars_fit_grid(g))
            return false;
        g->scalar = NULL;
        LW_EACH(memory, g->nest->memories) {
            g->memory = *memory;
            if (!memory_fits_grid(g, *memory))
                return false;
        }
        g->memory = NULL;
        if (!finish_guards(root, g, &g->needs, true, &all))
            return false;
    }
    *guards = all;
    return true;
}

bool lw_grid_is_legal(const lw_loop *root, const lw_loops *axes, size_t rank, lw_guards *guards)
{
    /* The verdict is all that the plainest grid needs, which spares building the model again. */
    if (rank == 1 && axes[0].count == 1 && axes[0].items[0] == root) {
        *guards = (lw_guards){0};
        LW_EACH(guard, root->guards)
            lw_add_guard(root->recipe->facts->arena, guards, *guard);
        return lw_is_independent(root) && bound_of(root, root).is_exact;
    }
    return check_grid(&(grid){.root = root, .nest = lw_nest_of(root), .rank = rank}, axes, guards);
}

static lw_reason lasting_clash(lw_arena *arena, const lw_pair *clash)
{
    lw_needs unused = {0};
    lw_reason reason = {.id = LW_REASON_BUDGET, .message = "The solver could not tell that they never do."};
    lw_test_pair(clash, &unused, &reason);
    reason.message =
        lw_format(arena, "Threads never wait for each other, and two of them %s share an element. %s",
                  reason.witness ? "would" : "may", reason.message);
    if (reason.witness) {
        lw_witness *copy = LW_NEW(arena, lw_witness);
        *copy = *reason.witness;
        const char **texts[] = {&copy->first_iteration, &copy->second_iteration, &copy->element,
                                &copy->given};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            *texts[i] = *texts[i] ? lw_strdup(arena, *texts[i]) : NULL;
        reason.witness = copy;
    }
    return reason;
}

lw_reason lw_why_not_grid(lw_arena *arena, const lw_loop *root, const lw_loops *axes, size_t rank)
{
    grid g = {.root = root, .nest = lw_nest_of(root), .rank = rank};
    lw_guards unused = {0};
    check_grid(&g, axes, &unused);
    if (g.clash.nest)
        return lasting_clash(arena, &g.clash);
    const char *message = "Its bounds or its pointers cannot be checked once, before the nest.";
    if (g.memory)
        message =
            lw_format(arena, "The nest needs all of its %s in one thread, or writes it outside these loops.",
                      g.memory->array.name);
    else if (g.scalar)
        message = lw_format(
            arena, "Each thread would hold only its own part of %s, and the nest needs the whole.", g.scalar);
    return (lw_reason){.id = LW_REASON_CARRIED_SCALAR, .at = root->stmt->origin.range, .message = message};
}

static bool is_taken_as_fixed(const lw_memory *memory)
{
    LW_EACH(touch, memory->touches)
        if ((*touch)->is_pure)
            return true;
    return false;
}

bool lw_one_thread_is_legal(const lw_loop *root, lw_guards *guards)
{
    lw_nest *nest = lw_nest_of(root);
    lw_needs needs = {0};
    lw_guards made = {0};
    const lw_needs *lists[] = {&nest->separations, &nest->neighbours};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(need, *lists[i])
            if (need->kind != LW_GUARD_DISJOINT || is_taken_as_fixed(need->first) ||
                is_taken_as_fixed(need->second))
                LW_PUSH(nest->arena, needs, *need);
    if (!nest->is_separated || !lw_make_guards(nest, &needs, &made))
        return false;
    lw_add_lasting_guards(nest, root, &made, guards);
    return true;
}

static bool has_scratch(const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return true;
    return false;
}

static bool memory_fits_inner(lw_nest *nest, const lw_memory *memory, const lw_loop *inner, lw_needs *needs)
{
    const lw_level *level = lw_level_of(nest, inner->stmt);
    if (!memory->array.is_written ||
        (memory->is_private && memory->base &&
         lw_level_contains(level, g_hash_table_lookup(nest->locals, memory->base->key))))
        return true;
    lw_relation carried = {level, level, .shared_depth = level->depth - 1};
    lw_touches touches = lw_distinct_touches(nest, memory);
    LW_EACH(write, touches)
        LW_EACH(other, touches)
            if ((*write)->is_write && (!(*other)->is_write || other >= write) &&
                lw_level_contains(level, (*write)->level) && lw_level_contains(level, (*other)->level) &&
                !is_provided_for(inner, *write, *other) &&
                (!memory->base || !lw_are_independent(nest, carried, *write, *other, needs)))
                return false;
    return true;
}

bool lw_inner_is_independent(const lw_loop *root, const lw_loop *inner, lw_guards *guards)
{
    lw_nest *nest = lw_nest_of(root);
    const lw_level *level = lw_level_of(nest, inner->stmt);
    lw_needs needs = {0};
    if (!lw_is_independent(inner) || !level || !level->is_exact || inner->watches.count ||
        root->watches.count || inner->has_rivals)
        return false;
    LW_EACH(scalar, inner->scalars)
        if ((*scalar)->place->type->kind == LW_TYPE_RECORD)
            return false;
    if (inner->guards.count == 0)
        return true;
    LW_EACH(memory, nest->memories)
        if (has_scratch(inner) || !memory_fits_inner(nest, *memory, inner, &needs))
            return false;
    return lw_finish_guards(root, &needs, false, guards);
}
