/* What a compute construct does with the variables that its data clauses do not name. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

typedef struct {
    lw_tracer *t;
    const lw_directive *kernel;
    lw_directive_list inner; /* the kernel's own directive too */
    GHashTable *seen;
    lw_data_requests *implicit;
    lw_uses uses;
} census;

static bool is_private_in(const census *s, const lw_var *var)
{
    LW_EACH(each, s->inner) {
        lw_stmts loops = lw_associated_loops(s->t->c, *each);
        if (lw_item_for(*each, LW_CLAUSE_PRIVATE, var, NULL))
            return true;
        LW_EACH(loop, loops)
            if (lw_index_of(*loop) == var && !lw_item_for(*each, LW_CLAUSE_LASTPRIVATE, var, NULL))
                return true;
    }
    return false;
}

static bool is_handed_back(const census *s, const lw_var *var)
{
    const lw_clause *rule = lw_clause_named(s->kernel, "defaultmap");
    LW_EACH(each, s->inner)
        if ((*each == s->kernel || s->kernel->is_openacc) &&
            (lw_item_for(*each, LW_CLAUSE_REDUCTION, var, NULL) ||
             lw_item_for(*each, LW_CLAUSE_LASTPRIVATE, var, NULL) ||
             lw_item_for(*each, LW_CLAUSE_LINEAR, var, NULL)))
            return true;
    return (s->kernel->parts & LW_PART_KERNELS) ||
           (rule && !g_str_has_prefix(rule->argument, "firstprivate"));
}

static void map_implicitly(const census *s, const lw_item *item, unsigned motion)
{
    lw_data_request r;
    if (!lw_read_data_item(s->t, s->kernel, NULL, item, &r) || lw_contents_of(s->t, r.block)->mappings.count)
        return;
    r.mapping.item = NULL;
    r.mapping.motion = motion;
    LW_PUSH(s->t->arena, *s->implicit, r);
}

static bool is_declared_for_device(const lw_tracer *t, const lw_block *block)
{
    const lw_contents *contents = lw_contents_of(t, block);
    return contents->mappings.count && (contents->mappings.items[0]->directive->parts & LW_PART_DECLARE);
}

static bool classify_variable(const lw_expr *expr, void *data)
{
    const census *s = data;
    lw_tracer *t = s->t;
    const lw_var *var = expr->kind == LW_EXPR_VAR ? expr->var : NULL;
    if (!var || !g_hash_table_add(s->seen, (void *)var) ||
        (var->declaration && lw_is_automatic(var) && lw_stmt_contains(s->kernel->stmt, var->declaration)))
        return true;
    const lw_block *block = lw_home_of(t, var).block;
    const lw_clause *rule = lw_clause_named(s->kernel, "default");
    bool is_scalar = lw_is_scalar(var->type) || var->type->kind == LW_TYPE_COMPLEX;
    bool is_mapped = s->kernel->is_openacc ? lw_is_visibly_mapped(s->kernel, var)
                                           : lw_item_for(s->kernel, LW_CLAUSE_DATA, var, NULL) != NULL;
    if (is_private_in(s, var))
        g_hash_table_add(t->kernel_own, (void *)block);
    else if (var->type->kind == LW_TYPE_POINTER || is_mapped || is_declared_for_device(t, block))
        return true;
    else if (is_scalar && !is_handed_back(s, var))
        g_hash_table_add(t->kernel_copied, (void *)block);
    else
        map_implicitly(s, &(lw_item){var->name, var, .place = expr},
                       !is_scalar && rule && g_str_equal(rule->argument, "present")
                           ? LW_MUST_BE_PRESENT
                           : LW_MOVES_IN | LW_MOVES_OUT);
    return true;
}

static bool is_set_in_kernel(const census *s, const lw_var *var)
{
    LW_EACH(use, s->uses)
        if (use->var == var && use->assignment && lw_holds_pointers(use->place->type))
            return true;
    return var->declaration && lw_stmt_contains(s->kernel->stmt, var->declaration);
}

static bool is_named_around(const census *s, const lw_var *var)
{
    for (const lw_directive *each = s->kernel; each; each = each->outer)
        LW_EACH(clause, each->clauses)
            LW_EACH(item, clause->items)
                if (item->var == var)
                    return true;
    return false;
}

/* To OpenACC a pointer is a scalar, which goes to the device with the host's address in it. */
static bool is_untranslated(const census *s, const lw_var *pointer)
{
    const lw_directive *kernel = s->kernel;
    return kernel->is_openacc && !(kernel->parts & LW_PART_KERNELS) && !lw_clause_named(kernel, "default") &&
           !is_named_around(s, pointer) && !is_set_in_kernel(s, pointer);
}

