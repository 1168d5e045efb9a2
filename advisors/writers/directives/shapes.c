#include "advisors/writers/directives/shapes.h"

#include "advisors/planner.h"
#include "ir/tree.h"

#include <string.h>

enum { ROWS_OF_SUMS = 4, ROWS_OF_TERMS = 64, SHORTEST_SUM = 16, FEWEST_THREADS = 1 << 15 };

bool lw_is_lifted(const lw_shape *shape, const lw_stmt *stmt)
{
    LW_EACH(loop, shape->lifted)
        if ((*loop)->stmt == stmt)
            return true;
    return false;
}

static bool holds_lifted(const lw_shape *shape, const lw_stmt *stmt)
{
    LW_EACH(loop, shape->lifted)
        if (lw_stmt_contains(stmt, (*loop)->stmt))
            return true;
    return false;
}

/* ---- What can be laid out again ---- */

typedef struct {
    const lw_construct *construct;
    const lw_shape *shape;
    bool failed;
} inspection;

/* Only blocks and loops are taken apart, and each of their parts needs a text of its own. */
static bool inspect_layout(const lw_stmt *stmt, void *data)
{
    inspection *at = data;
    const lw_loop *loop = lw_loop_of(at->construct->plan->loops, stmt);
    bool is_apart = holds_lifted(at->shape, stmt);
    LW_EACH(each, at->shape->registers)
        is_apart |= lw_stmt_contains(stmt, each->loop->stmt);
    if (stmt->parent->init == stmt)
        return false;
    at->failed |= !lw_can_surround(stmt) ||
                  (is_apart && (loop ? !lw_header_length(loop)
                                     : stmt->kind != LW_STMT_BLOCK || stmt->text || stmt->origin.from_macro));
    return is_apart;
}

static bool inspect_jump(const lw_stmt *stmt, void *data)
{
    inspection *at = data;
    at->failed |= stmt->kind == LW_STMT_GOTO || (stmt->target && lw_is_lifted(at->shape, stmt->target));
    return true;
}

static bool can_lay_out(const lw_construct *construct, const lw_shape *shape)
{
    const lw_loop *root = construct->region->loop;
    const lw_range *range = &root->stmt->origin.range;
    inspection at = {construct, shape, false};
    lw_walk_stmt(root->stmt, &(lw_visitor){.stmt = inspect_layout, .data = &at});
    lw_walk_stmt(root->stmt, &(lw_visitor){.stmt = inspect_jump, .data = &at});
    /* A header's text comes once for each unit. */
    return !at.failed && !construct->unreached.count && lw_can_copy_loop(root) &&
           range->file == root->stmt->function->unit->file &&
           !g_strstr_len(range->file->text + range->begin, range->end - range->begin, "__LINE__");
}

/* ---- Axes ---- */

static bool have_same_header(const lw_loop *a, const lw_loop *b)
{
    const lw_range *first = &a->stmt->origin.range, *second = &b->stmt->origin.range;
    uint32_t length = lw_header_length(a);
    return length && length == lw_header_length(b) && a->trips && b->trips &&
           lw_same_expr(a->trips, b->trips) &&
           !memcmp(first->file->text + first->begin, second->file->text + second->begin, length);
}

typedef struct {
    const lw_loops *axis;
    bool found;
} name_search;

static bool is_outside_axis(const lw_stmt *stmt, void *data)
{
    name_search *search = data;
    LW_EACH(loop, *search->axis)
        if ((*loop)->stmt == stmt)
            return false;
    LW_EACH(var, stmt->vars)
        search->found |= g_str_equal((*var)->name, search->axis->items[0]->index->name);
    return true;
}

static bool find_index_name(const lw_expr *expr, void *data)
{
    name_search *search = data;
    search->found |=
        expr->kind == LW_EXPR_VAR && g_str_equal(expr->var->name, search->axis->items[0]->index->name);
    return true;
}

/* One header is to stand for all the loops of the axis, around the whole nest. */
static bool check_axis(lw_construct *construct, const lw_loops *axis)
{
    const lw_loop *root = construct->region->loop, *model = axis->items[0];
    LW_EACH(each, *axis) {
        const lw_loop *loop = *each;
        if (!lw_check_form(construct, loop, root))
            return false;
        if (!have_same_header(loop, model))
            return lw_refuse(construct,
                             "the loops at lines %u and %u can become one only if their headers are alike",
                             lw_line_of(model), lw_line_of(loop));
        LW_EACH(scalar, loop->scalars)
            if (loop != root &&
                ((*scalar)->live_out || (*scalar != loop->index && (*scalar)->role != LW_SCALAR_PRIVATE)))
                return lw_refuse(construct, "%s keeps the loop at line %u from moving outwards",
                                 (*scalar)->name, lw_line_of(loop));
    }
    name_search search = {axis, false};
    lw_walk_stmt(root->stmt, &(lw_visitor){is_outside_axis, find_index_name, &search});
    return !search.found ||
           lw_refuse(construct, "the loop at line %u cannot move outwards, since %s is used beside it",
                     lw_line_of(model), model->index->name);
}

