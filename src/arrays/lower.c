#include "arrays/lower.h"

#include "arrays/formulas.h"

#include <string.h>

/* The axes that get loops, the outermost first: those that the output has, and then the active ones. */
typedef struct {
    int count, kept;
    uint8_t axes[LW_BC_MAX_AXES];
} order;

typedef struct {
    lw_arena *arena;
    const lw_bc_outline *outline;
    const lw_var **arrays, **extents;
    lw_stmts declarations, statements;
    LW_VEC(int) owners; /* the task of each statement */
    GHashTable *sources, *linked_sources;
    int cell_bytes;
} lowering;

/* One task, while its nest is made. */
typedef struct {
    lowering *l;
    int number;
    const lw_bc_task_outline *task;
    order order;
    lw_var *indices[LW_BC_MAX_AXES];
    const lw_expr *at[LW_BC_MAX_AXES]; /* the subscript along each axis */
    const lw_expr *only;               /* that of an array with no axes */
    const lw_var *constants[LW_BC_MAX_OPERANDS];
} nest;

/* ---- Variables ---- */

static lw_var *add_variable(lowering *l, const char *name, const lw_type *type, lw_bc_source source)
{
    lw_var *var = lw_make_var(l->arena, name, type);
    lw_bc_source *kept = LW_NEW(l->arena, lw_bc_source);
    *kept = source;
    g_hash_table_insert(l->sources, var, kept);
    return var;
}

const lw_expr *lw_bc_own_memory(lw_arena *arena, const lw_type *pointer)
{
    const lw_expr *block = lw_make_library_call(arena, "malloc", lw_pointer_to(arena, &lw_type_char),
                                                lw_make_integer(arena, &lw_type_unsigned_long, 0), NULL);
    return lw_make_cast(arena, pointer, block);
}

/* An array whose last stride is not 1 has one subscript more, which is always 0. */
static const lw_var *declare_array(lowering *l, const lw_bc_task_outline *task, int slot)
{
    int number = task->uses[slot].array;
    const lw_bc_array_outline *array = &l->outline->arrays[number];
    const lw_type *type = lw_bc_c_type(array->type);
    if (!array->is_dense)
        type = lw_variable_array_of(l->arena, type,
                                    lw_make_value(l->arena, lw_make_var(l->arena, "step", &lw_type_long)));
    for (int k = array->rank; k-- > 1;) {
        int axis = task->uses[slot].axes[k];
        const lw_var *extent = axis < task->rank ? l->extents[task->extents[axis]]
                                                 : lw_make_var(l->arena, "length", &lw_type_long);
        type = lw_variable_array_of(l->arena, type, lw_make_value(l->arena, extent));
    }
    lw_var *var = add_variable(l, lw_format(l->arena, "b%d", array->base), lw_pointer_to(l->arena, type),
                               (lw_bc_source){LW_BC_FROM_ARRAY, .number = number});
    var->init = array->region == number
                    ? lw_bc_own_memory(l->arena, var->type)
                    : lw_make_cast(l->arena, var->type, lw_make_value(l->arena, l->arrays[array->region]));
    LW_PUSH(l->arena, l->declarations, lw_make_declaration(l->arena, var));
    return var;
}

static const lw_expr *extent_of(const nest *n, int axis)
{
    return lw_make_value(n->l->arena, n->l->extents[axis == LW_BC_NONE ? 0 : n->task->extents[axis]]);
}

/* ---- The order of the loops ---- */

static void add_axis(const lw_bc_task_outline *task, order *o, int axis, bool wants_active)
{
    if (axis < task->rank && axis != task->short_axis && (bool)(task->active >> axis & 1U) == wants_active &&
        !memchr(o->axes, axis, (size_t)o->count))
        o->axes[o->count++] = (uint8_t)axis;
}

