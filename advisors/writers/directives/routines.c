/* The functions that a region calls, and the globals that they use. Both must be compiled for the device. */
#include "advisors/writers/directives/touches.h"
#include "ir/tree.h"

/* ---- What can run there ---- */

typedef struct {
    lw_construct *construct;
    const lw_function *callee; /* null in the loop itself */
} inspection;

static bool has_exotic_numbers(const lw_type *type)
{
    return type->kind == LW_TYPE_COMPLEX ||
           (type->kind == LW_TYPE_FLOAT && type->size > (int64_t)sizeof(double));
}

static bool is_device_library(const lw_function *function)
{
    const lw_library_function *known = lw_library_function_of(function);
    static const char *const others[] = {"memcpy", "memset", "abs", "labs", "llabs", NULL};
    return known && (known->is_maths || g_strv_contains(others, known->name));
}

static void share(inspection *at, const lw_var *var)
{
    lw_construct *construct = at->construct;
    const char *user = at->callee->name;
    bool is_constant =
        var->type->is_const || (var->type->kind == LW_TYPE_ARRAY && var->type->target->is_const);
    LW_EACH(scalar, construct->region->loop->scalars)
        if ((*scalar)->var == var)
            lw_refuse(construct, "%s uses %s, of which each iteration needs a copy; make it a local variable",
                      user, var->name);
    if (construct->dialect == LW_HOST_THREADS)
        return;
    if (var->function || !var->unit || lw_holds_pointers(var->type) ||
        (!is_constant && !lw_is_visible(var, construct->region->loop->stmt)))
        lw_refuse(construct,
                  "%s uses %s, which no directive can put on the device for it; pass it as an argument", user,
                  var->name);
    else if (construct->dialect == LW_OPENMP && var->storage == LW_STORAGE_STATIC && !is_constant)
        lw_refuse(
            construct,
            "%s uses %s, and clang cannot update a static variable on the device; pass it as an argument",
            user, var->name);
    LW_EACH(known, construct->shared)
        if (*known == var)
            return;
    LW_PUSH(construct->arena, construct->shared, var);
}

static bool inspect_expr(const lw_expr *expr, void *data)
{
    inspection *at = data;
    lw_construct *construct = at->construct;
    if (expr->kind == LW_EXPR_VAR && at->callee && !lw_is_automatic(expr->var))
        share(at, expr->var);
    if (construct->dialect == LW_HOST_THREADS)
        return !construct->refusal;
    if (has_exotic_numbers(expr->type))
        lw_refuse(construct, "it computes in long double or complex numbers, which offload compilers lack");
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    if (expr->kind == LW_EXPR_CALL && !callee)
        lw_refuse(construct, "it calls through a pointer, which on the device would lead to the host's code");
    else if (callee && g_str_equal(callee->name, "__assert_fail"))
        lw_refuse(construct, "an assert cannot stop the program from the device; add -DNDEBUG to the flags");
    else if (callee &&
             (callee->body ? callee->type->is_variadic || lw_is_never_made(construct->region->loop, expr)
                           : !is_device_library(callee)))
        lw_refuse(construct, "it calls %s, which cannot run on the device", callee->name);
    return !construct->refusal;
}

static bool inspect_stmt(const lw_stmt *stmt, void *data)
{
    inspection *at = data;
    lw_construct *construct = at->construct;
    LW_EACH(branch, construct->unreached)
        if (*branch == stmt)
            return false;
    if (construct->dialect == LW_HOST_THREADS)
        return true;

    LW_EACH(var, stmt->vars) {
        if (!lw_is_automatic(*var) && !at->callee)
            lw_refuse(construct, "it declares the static variable %s; declare that before the loop",
                      (*var)->name);
        else if ((*var)->type->size < 0)
            lw_refuse(construct, "it declares %s with a variable length, which offload compilers lack",
                      (*var)->name);
        else if (construct->lanes.count && !at->callee && (*var)->address_taken)
            lw_refuse(construct, "compilers differ on whether a team shares %s", (*var)->name);
    }
    return !construct->refusal;
}