bool lw_lift_axes(lw_construct *construct, const lw_kernel *kernel)
{
    lw_shape *shape = LW_NEW(construct->arena, lw_shape);
    construct->is_reordered = true;
    for (size_t axis = kernel->rank; axis-- > 0;) {
        if (!check_axis(construct, &kernel->axes[axis]))
            return false;
        LW_PUSH(construct->arena, construct->nest, kernel->axes[axis].items[0]);
        LW_EACH(loop, kernel->axes[axis])
            LW_PUSH(construct->arena, shape->lifted, *loop);
    }
    LW_EACH(loop, construct->nest)
        LW_EACH(other, construct->nest)
            if (*loop != *other && !lw_can_write_expr((*loop)->trips, (*other)->stmt->body))
                return lw_refuse(construct, "the header of the loop at line %u cannot be moved",
                                 lw_line_of(*loop));
    construct->shape = shape;
    return can_lay_out(construct, shape) ||
           lw_refuse(
               construct,
               "its inner loops would have to move outwards, past a branch, a jump, a macro or a # line");
}

/* ---- Registers ---- */

static bool is_lifted_index(const lw_shape *shape, const lw_var *var)
{
    LW_EACH(loop, shape->lifted)
        if ((*loop)->index->var == var)
            return true;
    return false;
}

/* Whether one thread finds the same address all through the loop. */
static bool stays_put(const lw_construct *construct, const lw_shape *shape, const lw_expr *part,
                      const lw_loop *loop)
{
    lw_program_facts *facts = construct->plan->whole;
    if (part->kind == LW_EXPR_VAR)
        return is_lifted_index(shape, part->var) || !lw_may_assign(loop->stmt, part->var);
    if (part->kind == LW_EXPR_LOAD && lw_objects_may_overlap(lw_effects_of_expr(facts, part)->reads,
                                                             lw_effects_of_stmt(facts, loop->stmt)->writes))
        return false;
    LW_EACH(operand, part->operands)
        if (!stays_put(construct, shape, *operand, loop))
            return false;
    return part->kind != LW_EXPR_CALL && part->kind != LW_EXPR_ASSIGN && part->kind != LW_EXPR_STEP &&
           part->kind != LW_EXPR_STATEMENTS && part->kind != LW_EXPR_OPAQUE;
}

static bool are_kept_apart(const lw_construct *construct, const lw_array *a, const lw_array *b)
{
    const lw_datum *first = lw_datum_of(construct, a), *second = lw_datum_of(construct, b);
    LW_EACH(guard, construct->guards)
        if (guard->kind == LW_GUARD_DISJOINT && !guard->same_is_safe) {
            const lw_datum *one = lw_datum_of(construct, guard->first),
                           *other = lw_datum_of(construct, guard->second);
            if ((one == first && other == second) || (one == second && other == first))
                return true;
        }
    return first && second && lw_are_apart(construct, first, second);
}

static bool can_replace(const lw_expr *use, const lw_stmt *within)
{
    const lw_range *at = &use->origin.range, *around = &within->origin.range;
    return use->origin.exact && at->file == around->file && at->begin >= around->begin &&
           at->end <= around->end && !memchr(at->file->text + at->begin, '\n', at->end - at->begin) &&
           use->type->name && !use->type->is_volatile &&
           (use->type->kind == LW_TYPE_FLOAT || use->type->kind == LW_TYPE_INT) &&
           !(use->kind == LW_EXPR_MEMBER && use->field->bit_width);
}

/* Two uses may be written alike and mean different indices, if each of an axis's loops declares its own. */
static bool have_same_text(const lw_expr *a, const lw_expr *b)
{
    const lw_range *first = &a->origin.range, *second = &b->origin.range;
    return first->end - first->begin == second->end - second->begin &&
           !memcmp(first->file->text + first->begin, second->file->text + second->begin,
                   first->end - first->begin);
}

/* The nearest statement around it that is no block, and will still be there. */
static const lw_stmt *holder_of(const lw_shape *shape, const lw_stmt *stmt)
{
    do
        stmt = stmt->parent;
    while (stmt->parent && (stmt->kind == LW_STMT_BLOCK || lw_is_lifted(shape, stmt)));
    return stmt;
}

