/* Looks for a call that breaks a guard, by following the function's parameters back to their arguments.
 * Finding none proves nothing. */
#include "advisors/settings/knobs.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>

enum { DEEPEST_CHAIN = 4, MOST_CHAINS = 500, MOST_STEPS = 200 };

/* The call that entered the loop's function, then the one that entered that caller, and so on. */
typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    const lw_loop *loop;
    const lw_function *callees[DEEPEST_CHAIN];
    const lw_expr *calls[DEEPEST_CHAIN];
    size_t depth;
    int chains, steps;
} chain;

/* What a variable that is set only once was set to, and at which link of the chain; or null. */
static const lw_expr *definition_of(chain *path, const lw_expr *load, size_t *link)
{
    const lw_expr *place = load->kind == LW_EXPR_LOAD ? load->operands.items[0] : NULL;
    const lw_var *var = place && place->kind == LW_EXPR_VAR ? place->var : NULL;
    if (!var || !var->id || !lw_is_automatic(var) || ++path->steps > MOST_STEPS ||
        !lw_is_never_reassigned(path->whole, var))
        return NULL;
    if (var->storage != LW_STORAGE_PARAMETER)
        return var->init;
    if (*link == path->depth || var->function != path->callees[*link])
        return NULL;
    const lw_exprs *operands = &path->calls[*link]->operands;
    for (size_t i = 0; i < var->function->parameters.count && i + 1 < operands->count; i++)
        if (var->function->parameters.items[i] == var) {
            ++*link;
            return operands->items[i + 1];
        }
    return NULL;
}

/* ---- Integers ---- */

static bool apply(lw_op op, int64_t a, int64_t b, int64_t *value)
{
    const bool truths[] = {
        [LW_OP_LT] = (a < b), [LW_OP_LE] = a <= b, [LW_OP_GT] = (a > b), [LW_OP_GE] = a >= b,
        [LW_OP_EQ] = a == b,  [LW_OP_NE] = a != b, [LW_OP_AND] = a && b, [LW_OP_OR] = a || b};
    if (op >= LW_OP_LT && op <= LW_OP_OR)
        *value = truths[op];
    else if (op == LW_OP_NOT)
        *value = !a;
    else if ((op == LW_OP_DIV || op == LW_OP_MOD) && b > 0)
        *value = op == LW_OP_DIV ? a / b : a % b;
    else
        return (op == LW_OP_ADD && !__builtin_add_overflow(a, b, value)) ||
               (op == LW_OP_SUB && !__builtin_sub_overflow(a, b, value)) ||
               (op == LW_OP_NEGATE && !__builtin_sub_overflow(0, a, value)) ||
               (op == LW_OP_MUL && !__builtin_mul_overflow(a, b, value));
    return true;
}

static bool fits(const lw_type *type, int64_t value)
{
    if (!type->is_signed && value < 0)
        return false;
    int bits = 8 * (int)type->size - type->is_signed;
    return type->kind == LW_TYPE_INT &&
           (bits >= 63 || (value < INT64_C(1) << bits && value >= -(INT64_C(1) << bits)));
}

/* A value that would wrap round counts as unknown. */
static bool evaluate(chain *path, const lw_expr *expr, size_t link, int64_t *value)
{
    const lw_expr *const *operands = expr->operands.items;
    int64_t a = 0, b = 0;
    const lw_expr *definition = definition_of(path, expr, &link);
    if (definition || expr->kind == LW_EXPR_CAST)
        return evaluate(path, definition ? definition : operands[0], link, value) && fits(expr->type, *value);
    if (expr->kind == LW_EXPR_CONDITIONAL)
        return evaluate(path, operands[0], link, &a) && evaluate(path, operands[a ? 1 : 2], link, value);
    if (expr->kind != LW_EXPR_UNARY && expr->kind != LW_EXPR_BINARY)
        return lw_is_integer(expr->type) && lw_constant_value(path->whole, expr, value);
    bool knows_a = evaluate(path, operands[0], link, &a);
    bool knows_b = expr->kind == LW_EXPR_UNARY || evaluate(path, operands[1], link, &b);
    if (expr->op == LW_OP_AND && ((knows_a && !a) || (knows_b && !b))) {
        *value = 0;
        return true;
    }
    return knows_a && knows_b && apply(expr->op, a, b, value) && fits(expr->type, *value);
}

