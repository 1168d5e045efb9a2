/* Recognises plain loops and lists their references. */
#include "analyses/distances/distances.h"
#include "ir/tree.h"

/* References are compared in pairs. */
enum { MOST_REFERENCES = 400 };

static bool is_var(const lw_expr *place, const lw_var *var)
{
    return place->kind == LW_EXPR_VAR && place->var == var;
}

static bool steps_by_one(const lw_expr *step, const lw_var *index, bool descends)
{
    if (step->op != (descends ? LW_OP_SUB : LW_OP_ADD) || !is_var(step->operands.items[0], index))
        return false;
    if (step->kind == LW_EXPR_STEP)
        return true;
    const lw_expr *amount = lw_skip_casts(step->operands.items[1]);
    return step->kind == LW_EXPR_ASSIGN && amount->kind == LW_EXPR_INT && amount->integer == 1;
}

static bool is_wide_and_signed(const lw_type *type)
{
    return type->kind == LW_TYPE_INT && type->is_signed && !type->is_volatile &&
           type->size >= (int64_t)sizeof(int);
}

static bool read_header(const lw_stmt *stmt, lw_plain_header *header)
{
    const lw_stmt *init = stmt->init;
    const lw_expr *test = stmt->expr;
    if (stmt->kind != LW_STMT_FOR || !init || !test || !stmt->step || test->kind != LW_EXPR_BINARY ||
        test->op < LW_OP_LT || test->op > LW_OP_GE)
        return false;
    *header = (lw_plain_header){.stmt = stmt,
                                .bound = test->operands.items[1],
                                .includes_bound = test->op == LW_OP_LE || test->op == LW_OP_GE,
                                .descends = test->op == LW_OP_GT || test->op == LW_OP_GE};
    if (init->kind == LW_STMT_DECLARE && init->vars.count == 1) {
        header->index = init->vars.items[0];
        header->first = header->index->init;
    } else if (init->kind == LW_STMT_EXPR && init->expr->kind == LW_EXPR_ASSIGN &&
               init->expr->op == LW_OP_NONE && init->expr->operands.items[0]->kind == LW_EXPR_VAR) {
        header->index = init->expr->operands.items[0]->var;
        header->first = init->expr->operands.items[1];
    }
    const lw_expr *tested = test->operands.items[0];
    while (tested->kind == LW_EXPR_CAST && tested->is_implicit)
        tested = tested->operands.items[0];
    return header->first && is_wide_and_signed(header->index->type) &&
           is_wide_and_signed(header->bound->type) && lw_is_automatic(header->index) &&
           !header->index->address_taken && tested->kind == LW_EXPR_LOAD &&
           is_var(tested->operands.items[0], header->index) &&
           steps_by_one(stmt->step, header->index, header->descends);
}

bool lw_read_plain_header(const lw_stmt *stmt, lw_plain_header *header)
{
    return read_header(stmt, header) && !header->descends;
}

/* ---- Collecting ---- */

typedef struct {
    lw_plain_loop *loop;
    bool *is_plain;
    lw_reference context; /* where the walk is */
} collector;

static void collect_expr(collector at, const lw_expr *expr);

static collector conditionally(collector at)
{
    at.context.is_conditional = true;
    return at;
}

static bool is_register_variable(const lw_expr *place)
{
    return place->kind == LW_EXPR_VAR && lw_is_automatic(place->var) && !place->var->address_taken;
}

static void add_place(collector at, const lw_expr *place, bool is_write)
{
    lw_reference reference = at.context;
    const lw_expr *whole = place;
    while (whole->kind == LW_EXPR_MEMBER)
        whole = whole->operands.items[0];
    if (!lw_is_place(whole))
        return;
    reference.place = place;
    reference.is_write = is_write;
    if (is_register_variable(whole)) {
        reference.variable = whole->var;
        reference.is_conditional |= whole != place; /* a member's store leaves the rest as it was */
    } else {
        reference.objects = lw_objects_at(at.loop->whole, place);
    }
    LW_PUSH(at.loop->arena, at.loop->references, reference);
}

static void add_objects(collector at, const lw_objects *objects, bool is_write)
{
    lw_reference reference = at.context;
    reference.objects = objects;
    reference.is_write = is_write;
    if (objects->count)
        LW_PUSH(at.loop->arena, at.loop->references, reference);
}

static void collect_call(collector at, const lw_expr *call)
{
    const lw_effects *effects = lw_effects_of_call(at.loop->whole, call);
    add_objects(at, effects->reads, false);
    add_objects(at, effects->writes, true);
}

