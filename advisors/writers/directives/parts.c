#include "advisors/writers/directives/parts.h"

#include "ir/print.h"
#include "ir/tree.h"

/* What parts hand out lies on the stack, and a work array may take 256 MiB in all. */
enum { PARTS_ON_DEVICE = 8192, PARTS_ON_HOST = 256, WORK_BYTES = 1 << 28 };

/* ---- Reading ---- */

static bool leads(const lw_loop *loop, const lw_scalar *scalar)
{
    LW_EACH(other, loop->scalars)
        if ((*other)->leader == scalar)
            return true;
    return scalar->key;
}

bool lw_is_picked(const lw_loop *loop, const lw_scalar *scalar)
{
    return scalar->role == LW_SCALAR_COMPANION ||
           (scalar->role == LW_SCALAR_REDUCTION && leads(loop, scalar)) ||
           (scalar->role == LW_SCALAR_PRIVATE && scalar->live_out && !scalar->always_assigned);
}

static bool needs_slices(const lw_construct *construct, const lw_array *array)
{
    return array->role == LW_ARRAY_SCRATCH &&
           (!array->is_storage || (array->root->type->size < 0 && construct->dialect != LW_HOST_THREADS));
}

bool lw_wants_parts(const lw_construct *construct)
{
    const lw_loop *loop = construct->region->loop;
    LW_EACH(scalar, loop->scalars)
        if (lw_is_picked(loop, *scalar))
            return true;
    LW_EACH(array, loop->arrays)
        if (needs_slices(construct, *array))
            return true;
    return false;
}

typedef struct {
    const lw_loop *loop;
    bool failed;
} key_search;

static bool inspect_key(const lw_expr *expr, void *data)
{
    key_search *search = data;
    search->failed |= expr->kind == LW_EXPR_VAR && !lw_is_visible(expr->var, search->loop->stmt);
    return true;
}

static bool can_write_key(const lw_loop *loop, const lw_scalar *scalar)
{
    key_search search = {loop, !scalar->key->type->name};
    lw_walk_expr(scalar->key, &(lw_visitor){.expr = inspect_key, .data = &search});
    return !search.failed;
}

/* An extreme must be assigned only when it is passed, as the place that goes with it is. */
static bool is_plainly_set(const lw_loop *loop, const lw_scalar *scalar)
{
    LW_EACH(write, scalar->writes) {
        const lw_stmt *stmt = lw_statement_of(loop->stmt, *write);
        if (!stmt || !lw_can_surround(stmt) || lw_operand(*write, 0)->kind != LW_EXPR_VAR ||
            (scalar->role == LW_SCALAR_REDUCTION &&
             ((*write)->op != LW_OP_NONE || lw_mentions(lw_operand(*write, 1), scalar->var))))
            return false;
    }
    return true;
}

bool lw_read_picked(lw_construct *construct, const lw_scalar *scalar)
{
    const lw_loop *loop = construct->region->loop;
    const lw_type *type = scalar->place->type;
    bool is_follower = scalar->role == LW_SCALAR_COMPANION;
    if (!scalar->var || !type->name || type->kind == LW_TYPE_OPAQUE ||
        (scalar->key && !can_write_key(loop, scalar)) || (!is_follower && !is_plainly_set(loop, scalar)))
        return lw_refuse(
            construct,
            "%s comes from one of the iterations, which can be found only for a number that has a variable "
            "and plain assignments of its own",
            scalar->name);
    LW_PUSH(construct->arena, construct->picks, scalar);

    return true;
}

bool lw_read_work_array(lw_construct *construct, lw_datum *datum)
{
    const lw_loop *loop = construct->region->loop;
    const lw_array *array = datum->array;
    const lw_range *at = &loop->stmt->origin.range;
    const lw_expr *pointer = datum->whole.pointer;
    bool is_local = pointer && array->root && lw_is_automatic(array->root) && !array->table &&
                    pointer->kind != LW_EXPR_ADDRESS && lw_operand(pointer, 0)->kind == LW_EXPR_VAR;
    /* Our pointer hides the user's, and would have another size. */
    if (!is_local || array->live_out || !array->low || !pointer->type->target->name ||
        pointer->type->target->size <= 0 || lw_may_assign(loop->stmt, array->root) ||
        !lw_can_write_expr(array->low, loop->stmt) || !lw_can_write_expr(array->high, loop->stmt) ||
        lw_sum_of(construct->arena, array->low).count ||
        g_strstr_len(at->file->text + at->begin, at->end - at->begin, "sizeof"))
        return lw_refuse(
            construct,
            "each iteration needs its own %s, which it can get only if that is a local variable, its "
            "subscripts start at 0 and tell its length, and nothing reads it afterwards",
            array->name);
    datum->is_sliced = true;
    return true;
}