static bool is_plain_store(const lw_access *access)
{
    const lw_expr *expr = access->stmt->kind == LW_STMT_EXPR ? access->stmt->expr : NULL;
    return access->is_write && expr && expr->kind == LW_EXPR_ASSIGN && lw_operand(expr, 0) == access->place &&
           !access->is_conditional;
}

static bool is_sure_to_run(const lw_construct *construct, const lw_loop *loop)
{
    int64_t trips = 0;
    return lw_constant_value(construct->plan->whole, loop->trips, &trips) && trips > 0;
}

static bool is_stored_beside(const lw_construct *construct, const lw_shape *shape, const lw_register *kept)
{
    LW_EACH(access, construct->region->loop->accesses)
        if (is_plain_store(access) && holder_of(shape, access->stmt) == holder_of(shape, kept->loop->stmt) &&
            can_replace(access->place, access->stmt) && have_same_text(access->place, kept->place) &&
            stays_put(construct, shape, kept->place, construct->region->loop))
            return true;
    return false;
}

/* Whether nothing else in the loop can be the element that `store` writes. It collects the uses. */
static bool is_alone(const lw_construct *construct, const lw_access *store, lw_register *kept)
{
    LW_EACH(access, construct->region->loop->accesses) {
        if (!lw_stmt_contains(kept->loop->stmt, access->stmt))
            continue;
        if (access->array != store->array) {
            if (!are_kept_apart(construct, access->array, store->array))
                return false;
            continue;
        }
        if (access->stmt == kept->loop->stmt || !can_replace(access->place, access->stmt) ||
            !lw_same_expr(access->place, store->place))
            return false;
        bool is_known = false;
        LW_EACH(use, kept->uses)
            is_known |= *use == access->place;
        if (!is_known)
            LW_PUSH(construct->arena, kept->uses, access->place);
    }
    return true;
}

static void try_register(const lw_construct *construct, lw_shape *shape, const lw_access *store)
{
    const lw_loop *root = construct->region->loop;
    const lw_datum *datum = lw_datum_of(construct, store->array);
    const lw_stmt *holder = holder_of(shape, store->stmt);
    lw_register kept = {lw_loop_of(construct->plan->loops, holder), .place = store->place};
    if (!kept.loop || !lw_stmt_contains(root->stmt, holder) || !kept.loop->trips || !datum ||
        datum->is_private || !is_plain_store(store) || !lw_can_write_expr(kept.loop->trips, holder) ||
        !stays_put(construct, shape, store->place, kept.loop) || !is_alone(construct, store, &kept))
        return;
    LW_EACH(atomic, construct->atomics)
        if (lw_stmt_contains(holder, *atomic) || (*atomic)->function != holder->function)
            return;
    LW_EACH(other, shape->registers)
        if (other->loop == kept.loop && lw_same_expr(other->place, kept.place))
            return;
    kept.needs_a_trip = !is_sure_to_run(construct, kept.loop) && !is_stored_beside(construct, shape, &kept);
    LW_PUSH(construct->arena, shape->registers, kept);
    if (!can_lay_out(construct, shape))
        shape->registers.count--;
}

/* ---- Bands ---- */

static void flatten(lw_arena *arena, const lw_shape *shape, const lw_stmt *stmt, lw_stmts *into)
{
    if (lw_is_lifted(shape, stmt))
        flatten(arena, shape, stmt->body, into);
    else if (stmt->kind != LW_STMT_BLOCK || stmt->origin.from_macro)
        LW_PUSH(arena, *into, stmt);
    else
        LW_EACH(child, stmt->children)
            flatten(arena, shape, *child, into);
}

static const char *operand_text(lw_arena *arena, const lw_expr *expr)
{
    const lw_range *at = &expr->origin.range;
    if (!expr->origin.exact || !at->file || !at->file->text)
        return NULL;
    const char *text = lw_format(arena, "%.*s", (int)(at->end - at->begin), at->file->text + at->begin);
    bool is_word =
        g_regex_match_simple("^\\w+$", text, G_REGEX_RAW, 0) && lw_skip_casts(expr)->kind != LW_EXPR_BINARY;
    return is_word ? text : lw_format(arena, "(%s)", text);
}