/* `wish` is the order in which a later task goes over the output's axes; null for that of its memory. */
static order order_of(const lw_bc_outline *outline, const lw_bc_task_outline *task, const order *wish)
{
    order o = {0};
    int rank = outline->arrays[task->uses[0].array].rank;
    bool adds_in_turn = !task->active && rank < task->rank; /* see lw_bc_task */
    for (int axis = 0; adds_in_turn && axis < task->rank; axis++)
        if (axis != task->uses[0].axes[rank - 1])
            add_axis(task, &o, axis, false);
    for (int k = 0; wish && k < wish->count; k++)
        add_axis(task, &o, task->uses[0].axes[wish->axes[k]], false);
    for (int k = 0; k < rank; k++)
        add_axis(task, &o, task->uses[0].axes[k], false);
    o.kept = o.count;
    bool is_any_order = !lw_bc_finds_place(task->op);
    for (int k = 0; is_any_order && task->active && task->uses[1].array != LW_BC_NONE &&
                    k < outline->arrays[task->uses[1].array].rank;
         k++)
        add_axis(task, &o, task->uses[1].axes[k], true);
    for (int axis = 0; axis < task->rank; axis++)
        add_axis(task, &o, axis, true);
    return o;
}

/* A reduction has its active axes innermost. The tasks that feed it through temporaries follow suit, since
 * only nests in one order can be fused. A gather's source must be stored in any order. */
static order *choose_orders(const lowering *l)
{
    const lw_bc_outline *outline = l->outline;
    order *orders = LW_NEW_ARRAY(l->arena, order, outline->task_count);
    order *wishes = LW_NEW_ARRAY(l->arena, order, outline->array_count);
    for (int i = outline->task_count; i-- > 0;) {
        const lw_bc_task_outline *task = &outline->tasks[i];
        orders[i] = order_of(outline, task, &wishes[task->uses[0].array]);
        for (int slot = 1; slot < task->count; slot++) {
            int array = task->uses[slot].array;
            if (array == LW_BC_NONE || slot == lw_bc_indexed_slot(task->op) ||
                !outline->arrays[array].is_temporary || wishes[array].count)
                continue;
            for (int k = 0; k < orders[i].count; k++) {
                const uint8_t *axes = task->uses[slot].axes;
                const uint8_t *own = memchr(axes, orders[i].axes[k], outline->arrays[array].rank);
                if (own)
                    wishes[array].axes[wishes[array].count++] = (uint8_t)(own - axes);
            }
        }
    }
    return orders;
}

/* ---- One iteration ---- */

static const lw_expr *element_of(const nest *n, int slot)
{
    lw_arena *arena = n->l->arena;
    int number = n->task->uses[slot].array;
    const lw_bc_array_outline *array = &n->l->outline->arrays[number];
    const lw_expr *place = lw_make_value(arena, n->l->arrays[number]);
    for (int k = 0; k < array->rank; k++)
        place = lw_make_element(arena, place, n->at[n->task->uses[slot].axes[k]]);
    if (array->rank && array->is_dense)
        return place;
    return lw_make_element(arena, place, array->rank ? lw_make_long(arena, 0) : n->only);
}

static const lw_expr *input_of(nest *n, const lw_bc_formula *f, int slot)
{
    const lw_type *type = lw_bc_c_type(lw_bc_type_of_input(n->task->op, n->task->type, slot));
    if (n->task->uses[slot].array != LW_BC_NONE)
        return lw_bc_convert(f, lw_make_load(f->arena, element_of(n, slot)), type);
    if (!n->constants[slot])
        n->constants[slot] =
            add_variable(n->l, "c", type, (lw_bc_source){LW_BC_FROM_CONSTANT, n->number, .part = slot});
    return lw_make_value(f->arena, n->constants[slot]);
}

static void read_inputs(nest *n, const lw_bc_formula *f, const lw_expr **inputs)
{
    for (int slot = 1; slot < n->task->count; slot++)
        inputs[slot] = input_of(n, f, slot);
}

/* In row-major order, over some of the axes. */
static const lw_expr *position_of(const nest *n, unsigned axes)
{
    lw_arena *arena = n->l->arena;
    const lw_expr *position = NULL;
    for (int axis = 0; axis < n->task->rank; axis++)
        if (axes >> axis & 1U)
            position = !position
                           ? n->at[axis]
                           : lw_make_binary(arena, LW_OP_ADD,
                                            lw_make_binary(arena, LW_OP_MUL, position, extent_of(n, axis)),
                                            n->at[axis]);
    return position ? position : lw_make_long(arena, 0);
}

static void store(const nest *n, const lw_bc_formula *f, const lw_expr *value)
{
    const lw_expr *place = element_of(n, 0);
    LW_PUSH(f->arena, *f->statements,
            lw_make_assignment(f->arena, place, LW_OP_NONE, lw_bc_convert(f, value, place->type)));
}