/* ---- Writing ---- */

static int most_parts(const lw_construct *construct)
{
    return construct->dialect == LW_HOST_THREADS ? PARTS_ON_HOST : PARTS_ON_DEVICE;
}

static const lw_line_cause *cause_of(const lw_construct *construct)
{
    return construct->picks.count
               ? lw_loop_cause(
                     construct, "last-value",
                     "No clause can tell which iteration a value came from, so each part hands out its own.")
               : lw_loop_cause(
                     construct, "directives",
                     "No clause gives a thread an array of this length, so each part gets a slice of one.");
}

static const char *element_name(const lw_datum *datum)
{
    return datum->whole.pointer->type->target->name;
}

static void size_slices(const lw_construct *construct, const lw_datum *datum, lw_pragma_lines *lines)
{
    lw_arena *arena = construct->arena;
    const char *name = datum->array->name;
    lw_sum bytes = lw_sum_of(arena, datum->array->high);
    int64_t size = datum->whole.pointer->type->target->size;
    lw_add_line(arena, lines, cause_of(construct), "const long lw_%s_length = %s ? %s : 1;", name,
                lw_positive_text(arena, bytes),
                lw_sum_text(arena, lw_round_quotient(arena, bytes, lw_constant_sum(arena, size), true)));
    lw_add_line(arena, lines, cause_of(construct),
                "while (lw_parts > 1 && lw_parts * lw_%s_length > %" G_GINT64_FORMAT ")\n    lw_parts /= 2;",
                name, WORK_BYTES / size);
}

static void declare_picks(const lw_construct *construct, lw_pragma_lines *lines)
{
    lw_arena *arena = construct->arena;
    const lw_line_cause *why = cause_of(construct);
    lw_add_line(arena, lines, why, "struct {");
    LW_EACH(each, construct->picks) {
        const lw_scalar *pick = *each;
        if (!pick->leader)
            lw_add_line(arena, lines, why, "long lw_when_%s;", pick->name);
        if (pick->key)
            lw_add_line(arena, lines, why, "%s lw_key_%s;", pick->key->type->name, pick->name);
        lw_add_line(arena, lines, why, "%s %s;", pick->var->type->name, pick->name);
    }
    lw_add_line(arena, lines, why, "} lw_found[%d];", most_parts(construct));
    LW_EACH(pick, construct->picks)
        if ((*pick)->role == LW_SCALAR_REDUCTION)
            lw_add_line(arena, lines, why, "const %s %s = %s;", (*pick)->var->type->name,
                        lw_first_name(arena, (*pick)->var), (*pick)->name);
}

void lw_prepare_parts(const lw_construct *construct, lw_pragma_lines *before)
{
    lw_arena *arena = construct->arena;
    const lw_line_cause *why = cause_of(construct);
    lw_add_comment(arena, before, why);
    lw_add_line(arena, before, why, "long lw_parts = lw_trips < %d ? lw_trips : %d;", most_parts(construct),
                most_parts(construct));
    if (construct->picks.count)
        declare_picks(construct, before);
    LW_EACH(datum, construct->data)
        if (datum->is_sliced)
            size_slices(construct, datum, before);
    LW_EACH(datum, construct->data) {
        const char *name = datum->array->name;
        if (datum->is_sliced)
            lw_add_line(arena, before, why,
                        "%s *lw_%s_slices = __builtin_malloc(lw_parts * lw_%s_length * sizeof(%s));\n"
                        "if (!lw_%s_slices)\n    __builtin_abort();",
                        element_name(datum), name, name, element_name(datum), name);
    }
}

void lw_add_part_clauses(const lw_construct *construct, lw_data_clauses *clauses)
{
    lw_arena *arena = construct->arena;
    if (construct->picks.count)
        LW_PUSH(arena, clauses->sections[LW_COPY_OUT], "lw_found[0:lw_parts]");
    LW_EACH(datum, construct->data)
        if (datum->is_sliced)
            LW_PUSH(arena, clauses->sections[LW_CREATE],
                    lw_format(arena, "lw_%s_slices[0:lw_parts * lw_%s_length]", datum->array->name,
                              datum->array->name));
}