/* The first axis must be `for (i = first; i < bound; i++)`. */
static bool read_band_header(const lw_construct *construct, lw_shape *shape)
{
    const lw_loop *loop = construct->nest.items[0];
    const lw_stmt *stmt = loop->stmt;
    const lw_var *index = loop->index->var;
    if (construct->depth != 2 || construct->outer.reductions.count || stmt->expr->op != LW_OP_LT ||
        stmt->step->kind != LW_EXPR_STEP || lw_loaded_variable(lw_operand(stmt->expr, 0)) != index ||
        lw_loads_memory(stmt->expr))
        return false;
    shape->first =
        operand_text(construct->arena, stmt->init->expr ? lw_operand(stmt->init->expr, 1) : index->init);
    shape->bound = operand_text(construct->arena, lw_operand(stmt->expr, 1));
    return shape->first && shape->bound;
}

static bool uses_axis(const lw_construct *construct, const lw_shape *shape, const lw_expr *expr, size_t axis)
{
    LW_EACH(loop, shape->lifted)
        if (g_str_equal((*loop)->index->name, construct->nest.items[axis]->index->name) &&
            lw_mentions(expr, (*loop)->index->var))
            return true;
    return false;
}

typedef struct {
    lw_arena *arena;
    const lw_expr *sum, *allowed; /* the place that is added into, and the one assignment that may be there */
    lw_exprs uses;
    bool failed;
} step_search;

static bool inspect_step(const lw_expr *expr, void *data)
{
    step_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    bool assigns = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    search->failed |=
        expr->kind == LW_EXPR_STATEMENTS || (callee && callee->body) ||
        (assigns && expr != search->allowed && (search->allowed || lw_named_var(lw_operand(expr, 0))) &&
         (search->allowed || !lw_same_expr(lw_operand(expr, 0), search->sum)));
    if (lw_same_expr(expr, search->sum))
        LW_PUSH(search->arena, search->uses, expr);
    return true;
}

/* One assignment, which changes nothing else. */
static bool read_step(const lw_construct *construct, lw_shape *shape, const lw_stmt *stmt)
{
    lw_stmts parts = {0};
    flatten(construct->arena, shape, stmt, &parts);
    if (parts.count != 1 || parts.items[0]->kind != LW_STMT_EXPR ||
        parts.items[0]->expr->kind != LW_EXPR_ASSIGN)
        return false;
    shape->step = parts.items[0];
    step_search search = {construct->arena, lw_operand(shape->step->expr, 0), .allowed = shape->step->expr};
    lw_walk_stmt(shape->step, &(lw_visitor){.expr = inspect_step, .data = &search});
    LW_EACH(use, search.uses)
        search.failed |= !can_replace(*use, shape->step);
    shape->sum.place = search.sum;
    shape->sum.uses = search.uses;
    return !search.failed && lw_can_surround(shape->step);
}

static bool try_bands_of_terms(const lw_construct *construct, lw_shape *shape)
{
    const lw_loop *root = construct->region->loop;
    if (construct->atomics.count != 1 || root->updates.count != 1 ||
        root->updates.items[0].combine != LW_COMBINE_SUM || !read_step(construct, shape, root->stmt) ||
        shape->step != construct->atomics.items[0])
        return false;
    const lw_expr *place = shape->sum.place;
    return !uses_axis(construct, shape, place, 0) && uses_axis(construct, shape, place, 1) &&
           (shape->step->expr->op == LW_OP_NONE ? 2 : 1) == shape->sum.uses.count &&
           (place->type->kind == LW_TYPE_FLOAT || lw_is_integer(lw_operand(shape->step->expr, 1)->type));
}

/* No variable but the sum may pass from one part of the body to another. */
static bool read_side(const lw_construct *construct, const lw_shape *shape, const lw_stmt *stmt,
                      bool is_before)
{
    step_search search = {construct->arena, .sum = shape->sum.place};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = inspect_step, .data = &search});
    bool declares_sum =
        is_before && stmt->vars.count == 1 && stmt->vars.items[0] == lw_named_var(shape->sum.place);
    return !search.failed && lw_can_surround(stmt) && (stmt->kind == LW_STMT_EXPR || declares_sum);
}

static bool shares_a_load(const lw_construct *construct, const lw_shape *shape)
{
    LW_EACH(access, construct->region->loop->accesses)
        if (access->stmt == shape->step && !access->is_write &&
            !uses_axis(construct, shape, access->place, 0) && uses_axis(construct, shape, access->place, 1) &&
            lw_changes_within(access->place, shape->sum.loop) &&
            lw_mentions(access->place, shape->sum.loop->index->var))
            return true;
    return false;
}

