/* An argument is the library's only during the call. Afterwards Python may free it, or move it to the device.
 */
#include "advisors/writers/callable/callable.h"

#include "base/error.h"
#include "ir/tree.h"

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    const lw_object *argument;
    GHashTable *seen; /* sets of objects */
} search;

/* Whether an argument's address may be in a place, or in what that leads to. */
static bool may_hold(search *s, const lw_expr *place)
{
    const lw_type *type = place->type;
    if (!lw_holds_pointers(type))
        return false;
    if (type->kind == LW_TYPE_RECORD) {
        LW_EACH(field, type->record->fields) {
            lw_expr *member = lw_make_expr(s->arena, LW_EXPR_MEMBER, field->type, place, NULL);
            member->field = field;
            if (may_hold(s, member))
                return true;
        }
        return false;
    }
    const lw_expr *pointer =
        type->kind == LW_TYPE_ARRAY
            ? lw_make_expr(s->arena, LW_EXPR_DECAY, lw_pointer_to(s->arena, type->target), place, NULL)
            : lw_make_load(s->arena, place);
    const lw_objects *targets = lw_points_to(s->whole, pointer);
    LW_EACH(object, *targets)
        if (*object == s->argument)
            return true;
    if (type->kind == LW_TYPE_POINTER && !g_hash_table_add(s->seen, (void *)targets))
        return false;
    /* Behind a void pointer, any byte may start a pointer. */
    const lw_type *target = type->target->kind == LW_TYPE_VOID ? type : type->target;
    const lw_expr *any =
        lw_make_load(s->arena, lw_make_place(s->arena, lw_make_var(s->arena, "any", &lw_type_long)));
    pointer = lw_make_cast(s->arena, lw_pointer_to(s->arena, target), pointer);
    return may_hold(s, lw_make_expr(s->arena, LW_EXPR_INDEX, target, pointer, any));
}

static bool is_read_later(lw_program_facts *whole, const lw_callables *callables, const lw_var *var)
{
    LW_EACH(call, callables->loan.calls->body->children)
        if (lw_is_live_after(whole, *call, var))
            return true;
    return false;
}

static bool check_frees(lw_program_facts *whole, const lw_function *function, const lw_object *argument,
                        GError **error)
{
    const lw_library_function *library = lw_library_function_of(function);
    if (!library || !(library->effects & 1U << LW_EFFECT_FREES))
        return true;
    LW_EACH(site, *lw_callers(whole, function, NULL)) {
        const lw_range *at = &site->call->origin.range;
        if (site->call->operands.count < 2 || !lw_is_reachable(whole, site->stmt->function))
            continue;
        LW_EACH(object, *lw_points_to(whole, lw_operand(site->call, 1)))
            if (*object == argument)
                return lw_fail(
                    error,
                    "the %s at %s:%u may be given an argument, whose memory is Python's. Keep what the "
                    "function allocates in a pointer that is never given an argument's address",
                    function->name, at->file->path, at->line);
    }
    return true;
}

bool lw_check_arguments_are_let_go(const lw_program *program, lw_program_facts *whole,
                                   const lw_callables *callables, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    LW_EACH(var, program->globals) {
        search s = {arena, whole, callables->any_array, lw_pointer_map(arena)};
        if (may_hold(&s, lw_make_place(arena, *var)) && is_read_later(whole, callables, *var))
            return lw_fail(
                error,
                "%s may keep the address of an array from one call to the next, when Python may have "
                "moved or freed it. Pass the array in each call that uses it",
                (*var)->name);
    }
    LW_EACH(function, program->functions)
        if (!check_frees(whole, *function, callables->any_array, error))
            return false;
    return true;
}