static void collect_expr(collector at, const lw_expr *expr)
{
    if (!expr)
        return;
    bool branches = expr->kind == LW_EXPR_CONDITIONAL || expr->op == LW_OP_AND || expr->op == LW_OP_OR;
    for (size_t i = 0; i < expr->operands.count; i++)
        collect_expr(branches && i ? conditionally(at) : at, expr->operands.items[i]);
    switch (expr->kind) {
    case LW_EXPR_LOAD:
        add_place(at, expr->operands.items[0], false);
        break;
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        if (expr->op != LW_OP_NONE)
            add_place(at, expr->operands.items[0], false);
        add_place(at, expr->operands.items[0], true);
        break;
    case LW_EXPR_CALL:
        collect_call(at, expr);
        break;
    case LW_EXPR_LITERAL:
    case LW_EXPR_SIZEOF:
    case LW_EXPR_STATEMENTS:
    case LW_EXPR_OPAQUE:
        *at.is_plain = false;
        break;
    default:
        break;
    }
}

static void collect_declaration(collector at, const lw_stmt *stmt)
{
    *at.is_plain &= stmt->vars.count > 0;
    LW_EACH(var, stmt->vars) {
        *at.is_plain &= lw_is_automatic(*var) && (*var)->type->size >= 0;
        collect_expr(at, (*var)->init);
        if ((*var)->init)
            add_place(at, lw_make_place(at.loop->arena, *var), true);
    }
}

static void collect_stmt(collector at, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    switch (stmt->kind) {
    case LW_STMT_DECLARE:
        collect_declaration(at, stmt);
        return;
    case LW_STMT_BREAK:
    case LW_STMT_CONTINUE:
        *at.is_plain &=
            stmt->target != at.loop->header.stmt && lw_stmt_contains(at.loop->header.stmt, stmt->target);
        return;
    case LW_STMT_CASE:
    case LW_STMT_DEFAULT:
        *at.is_plain &= lw_stmt_contains(at.loop->header.stmt, stmt->target);
        break;
    case LW_STMT_LABEL:
    case LW_STMT_GOTO:
    case LW_STMT_RETURN:
    case LW_STMT_OPAQUE:
        *at.is_plain = false;
        return;
    default:
        break;
    }
    collect_stmt(at, stmt->init);
    if (lw_is_loop(stmt))
        at.context.loop = stmt;
    collect_expr(stmt->kind == LW_STMT_DO ? conditionally(at) : at, stmt->expr);
    LW_EACH(child, stmt->children)
        collect_stmt(at, *child);
    collect_stmt(conditionally(at), stmt->body);
    collect_stmt(conditionally(at), stmt->otherwise);
    collect_expr(conditionally(at), stmt->step);
}

lw_references lw_references_of(lw_arena *arena, lw_program_facts *whole, const lw_stmt *stmt)
{
    lw_plain_loop around = {.arena = arena, .whole = whole};
    collect_stmt((collector){&around, &(bool){true}, {0}}, stmt);
    return around.references;
}

static bool has_only_known_effects(lw_program_facts *whole, const lw_stmt *stmt)
{
    const lw_cause *causes = lw_effects_of_stmt(whole, stmt)->causes;
    for (int effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (causes[effect].what && effect != LW_EFFECT_IO && effect != LW_EFFECT_HIDDEN_STATE &&
            effect != LW_EFFECT_SETS_ERRNO)
            return false;
    return !causes[LW_EFFECT_SETS_ERRNO].what || !lw_errno_is_live_after(whole, stmt);
}

const lw_plain_loop *lw_plain_loop_of(lw_arena *arena, lw_program_facts *whole, const lw_stmt *stmt)
{
    lw_plain_header header;
    if (!read_header(stmt, &header) || stmt->function->error || !has_only_known_effects(whole, stmt))
        return NULL;
    lw_plain_loop *loop = LW_NEW(arena, lw_plain_loop);
    *loop =
        (lw_plain_loop){.arena = arena, .whole = whole, .header = header, .statements = stmt->body->children};
    if (stmt->body->kind != LW_STMT_BLOCK)
        LW_PUSH(arena, loop->statements, stmt->body);
    bool is_plain = true;
    for (size_t i = 0; i < loop->statements.count; i++)
        collect_stmt((collector){loop, &is_plain, {.loop = stmt, .statement = i}}, loop->statements.items[i]);
    LW_EACH(reference, loop->references)
        is_plain &= !reference->is_write || reference->variable != header.index;
    return is_plain && loop->references.count <= MOST_REFERENCES && lw_is_invariant(loop, header.first) &&
                   lw_is_invariant(loop, header.bound)
               ? loop
               : NULL;
}

const lw_plain_loop *lw_joined_loops(const lw_plain_loop *first, const lw_plain_loop *second)
{
    const lw_plain_header *a = &first->header, *b = &second->header;
    if (!lw_same_expr(a->first, b->first) || !lw_same_expr(a->bound, b->bound) ||
        a->includes_bound != b->includes_bound || a->descends != b->descends ||
        !lw_same_type(a->index->type, b->index->type))
        return NULL;
    lw_plain_loop *both = LW_NEW(first->arena, lw_plain_loop);
    *both = (lw_plain_loop){.arena = first->arena, .whole = first->whole, .header = *a, .joined = *b};
    const lw_plain_loop *parts[] = {first, second};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        LW_EACH(each, parts[i]->references) {
            lw_reference reference = *each;
            reference.statement += both->statements.count;
            LW_PUSH(both->arena, both->references, reference);
        }
        LW_EACH(statement, parts[i]->statements)
            LW_PUSH(both->arena, both->statements, *statement);
    }
    return lw_is_invariant(both, a->first) && lw_is_invariant(both, a->bound) ? both : NULL;
}