/* ---- Pointers ---- */

/* So many bytes past the value of `base`, as it is at one link of the chain. */
typedef struct {
    const lw_expr *base;
    size_t link;
    int64_t bytes;
} address;

static address resolve(chain *path, const lw_expr *pointer, size_t link)
{
    pointer = lw_skip_casts(pointer);
    size_t outer = link;
    const lw_expr *definition = definition_of(path, pointer, &outer);
    address here = {pointer, link, 0};
    if (definition) {
        /* What a local's initialiser read may have changed since, so only its name is sure to mean it. */
        address there = resolve(path, definition, outer);
        bool is_fixed =
            there.base->kind == LW_EXPR_DECAY || definition_of(path, there.base, &(size_t){there.link});
        return outer > link || is_fixed ? there : here;
    }
    const lw_expr *sum = pointer->kind == LW_EXPR_ADDRESS ? pointer->operands.items[0] : pointer;
    bool moves = (sum->kind == LW_EXPR_INDEX && sum != pointer) ||
                 (sum->kind == LW_EXPR_BINARY && (sum->op == LW_OP_ADD || sum->op == LW_OP_SUB));
    const lw_type *from = moves ? sum->operands.items[0]->type : NULL;
    int64_t count = 0, bytes = 0;
    if (!from || from->kind != LW_TYPE_POINTER || from->target->size <= 0 ||
        !evaluate(path, sum->operands.items[1], link, &count) ||
        !apply(LW_OP_MUL, count, sum->op == LW_OP_SUB ? -from->target->size : from->target->size, &bytes))
        return here;
    address there = resolve(path, sum->operands.items[0], link);
    return apply(LW_OP_ADD, there.bytes, bytes, &there.bytes) ? there : here;
}

static bool same_base(address a, address b)
{
    return !lw_has_effects(a.base) && lw_same_expr(a.base, b.base) &&
           (a.link == b.link || a.base->kind == LW_EXPR_DECAY);
}

/* The bytes past its address's base that an array covers. An end that is not known is taken to be far. */
static bool extent_of(chain *path, const lw_array *array, address at, int64_t *low, int64_t *high)
{
    *low = 0;
    if (array->low && !evaluate(path, array->low, 0, low))
        return false;
    if (!array->high || !evaluate(path, array->high, 0, high) || !apply(LW_OP_ADD, *high, at.bytes, high))
        *high = INT64_MAX;
    return apply(LW_OP_ADD, *low, at.bytes, low);
}

static const char *find_overlap(chain *path, const lw_guard *guard)
{
    if (!guard->first->base || !guard->second->base)
        return NULL;
    address a = resolve(path, guard->first->base, 0), b = resolve(path, guard->second->base, 0);
    int64_t lows[2], highs[2];
    if (!same_base(a, b) || (guard->same_is_safe && a.bytes == b.bytes) ||
        !extent_of(path, guard->first, a, &lows[0], &highs[0]) ||
        !extent_of(path, guard->second, b, &lows[1], &highs[1]) ||
        MAX(lows[0], lows[1]) >= MIN(highs[0], highs[1]))
        return NULL;
    const char *base = lw_expr_text(path->arena, a.base);
    if (a.bytes == b.bytes)
        return lw_format(path->arena, "%s and %s are both %s", guard->first->name, guard->second->name, base);
    return lw_format(path->arena, "%s and %s both point into %s, %" PRIu64 " bytes apart", guard->first->name,
                     guard->second->name, base,
                     (uint64_t)MAX(a.bytes, b.bytes) - (uint64_t)MIN(a.bytes, b.bytes));
}