/* In both models, so does a pointer in a struct, until a clause names a section through it. */
static bool is_unattached(const census *s, const lw_expr *member)
{
    const lw_expr *record = lw_operand(member, 0);
    while (record->kind == LW_EXPR_DEREF || record->kind == LW_EXPR_LOAD)
        record = lw_operand(record, 0);
    LW_EACH(each, s->t->c->input.directives->all)
        if (lw_clause_named(*each, "attach"))
            return false;
    const lw_block *holder = record->kind == LW_EXPR_VAR && !is_set_in_kernel(s, record->var)
                                 ? lw_peek_place(s->t, member).block
                                 : NULL;
    return holder && !holder->is_outside &&
           !(lw_contents_of(s->t, holder)->attached & lw_fields_of(member)) &&
           !lw_is_lost(s->t, holder, lw_objects_at(s->t->c->input.whole, member));
}
/* A section through a member moves none of the struct that holds the member. */
static void check_holder(const census *s, const lw_expr *member)
{
    const lw_expr *record = lw_operand(member, 0),
                  *pointer = record->kind == LW_EXPR_DEREF ? lw_operand(record, 0) : NULL;
    const lw_var *var =
        pointer && pointer->kind == LW_EXPR_LOAD ? lw_named_var(lw_operand(pointer, 0)) : NULL;
    if (!var || (s->kernel->parts & LW_PART_KERNELS) || is_set_in_kernel(s, var))
        return;
    const lw_block *holder = lw_peek(s->t, pointer).block;
    if (holder && holder->holds_mapped && !holder->is_outside &&
        !lw_contents_of(s->t, holder)->mappings.count &&
        !(holder->var && g_hash_table_contains(s->seen, holder->var)) &&
        !lw_is_lost(s->t, holder, lw_objects_at(s->t->c->input.whole, member)))
        lw_complain_of_absent_holder(s->t, s->kernel, var, member);
}

static bool check_pointer(const lw_expr *expr, void *data)
{
    const census *s = data;
    bool follows = expr->kind == LW_EXPR_INDEX || expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_CALL ||
                   (expr->kind == LW_EXPR_ASSIGN && lw_operand(expr, 0)->kind == LW_EXPR_VAR);
    if (expr->kind == LW_EXPR_MEMBER)
        check_holder(s, expr);
    LW_EACH(operand, expr->operands) {
        const lw_expr *pointer = lw_skip_casts(*operand);
        while (pointer->kind == LW_EXPR_BINARY)
            pointer = lw_operand(pointer, 0);
        const lw_expr *place = pointer->kind == LW_EXPR_LOAD ? lw_operand(pointer, 0) : pointer;
        if (!follows || place->type->kind != LW_TYPE_POINTER ||
            !(place->kind == LW_EXPR_VAR ? is_untranslated(s, place->var)
                                         : place->kind == LW_EXPR_MEMBER && is_unattached(s, place)))
            continue;
        const lw_block *block = lw_peek(s->t, pointer).block;
        /* Wherever else the program's own memory has gone, its address is still the host's. */
        if (block && (lw_is_lost(s->t, block, lw_points_to(s->t->c->input.whole, pointer))
                          ? place->kind == LW_EXPR_VAR && !block->is_outside
                          : lw_contents_of(s->t, block)->mappings.count > 0))
            lw_complain_of_host_address(s->t, s->kernel, place);
    }
    return true;
}

static void read_private_item(const census *s, const lw_directive *directive, const lw_clause *clause,
                              const lw_item *item)
{
    lw_tracer *t = s->t;
    lw_data_request r;
    if ((!item->is_section && item->place->type->kind == LW_TYPE_POINTER) ||
        !lw_read_data_item(t, directive, clause, item, &r))
        return;
    if (clause->kind == LW_CLAUSE_REDUCTION && item->is_section &&
        (directive == s->kernel || directive->is_openacc))
        map_implicitly(s, item, LW_MOVES_IN | LW_MOVES_OUT);
    if (clause->kind == LW_CLAUSE_FIRSTPRIVATE && directive == s->kernel &&
        !lw_item_for(directive, LW_CLAUSE_LASTPRIVATE, item->var, NULL)) {
        lw_note_event(t, &(lw_event){r.block, r.mapping.objects, r.mapping.span, item->place, directive->at,
                                     .may_not_read = true});
        g_hash_table_add(s->seen, (void *)item->var);
    } else if (clause->kind != LW_CLAUSE_PRIVATE)
        return;
    g_hash_table_add(t->kernel_own, (void *)r.block);
}

lw_data_requests lw_implicit_requests(lw_tracer *t, const lw_directive *kernel)
{
    lw_data_requests implicit = {0};
    census s = {t, kernel, .seen = lw_pointer_map(t->arena), &implicit,
                lw_uses_in(t->c, kernel->stmt, false)};
    t->kernel_own = lw_pointer_map(t->arena);
    t->kernel_copied = lw_pointer_map(t->arena);
    LW_EACH(each, t->c->input.directives->all)
        if (lw_enclosing(*each, LW_PART_DEVICE) == kernel)
            LW_PUSH(t->arena, s.inner, *each);
    LW_EACH(each, s.inner)
        LW_EACH(clause, (*each)->clauses)
            LW_EACH(item, clause->items)
                if (clause->kind != LW_CLAUSE_DATA && clause->kind != LW_CLAUSE_DEVICE_POINTER)
                    read_private_item(&s, *each, clause, item);
    lw_walk_stmt(kernel->stmt, &(lw_visitor){.expr = classify_variable, .data = &s});
    lw_walk_stmt(kernel->stmt, &(lw_visitor){.expr = check_pointer, .data = &s});
    return implicit;
}