/* ---- Questions ---- */

const lw_plain_header *lw_header_around(const lw_plain_loop *loop, const lw_reference *reference)
{
    bool is_in_second = loop->joined.stmt && lw_stmt_contains(loop->joined.stmt, reference->loop);
    return is_in_second ? &loop->joined : &loop->header;
}

const char *lw_ordered_effect(const lw_plain_loop *loop, size_t statement)
{
    const lw_cause *causes = lw_effects_of_stmt(loop->whole, loop->statements.items[statement])->causes;
    return causes[LW_EFFECT_IO].what ? causes[LW_EFFECT_IO].what : causes[LW_EFFECT_HIDDEN_STATE].what;
}

bool lw_may_share_storage(const lw_reference *a, const lw_reference *b)
{
    if (a->variable || b->variable)
        return a->variable == b->variable;
    return lw_objects_may_overlap(a->objects, b->objects);
}

bool lw_is_declared_within(const lw_plain_loop *loop, const lw_var *var)
{
    return var->declaration &&
           (lw_stmt_contains(loop->header.stmt->body, var->declaration) ||
            (loop->joined.stmt && lw_stmt_contains(loop->joined.stmt->body, var->declaration)));
}

static bool may_change(const lw_plain_loop *loop, const lw_expr *place)
{
    const lw_expr *whole = place;
    while (whole->kind == LW_EXPR_MEMBER)
        whole = whole->operands.items[0];
    lw_reference read = {.variable = is_register_variable(whole) ? whole->var : NULL};
    if (!read.variable)
        read.objects = lw_objects_at(loop->whole, place);
    LW_EACH(reference, loop->references)
        if (reference->is_write && lw_may_share_storage(reference, &read))
            return true;
    return false;
}

bool lw_is_invariant(const lw_plain_loop *loop, const lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_VAR:
        return expr->var != loop->header.index && expr->var != loop->joined.index &&
               !lw_is_declared_within(loop, expr->var);
    case LW_EXPR_LOAD:
        if (may_change(loop, expr->operands.items[0]))
            return false;
        break;
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
    case LW_EXPR_CALL:
    case LW_EXPR_LITERAL:
    case LW_EXPR_STATEMENTS:
    case LW_EXPR_OPAQUE:
        return false;
    default:
        break;
    }
    LW_EACH(operand, expr->operands)
        if (!lw_is_invariant(loop, *operand))
            return false;
    return true;
}

/* Whether a reference comes after the first clause of a for that sets `var` there. */
static bool is_under_loop_over(const lw_plain_loop *loop, const lw_reference *reference, const lw_var *var)
{
    lw_plain_header header;
    for (const lw_stmt *stmt = reference->loop; stmt != lw_header_around(loop, reference)->stmt;
         stmt = stmt->parent)
        if (read_header(stmt, &header) && header.index == var)
            return true;
    return false;
}

bool lw_is_set_before_use(const lw_plain_loop *loop, const lw_var *var, size_t first, size_t end)
{
    LW_EACH(reference, loop->references) {
        if (reference->variable != var || reference->statement < first || reference->statement >= end)
            continue;
        if (reference->is_write && !reference->is_conditional)
            return true;
        if (!reference->is_write && !is_under_loop_over(loop, reference, var))
            return false;
    }
    return true;
}