static void compute_indexed(nest *n, const lw_bc_formula *f)
{
    const lw_expr *is_in_range = NULL;
    n->at[n->task->rank] = lw_bc_resolve_index(f, input_of(n, f, 2), input_of(n, f, 3), &is_in_range);
    if (n->task->op == LW_BC_GATHER) {
        const lw_expr *found = lw_make_load(f->arena, element_of(n, 1));
        found = lw_make_conditional(f->arena, is_in_range, found,
                                    lw_make_cast(f->arena, found->type, lw_make_long(f->arena, 0)));
        store(n, f, lw_bc_convert(f, found, lw_bc_c_type(n->task->type)));
        return;
    }
    lw_stmts guarded = {0};
    lw_bc_formula inner = {f->arena, f->task, &guarded};
    const lw_expr *value = input_of(n, f, 1);
    if (n->task->op == LW_BC_SCATTER_ADD)
        lw_bc_add_to(&inner, element_of(n, 0), value);
    else
        store(n, &inner, value);
    const lw_stmt *update = lw_make_block(f->arena, guarded);
    if (n->task->op == LW_BC_SCATTER_MAX)
        update = lw_make_if(
            f->arena, lw_make_binary(f->arena, LW_OP_GT, value, lw_make_load(f->arena, element_of(n, 0))),
            update);
    LW_PUSH(f->arena, *f->statements, lw_make_if(f->arena, is_in_range, update));
}

static const lw_expr *result_of(const lw_bc_formula *f, const lw_bc_totals *totals)
{
    const lw_expr *values[LW_BC_MOST_TOTALS];
    for (int k = 0; k < totals->count; k++)
        values[k] = lw_make_value(f->arena, totals->vars[k]);
    return lw_bc_conclude(f, values);
}

static void compute(nest *n, const lw_bc_formula *f, const lw_bc_totals *totals)
{
    const lw_expr *inputs[LW_BC_MAX_OPERANDS] = {0};
    lw_bc_family family = lw_bc_family_of(n->task->op);
    if (family == LW_BC_INDEXED) {
        compute_indexed(n, f);
        return;
    }
    read_inputs(n, f, inputs);
    if (n->task->op == LW_BC_IOTA)
        inputs[1] = lw_bc_convert(f, position_of(n, ~0U), lw_bc_c_type(n->task->type));
    if (family != LW_BC_ELEMENTWISE)
        lw_bc_accumulate(f, totals, inputs, position_of(n, n->task->active));
    if (family == LW_BC_ELEMENTWISE || family == LW_BC_SCAN)
        store(n, f, family == LW_BC_SCAN ? result_of(f, totals) : lw_bc_apply(f, inputs));
}

/* ---- Nests ---- */

static int copies_of(const lw_bc_task_outline *task)
{
    return task->short_axis == LW_BC_NONE ? 1 : task->short_extent;
}

static void go_to_copy(nest *n, int copy)
{
    if (n->task->short_axis != LW_BC_NONE)
        n->at[n->task->short_axis] = lw_make_long(n->l->arena, copy);
}

/* Puts statements within the loops from `first` to before `end`. */
static lw_stmts within_loops(const nest *n, int first, int end, lw_stmts body)
{
    while (end-- > first) {
        int axis = n->order.axes[end];
        const lw_stmt *loop = lw_make_counting_loop(n->l->arena, n->indices[axis], extent_of(n, axis), body);
        body = (lw_stmts){0};
        LW_PUSH(n->l->arena, body, loop);
    }
    return body;
}

static void add_statements(const nest *n, const lw_stmts *statements)
{
    LW_EACH(stmt, *statements) {
        LW_PUSH(n->l->arena, n->l->statements, *stmt);
        LW_PUSH(n->l->arena, n->l->owners, n->number);
    }
}

/* A loop along one axis, or with LW_BC_NONE of one trip, so that even a scalar's task can be a kernel. */
static void add_flat_loop(const nest *n, lw_var *index, int axis, lw_stmts body)
{
    const lw_stmt *loop = lw_make_counting_loop(n->l->arena, index, extent_of(n, axis), body);
    add_statements(n, &(lw_stmts){&loop, 1, 1});
}

static lw_bc_word word_of(const lw_expr *constant)
{
    if (constant->kind == LW_EXPR_INT)
        return (lw_bc_word){.integer = constant->integer};
    return constant->type->size == sizeof(float) ? (lw_bc_word){.single = (float)constant->real}
                                                 : (lw_bc_word){.real = constant->real};
}