void lw_open_parts(const lw_construct *construct, lw_pragma_lines *before)
{
    lw_arena *arena = construct->arena;
    const lw_line_cause *why = cause_of(construct);
    lw_add_line(arena, before, why, "for (long lw_part = 0; lw_part < lw_parts; lw_part++) {");
    LW_EACH(datum, construct->data) {
        const char *name = datum->array->name;
        if (datum->is_sliced)
            lw_add_line(arena, before, why, "%s *const %s = lw_%s_slices + lw_part * lw_%s_length;",
                        element_name(datum), name, name, name);
    }
    LW_EACH(pick, construct->picks) {
        if (!(*pick)->leader)
            lw_add_line(arena, before, why, "long lw_when_%s = -1;", (*pick)->name);
        lw_add_line(arena, before, why, "%s %s = %s;", (*pick)->var->type->name, (*pick)->name,
                    (*pick)->role == LW_SCALAR_REDUCTION ? lw_first_name(arena, (*pick)->var) : "0");
    }
}

/* On a device, threads side by side should touch memory side by side. On the host each keeps to its own. */
const char *lw_part_header(const lw_construct *construct)
{
    return construct->dialect == LW_HOST_THREADS
               ? "for (long lw_trip = lw_part * lw_trips / lw_parts; lw_trip < (lw_part + 1) * lw_trips / "
                 "lw_parts; lw_trip++)"
               : "for (long lw_trip = lw_part; lw_trip < lw_trips; lw_trip += lw_parts)";
}

/* The condition that the part in hand has done better than the one chosen so far. */
static const char *is_better(lw_arena *arena, const lw_scalar *pick)
{
    const char *order =
        lw_format(arena, "lw_found[lw_part].lw_when_%s %s lw_found[lw_chosen].lw_when_%s", pick->name,
                  pick->role == LW_SCALAR_PRIVATE || pick->last_wins ? ">" : "<", pick->name);
    if (pick->role == LW_SCALAR_PRIVATE)
        return order;
    const char *value = pick->key ? lw_format(arena, "lw_key_%s", pick->name) : pick->name;
    return lw_format(arena,
                     "lw_found[lw_part].%s %s lw_found[lw_chosen].%s ||\n     (lw_found[lw_part].%s == "
                     "lw_found[lw_chosen].%s &&\n      %s)",
                     value, pick->combine == LW_COMBINE_MAX ? ">" : "<", value, value, value, order);
}

static void choose_part(const lw_construct *construct, const lw_scalar *pick, lw_pragma_lines *lines)
{
    lw_arena *arena = construct->arena;
    const lw_line_cause *why =
        lw_loop_cause(construct, "last-value", "The host picks the part whose value would have stayed.");
    lw_add_line(arena, lines, why, "for (long lw_part = 0, lw_chosen = -1; lw_part < lw_parts; lw_part++) {");
    lw_add_line(arena, lines, why, "if (lw_found[lw_part].lw_when_%s >= 0 &&\n    (lw_chosen < 0 || %s)) {",
                pick->name, is_better(arena, pick));
    lw_add_line(arena, lines, why, "lw_chosen = lw_part;");
    LW_EACH(other, construct->picks)
        if (*other == pick || (*other)->leader == pick)
            lw_add_line(arena, lines, why, "%s = lw_found[lw_part].%s;", (*other)->name, (*other)->name);
    lw_add_line(arena, lines, why, "}\n}");
}

void lw_close_parts(const lw_construct *construct, lw_pragma_lines *after)
{
    lw_arena *arena = construct->arena;
    const lw_line_cause *why = cause_of(construct);
    LW_EACH(each, construct->picks) {
        const char *name = (*each)->name;
        if (!(*each)->leader)
            lw_add_line(arena, after, why, "lw_found[lw_part].lw_when_%s = lw_when_%s;", name, name);
        /* The first value may be no valid index. */
        if ((*each)->key)
            lw_add_line(arena, after, why, "lw_found[lw_part].lw_key_%s = lw_when_%s < 0 ? 0 : %s;", name,
                        name, lw_entry_text(arena, (*each)->key));
        lw_add_line(arena, after, why, "lw_found[lw_part].%s = %s;", name, name);
    }
    lw_add_line(arena, after, why, "}");
    LW_EACH(pick, construct->picks)
        if (!(*pick)->leader)
            choose_part(construct, *pick, after);
    LW_EACH(datum, construct->data)
        if (datum->is_sliced)
            lw_add_line(arena, after, why, "__builtin_free(lw_%s_slices);", datum->array->name);
}

void lw_note_picks(lw_offload *offload, const lw_construct *construct)
{
    LW_EACH(pick, construct->picks)
        LW_EACH(write, (*pick)->writes) {
            if ((*pick)->leader)
                break;
            const lw_stmt *stmt = lw_statement_of(construct->region->loop->stmt, *write);
            lw_pragma_lines lines = {0};
            lw_add_line(offload->arena, &lines, cause_of(construct), "lw_when_%s = lw_trip;", (*pick)->name);
            lw_surround(offload, stmt, stmt, &lines, &(lw_pragma_lines){0}, lw_stands_alone(stmt));
        }
}