static bool is_never_made(const lw_loop *loop, const lw_stmt *stmt)
{
    const lw_expr *call = stmt->kind == LW_STMT_EXPR ? lw_skip_casts(stmt->expr) : NULL;
    return call && call->kind == LW_EXPR_CALL && lw_direct_callee(call) && lw_is_never_made(loop, call);
}

/* A branch that would surely make such a call is never entered. But one on the way to stopping the program
 * may hang on the data, which no guard tests. */
static bool find_unreached(const lw_stmt *stmt, void *data)
{
    lw_construct *construct = data;
    const lw_loop *loop = construct->region->loop;
    bool makes_call = is_never_made(loop, stmt);
    LW_EACH(child, stmt->children)
        makes_call |= is_never_made(loop, *child);
    if (!makes_call || stmt->parent->kind != LW_STMT_IF || !lw_can_surround(stmt) ||
        lw_has_jumps_across(stmt) ||
        lw_effects_of_stmt(construct->plan->whole, loop->stmt)->causes[LW_EFFECT_EXIT].what)
        return true;
    LW_PUSH(construct->arena, construct->unreached, stmt);
    return false;
}

void lw_find_unreached_branches(lw_construct *construct)
{
    const lw_region *region = construct->region;
    bool hides_code = false;
    LW_EACH(guard, region->guards)
        hides_code |= guard->hides_code;
    if (hides_code && !region->assumed.count && construct->dialect != LW_HOST_THREADS)
        lw_walk_stmt(region->loop->stmt, &(lw_visitor){.stmt = find_unreached, .data = construct});
}

bool lw_read_routines(lw_construct *construct)
{
    const lw_loop *loop = construct->region->loop;
    inspection at = {construct, NULL};
    lw_visitor visitor = {inspect_stmt, inspect_expr, &at};
    lw_walk_stmt(loop->stmt, &visitor);
    LW_EACH(callee, loop->callees) {
        at.callee = *callee;
        lw_walk_stmt(at.callee->body, &visitor);
        if (construct->dialect != LW_HOST_THREADS &&
            (!at.callee->origin.range.file || at.callee->body->origin.from_macro))
            lw_refuse(construct, "a macro defines %s, so no directive can mark it", at.callee->name);
    }
    return !construct->refusal;
}

/* ---- Marking them ---- */

typedef struct {
    const void *wanted; /* a function or a variable */
    bool found;
} reference;

static bool find_reference(const lw_expr *expr, void *data)
{
    reference *search = data;
    search->found |= (expr->kind == LW_EXPR_FUNCTION && expr->function == search->wanted) ||
                     (expr->kind == LW_EXPR_VAR && expr->var == search->wanted);
    return !search->found;
}

static bool refers_to(const lw_function *function, const void *wanted)
{
    reference search = {wanted, false};
    lw_walk_stmt(function->body, &(lw_visitor){.expr = find_reference, .data = &search});
    return search.found;
}

/* A unit's headers come before its own file. */
static bool comes_before(const lw_function *a, const lw_function *b)
{
    const lw_range *first = &a->origin.range, *second = &b->origin.range;
    return first->file == second->file ? first->begin < second->begin : second->file == b->unit->file;
}

static const lw_function *first_user(const lw_functions *among, const lw_unit *unit, const void *wanted)
{
    const lw_function *first = NULL;
    LW_EACH(each, *among)
        if ((*each)->unit == unit && (*each)->origin.range.file && (!first || comes_before(*each, first)) &&
            (*each == wanted || refers_to(*each, wanted)))
            first = *each;
    return first;
}

typedef struct {
    lw_offload *offload;

    const lw_line_cause *cause;
} marking;