/* Totals that a whole kernel builds up go through cells, from which a loop of its own makes the result. */
static void add_nest_with_cells(nest *n, const lw_stmts *loops, const lw_bc_totals *totals, int sets)
{
    lowering *l = n->l;
    lw_var *index = lw_make_var(l->arena, "i", &lw_type_long);
    lw_stmts stores = {0}, ending = {0};
    const lw_expr *values[LW_BC_MOST_TOTALS];
    for (int k = 0; k < totals->count; k++) {
        const lw_type *type = totals->vars[k]->type;
        lw_var *cells = add_variable(l, "totals", lw_pointer_to(l->arena, type),
                                     (lw_bc_source){LW_BC_FROM_CELL, .number = l->cell_bytes});
        cells->init = lw_bc_own_memory(l->arena, cells->type);
        LW_PUSH(l->arena, l->declarations, lw_make_declaration(l->arena, cells));
        for (int set = 0; set < sets; set++) {
            const lw_var *total = totals[set].vars[k];
            lw_bc_source *source = LW_NEW(l->arena, lw_bc_source);
            *source = (lw_bc_source){LW_BC_FROM_START, l->cell_bytes + set * (int)type->size,
                                     .value = word_of(total->init)};
            g_hash_table_insert(l->sources, (void *)total, source);
            LW_PUSH(l->arena, l->declarations, lw_make_declaration(l->arena, total));
            const lw_expr *cell =
                lw_make_element(l->arena, lw_make_value(l->arena, cells), lw_make_long(l->arena, set));
            LW_PUSH(l->arena, stores,
                    lw_make_assignment(l->arena, cell, LW_OP_NONE, lw_make_value(l->arena, total)));
        }
        l->cell_bytes += sets * (int)sizeof(lw_bc_word);
        values[k] = lw_make_load(l->arena, lw_make_element(l->arena, lw_make_value(l->arena, cells),
                                                           lw_make_value(l->arena, index)));
    }
    add_statements(n, loops);
    if (!totals->count || lw_bc_family_of(n->task->op) == LW_BC_SCAN)
        return;
    add_statements(n, &stores);
    lw_bc_formula f = {l->arena, n->task, &ending};
    n->only = lw_make_value(l->arena, index);
    if (sets > 1)
        n->at[n->task->short_axis] = n->only;
    store(n, &f, lw_bc_conclude(&f, values));
    add_flat_loop(n, index, sets > 1 ? n->task->short_axis : LW_BC_NONE, ending);
}

/* Threads can share out two loops of a search only if the inner one has totals of its own. */
static void lower_search_by_rows(nest *n)
{
    lw_arena *arena = n->l->arena;
    lw_stmts innermost = {0}, row = {0};
    lw_bc_formula f = {arena, n->task, &innermost};
    lw_bc_totals own = lw_bc_new_totals(&f), all = lw_bc_new_totals(&f);
    compute(n, &f, &own);
    for (int k = 0; k < own.count; k++)
        LW_PUSH(arena, row, lw_make_declaration(arena, own.vars[k]));
    LW_PUSH(arena, row, within_loops(n, 1, n->order.count, innermost).items[0]);
    f.statements = &row;
    lw_bc_merge_places(&f, &all, &own);
    lw_stmts loops = within_loops(n, 0, 1, row);
    add_nest_with_cells(n, &loops, &all, 1);
}