static bool is_known_to_be_small(const lw_construct *construct, const lw_loop *sum)
{
    int64_t terms = 0, rows = 0, columns = 0;
    lw_program_facts *facts = construct->plan->whole;
    return (lw_constant_value(facts, sum->trips, &terms) && terms < SHORTEST_SUM) ||
           (lw_constant_value(facts, construct->nest.items[0]->trips, &rows) &&
            lw_constant_value(facts, construct->nest.items[1]->trips, &columns) &&
            (double)rows * (double)columns < ROWS_OF_SUMS * FEWEST_THREADS);
}

static bool try_bands_of_sums(const lw_construct *construct, lw_shape *shape)
{
    lw_stmts parts = {0};
    flatten(construct->arena, shape, construct->region->loop->stmt, &parts);
    LW_EACH(part, parts)
        if (!shape->sum.loop && lw_is_loop(*part))
            shape->sum.loop = lw_loop_of(construct->plan->loops, *part);
        else if (shape->sum.loop)
            LW_PUSH(construct->arena, shape->after, *part);
        else
            LW_PUSH(construct->arena, shape->before, *part);
    const lw_loop *loop = shape->sum.loop;
    if (!loop || construct->atomics.count || !loop->trips || !loop->index || !lw_header_length(loop) ||
        loop->stmt->kind != LW_STMT_FOR || uses_axis(construct, shape, loop->trips, 0) ||
        uses_axis(construct, shape, loop->index->value, 0) || lw_loads_memory(loop->trips) ||
        !read_step(construct, shape, loop->stmt->body))
        return false;
    LW_EACH(scalar, loop->scalars)
        if (*scalar == loop->index
                ? (*scalar)->live_out
                : (*scalar)->var && !is_lifted_index(shape, (*scalar)->var) &&
                      ((*scalar)->var != lw_named_var(shape->sum.place) || (*scalar)->initial))
            return false;
    bool is_fit = shape->sum.place->kind == LW_EXPR_VAR ? !lw_mentions(loop->trips, shape->sum.place->var)
                                                        : shape->registers.count == 1;
    shape->sum.needs_a_trip = shape->registers.count && shape->registers.items[0].needs_a_trip;
    LW_EACH(stmt, shape->before)
        is_fit &= read_side(construct, shape, *stmt, true) && !shape->sum.needs_a_trip;
    LW_EACH(stmt, shape->after)
        is_fit &= read_side(construct, shape, *stmt, false) && !shape->sum.needs_a_trip;
    return is_fit && shares_a_load(construct, shape) && !is_known_to_be_small(construct, loop);
}

static void try_bands(const lw_construct *construct, lw_shape *shape)
{
    lw_shape banded = *shape;
    if (construct->depth != 2 || !read_band_header(construct, &banded))
        return;
    banded.banding = try_bands_of_terms(construct, &banded)  ? LW_BANDS_OF_TERMS
                     : try_bands_of_sums(construct, &banded) ? LW_BANDS_OF_SUMS
                                                             : LW_NO_BANDS;
    banded.band = banded.banding == LW_BANDS_OF_SUMS ? ROWS_OF_SUMS : ROWS_OF_TERMS;
    if (banded.banding)
        *shape = banded;
}

/* ---- The whole ---- */

void lw_improve_shape(lw_construct *construct)
{
    if (construct->refusal || construct->dialect == LW_HOST_THREADS || !construct->depth ||
        construct->lanes.count || construct->is_recounted || construct->inductions.count ||
        construct->last_values.count || construct->outer.cells.count)
        return;
    lw_shape *shape = LW_NEW(construct->arena, lw_shape);
    if (construct->shape)
        *shape = *construct->shape;
    for (size_t i = 0; i < construct->depth && !construct->shape; i++)
        LW_PUSH(construct->arena, shape->lifted, construct->nest.items[i]);
    if (!can_lay_out(construct, shape))
        return;
    LW_EACH(access, construct->region->loop->accesses)
        if (access->is_write)
            try_register(construct, shape, access);
    try_bands(construct, shape);
    if (!shape->registers.count && !shape->banding)
        return;
    construct->shape = shape;
    construct->has_two_versions |= construct->guards.count > 0;
}

const char *lw_shape_text(const lw_construct *construct)
{
    const lw_shape *shape = construct->shape;
    const char *index = construct->nest.items[0]->index->name;
    if (shape->banding == LW_BANDS_OF_SUMS)
        return lw_format(construct->arena, " Each takes %d values of %s, whose sums share its loads.",
                         shape->band, index);
    if (shape->banding == LW_BANDS_OF_TERMS)
        return lw_format(construct->arena, " Each adds up %d values of %s before its atomic update.",
                         shape->band, index);
    return shape->registers.count ? " A variable stands in for an element that an inner loop keeps changing."
                                  : "";
}