static void put(marking *marks, const lw_file *file, uint32_t offset, int order, const char *text,
                bool explains)
{
    lw_arena *arena = marks->offload->arena;
    lw_pragma_lines lines = {0};
    if (!g_hash_table_add(marks->offload->marked,
                          lw_format(arena, "%p %u %s", (const void *)file, offset, text)))
        return;
    if (explains)
        lw_add_comment(arena, &lines, marks->cause);
    lw_add_line(arena, &lines, marks->cause, "%s", text);
    lw_put_lines_at(marks->offload, file, offset, order, &lines);
}

enum { AFTER_FUNCTION = -8 * LW_MAX_DEPTH, FOR_ANOTHER, FOR_ITSELF = 8 * LW_MAX_DEPTH };

/* OpenACC wants the mark in each unit, before the first use. OpenMP infers it where a function is only
 * called. */
static void mark_routine(marking *marks, const lw_function *routine)
{
    lw_offload *offload = marks->offload;
    const lw_range *at = &routine->origin.range;
    if (offload->dialect == LW_OPENMP) {
        put(marks, at->file, at->begin, FOR_ITSELF, "#pragma omp declare target", true);
        put(marks, at->file, routine->body->origin.range.end, AFTER_FUNCTION,
            "#pragma omp end declare target", false);
        return;
    }
    LW_EACH(unit, offload->plan->program->units) {
        const lw_function *user = first_user(&offload->plan->program->functions, *unit, routine);
        if (user == routine)
            put(marks, at->file, at->begin, FOR_ITSELF, "#pragma acc routine seq", true);
        else if (user)
            put(marks, user->origin.range.file, user->origin.range.begin, FOR_ANOTHER,
                lw_format(offload->arena, "#pragma acc routine(%s) seq", routine->name), true);
    }
}

static void declare(marking *marks, const lw_var *var, const lw_functions *on_device)
{
    lw_offload *offload = marks->offload;
    const char *text =
        offload->dialect == LW_OPENMP
            ? lw_format(offload->arena, "#pragma omp declare target(%s)", var->name)
            : lw_format(offload->arena, "#pragma acc declare %s(%s)",
                        var->init && var->storage == LW_STORAGE_STATIC ? "copyin" : "create", var->name);
    LW_EACH(unit, offload->plan->program->units) {
        const lw_function *user = first_user(on_device, *unit, var);
        if (user)
            put(marks, user->origin.range.file, user->origin.range.begin, FOR_ANOTHER, text, true);
        else if (*unit == var->unit)
            put(marks, (*unit)->file, (uint32_t)(*unit)->file->size, FOR_ANOTHER, text, true);
    }
}

void lw_write_routines(lw_offload *offload)
{
    lw_arena *arena = offload->arena;
    marking marks = {offload, NULL};
    GHashTable *seen = lw_pointer_map(arena);
    lw_functions on_device = {0};
    LW_EACH(each, offload->constructs) {
        const lw_loop *loop = (*each)->region->loop;
        LW_PUSH(arena, on_device, loop->stmt->function);
        LW_EACH(callee, loop->callees) {
            if (!g_hash_table_add(seen, (void *)*callee))
                continue;
            LW_PUSH(arena, on_device, *callee);
            marks.cause = lw_cause_at(arena, "called-from-region",
                                      lw_format(arena, "A loop on the device calls %s.", (*callee)->name),
                                      loop, (*callee)->origin.range);
            mark_routine(&marks, *callee);
        }
    }
    LW_EACH(each, offload->constructs)
        LW_EACH(var, (*each)->shared) {
            if (!g_hash_table_add(offload->declared, (void *)lw_object_of_var(offload->plan->whole, *var)))
                continue;
            marks.cause = lw_cause_at(arena, "called-from-region",
                                      lw_format(arena, "A function on the device uses %s.", (*var)->name),
                                      (*each)->region->loop, (*var)->origin.range);
            declare(&marks, *var, &on_device);
        }
}