/* ---- Constant tables of indices ---- */

static bool element_at(chain *path, const lw_expr *list, int64_t offset, int64_t *value)
{
    const lw_expr *last = NULL;
    for (size_t i = 0; i < list->operands.count; i++)
        last = list->offsets[i] == offset ? list->operands.items[i] : last;
    *value = 0;
    path->steps = 0;
    return !last || evaluate(path, last, path->depth, value);
}

static const char *find_disorder(chain *path, const lw_guard *guard)
{
    enum { LONGEST_TABLE = 4096 };
    const lw_array *array = guard->first;
    address at = array->base ? resolve(path, array->base, 0) : (address){0};
    const lw_expr *place = at.base && at.base->kind == LW_EXPR_DECAY ? at.base->operands.items[0] : NULL;
    const lw_var *table = place && place->kind == LW_EXPR_VAR ? place->var : NULL;
    int64_t low = 0, high = 0, size = guard->element_type->size, before = 0;
    if (!table || !table->init || table->init->kind != LW_EXPR_INIT ||
        !(table->type->is_const || table->type->target->is_const) || table->type->target->size != size ||
        !extent_of(path, array, at, &low, &high) || high > table->type->size || low < 0)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int64_t k = low / size, value = 0; k < MIN(high / size, low / size + LONGEST_TABLE);
         k++, before = value) {
        if (!element_at(path, table->init, k * size, &value))
            return NULL;
        if (guard->kind == LW_GUARD_ASCENDING && k > low / size && value < before)
            return lw_format(path->arena, "%s[%" PRId64 "] is %" PRId64 ", after %" PRId64, table->name, k,
                             value, before);
        if (guard->kind == LW_GUARD_NO_REPEATS && !g_hash_table_add(seen, GSIZE_TO_POINTER(value)))
            return lw_format(path->arena, "%s[%" PRId64 "] is %" PRId64 ", as an earlier element is",
                             table->name, k, value);
    }
    return NULL;
}

/* ---- The search ---- */

static const char *find_fault(chain *path, const lw_guard *guard)
{
    int64_t value = 0;
    path->steps = 0;
    if (evaluate(path, path->loop->trips, 0, &value) && value <= 0)
        return NULL;
    switch (guard->kind) {
    case LW_GUARD_CONDITION:
        return evaluate(path, guard->condition, 0, &value) && !value ? "the values make it false" : NULL;
    case LW_GUARD_DISJOINT:
        return find_overlap(path, guard);
    case LW_GUARD_DISTINCT_ROWS:
    case LW_GUARD_WATCHED:
        return NULL;
    default:
        return find_disorder(path, guard);
    }
}

static const char *search(chain *path, const lw_function *function, const lw_guard *guard)
{
    const char *fault = find_fault(path, guard);
    if (fault && !path->depth)
        return lw_format(path->arena, "It is not so that %s: %s.", guard->text, fault);
    if (fault) {
        const lw_expr *call = path->calls[path->depth - 1];
        return lw_format(path->arena, "It is not so that %s: in the call %s at %s:%u, %s.", guard->text,
                         lw_expr_text(path->arena, call), call->origin.range.file->path,
                         call->origin.range.line, fault);
    }
    bool open = false;
    LW_EACH(site, *lw_callers(path->whole, function, &open)) {
        if (fault || path->depth == DEEPEST_CHAIN || ++path->chains > MOST_CHAINS)
            break;
        if (!site->stmt || !lw_is_reachable(path->whole, site->stmt->function))
            continue;
        path->callees[path->depth] = function;
        path->calls[path->depth++] = site->call;
        fault = search(path, site->stmt->function, guard);
        path->depth--;
    }
    return fault;
}

const char *lw_refute_guard(lw_arena *arena, lw_program_facts *whole, const lw_loop *loop,
                            const lw_guard *guard)
{
    return search(&(chain){.arena = arena, .whole = whole, .loop = loop}, loop->stmt->function, guard);
}