static void lower_task(lowering *l, int number, order o)
{
    const lw_bc_task_outline *task = &l->outline->tasks[number];
    lw_bc_family family = lw_bc_family_of(task->op);
    lw_var *lone_index = lw_make_var(l->arena, "i", &lw_type_long);
    nest n = {l, number, task, o,
              .only = o.count ? lw_make_long(l->arena, 0) : lw_make_value(l->arena, lone_index)};
    for (int k = 0; k < o.count; k++) {
        n.indices[o.axes[k]] = lw_make_var(l->arena, "i", &lw_type_long);
        n.at[o.axes[k]] = lw_make_value(l->arena, n.indices[o.axes[k]]);
    }
    if (lw_bc_finds_place(task->op) && !o.kept && o.count > 1 && task->short_axis == LW_BC_NONE) {
        lower_search_by_rows(&n);
        return;
    }
    lw_stmts innermost = {0}, body = {0};
    lw_bc_formula f = {l->arena, task, &innermost};
    lw_bc_totals totals[LW_BC_LONGEST_SHORT_AXIS] = {0};
    int sets = task->short_axis != LW_BC_NONE && task->active >> task->short_axis & 1U ? 1 : copies_of(task);
    for (int set = 0; family != LW_BC_ELEMENTWISE && family != LW_BC_INDEXED && set < sets; set++)
        totals[set] = lw_bc_new_totals(&f);
    for (int copy = 0; copy < copies_of(task); copy++) {
        go_to_copy(&n, copy);
        compute(&n, &f, &totals[copy % sets]);
    }
    lw_stmts active = within_loops(&n, o.kept, o.count, innermost);
    if (o.count && !o.kept) {
        add_nest_with_cells(&n, &active, totals, sets);
        return;
    }
    f.statements = &body;
    for (int set = 0; set < sets; set++)
        for (int k = 0; k < totals[set].count; k++)
            LW_PUSH(l->arena, body, lw_make_declaration(l->arena, totals[set].vars[k]));
    LW_EACH(stmt, active)
        LW_PUSH(l->arena, body, *stmt);
    for (int set = 0; totals->count && family != LW_BC_SCAN && set < sets; set++) {
        go_to_copy(&n, set);
        store(&n, &f, result_of(&f, &totals[set]));
    }
    body = within_loops(&n, 0, o.kept, body);
    if (o.count)
        add_statements(&n, &body);
    else
        add_flat_loop(&n, lone_index, LW_BC_NONE, body);
}

/* ---- The program ---- */

static void carry_source(lw_copier *copier, const lw_var *original, lw_var *copy,
                         G_GNUC_UNUSED bool is_declared)
{
    const lowering *l = copier->data;
    void *source = g_hash_table_lookup(l->sources, original);
    if (source)
        g_hash_table_insert(l->linked_sources, copy, source);
}

lw_bc_lowered lw_bc_lower(lw_arena *arena, const lw_bc_outline *outline)
{
    lowering l = {arena,
                  outline,
                  LW_NEW_ARRAY(arena, const lw_var *, outline->array_count),
                  LW_NEW_ARRAY(arena, const lw_var *, outline->extent_count),
                  .sources = lw_pointer_map(arena),
                  .linked_sources = lw_pointer_map(arena)};
    for (int k = 0; k < outline->extent_count; k++)
        l.extents[k] = add_variable(&l, "n", &lw_type_long, (lw_bc_source){LW_BC_FROM_EXTENT, .number = k});
    for (const lw_bc_task_outline *task = outline->tasks; task < outline->tasks + outline->task_count; task++)
        for (int slot = 0; slot < task->count; slot++)
            if (task->uses[slot].array != LW_BC_NONE && !l.arrays[task->uses[slot].array])
                l.arrays[task->uses[slot].array] = declare_array(&l, task, slot);
    const order *orders = choose_orders(&l);
    for (int i = 0; i < outline->task_count; i++)
        lower_task(&l, i, orders[i]);

    lw_stmts all = l.declarations;
    LW_EACH(stmt, l.statements)
        LW_PUSH(arena, all, *stmt);
    lw_copier copier = {.arena = arena, .adapt = carry_source, .data = &l};
    const lw_stmt *body = lw_copy_stmt(&copier, lw_make_block(arena, all));
    lw_bc_lowered lowered = {lw_link_body(arena, "batch", body), .tasks = lw_pointer_map(arena),
                             .sources = l.linked_sources, .cell_bytes = l.cell_bytes};
    for (int k = 0; k < outline->array_count; k++)
        if (outline->arrays[k].is_temporary)
            LW_PUSH(arena, lowered.temporaries, body->children.items[k]->vars.items[0]);
    for (size_t i = 0; i < l.statements.count; i++) {
        const lw_stmt *stmt = body->children.items[l.declarations.count + i];
        int number = l.owners.items[i];
        lw_bc_family family = lw_bc_family_of(outline->tasks[number].op);
        LW_PUSH(arena, lowered.statements, stmt);
        g_hash_table_insert(lowered.tasks, (void *)stmt, GINT_TO_POINTER(number));
        if (orders[number].count && !orders[number].kept && (family == LW_BC_SCAN || family == LW_BC_INDEXED))
            LW_PUSH(arena, lowered.serial, stmt);
    }
    return lowered;
}
