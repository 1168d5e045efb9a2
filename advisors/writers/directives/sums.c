#include "advisors/writers/directives/sums.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PRODUCT_PRECEDENCE = 13, WIDEST_MARGIN = 4 };

/* ---- Arithmetic ---- */

/* Takes one occurrence of each of `part` out of `atoms`. False if one is missing. */
static bool take_out(lw_arena *arena, lw_exprs atoms, lw_exprs part, lw_exprs *rest)
{
    bool *is_taken = LW_NEW_ARRAY(arena, bool, atoms.count + 1);
    LW_EACH(wanted, part) {
        size_t i = 0;
        while (i < atoms.count && (is_taken[i] || !lw_same_expr(atoms.items[i], *wanted)))
            i++;
        if (i == atoms.count)
            return false;
        is_taken[i] = true;
    }
    *rest = (lw_exprs){0};
    for (size_t i = 0; i < atoms.count; i++)
        if (!is_taken[i])
            LW_PUSH(arena, *rest, atoms.items[i]);
    return true;
}

static int64_t whole_factor(const lw_product *term)
{
    return (int64_t)CLAMP(term->factor, -INT64_MAX, INT64_MAX);
}

static void add_term(lw_arena *arena, lw_sum *sum, lw_product term)
{
    lw_exprs rest;
    LW_EACH(known, *sum)
        if (known->atoms.count == term.atoms.count && take_out(arena, known->atoms, term.atoms, &rest)) {
            known->factor += term.factor;
            if (known->factor == 0)
                *known = sum->items[--sum->count];
            return;
        }
    if (term.factor != 0)
        LW_PUSH(arena, *sum, term);
}

lw_sum lw_constant_sum(lw_arena *arena, long double value)
{
    lw_sum sum = {0};
    add_term(arena, &sum, (lw_product){.factor = value});
    return sum;
}

static lw_sum sum_of_atom(lw_arena *arena, const lw_expr *atom)
{
    lw_sum sum = {0};
    lw_product term = {.factor = 1};
    LW_PUSH(arena, term.atoms, atom);
    add_term(arena, &sum, term);
    return sum;
}

lw_sum lw_add_sums(lw_arena *arena, lw_sum a, long double times, lw_sum b)
{
    lw_sum sum = {0};
    LW_EACH(term, a)
        add_term(arena, &sum, *term);
    LW_EACH(term, b)
        add_term(arena, &sum, (lw_product){times * term->factor, term->atoms});
    return sum;
}

lw_sum lw_multiply_sums(lw_arena *arena, lw_sum a, lw_sum b)
{
    lw_sum sum = {0};
    LW_EACH(left, a)
        LW_EACH(right, b) {
            lw_product term = {.factor = left->factor * right->factor};
            LW_EACH(atom, left->atoms)
                LW_PUSH(arena, term.atoms, *atom);
            LW_EACH(atom, right->atoms)
                LW_PUSH(arena, term.atoms, *atom);
            add_term(arena, &sum, term);
        }
    return sum;
}

static bool never_wraps(const lw_type *type)
{
    return type->kind == LW_TYPE_INT && (type->is_signed || type->size == sizeof(long));
}

static bool keeps_value(const lw_expr *cast)
{
    const lw_type *from = lw_operand(cast, 0)->type, *to = cast->type;
    return lw_is_integer(from) && to->kind == LW_TYPE_INT &&
           (to->size == sizeof(long) || (to->size > from->size && to->is_signed));
}

lw_sum lw_sum_of(lw_arena *arena, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_INT)
        return lw_constant_sum(arena, expr->integer);
    if (expr->kind == LW_EXPR_CAST && keeps_value(expr))
        return lw_sum_of(arena, lw_operand(expr, 0));
    if (expr->kind == LW_EXPR_UNARY && expr->op == LW_OP_NEGATE && never_wraps(expr->type))
        return lw_add_sums(arena, (lw_sum){0}, -1, lw_sum_of(arena, lw_operand(expr, 0)));
    bool is_ring = expr->op == LW_OP_ADD || expr->op == LW_OP_SUB || expr->op == LW_OP_MUL;
    if (expr->kind != LW_EXPR_BINARY || !is_ring || !never_wraps(expr->type) ||
        !lw_is_integer(lw_operand(expr, 0)->type))
        return sum_of_atom(arena, expr);
    lw_sum left = lw_sum_of(arena, lw_operand(expr, 0)), right = lw_sum_of(arena, lw_operand(expr, 1));
    return expr->op == LW_OP_MUL ? lw_multiply_sums(arena, left, right)
                                 : lw_add_sums(arena, left, expr->op == LW_OP_ADD ? 1 : -1, right);
}

bool lw_divide_sum(lw_arena *arena, lw_sum sum, lw_sum divisor, lw_sum *quotient)
{
    g_assert(divisor.items);
    *quotient = (lw_sum){0};
    LW_EACH(term, sum) {
        lw_product part = {.factor = term->factor / divisor.items[0].factor};
        if (whole_factor(term) % whole_factor(divisor.items) ||
            !take_out(arena, term->atoms, divisor.items[0].atoms, &part.atoms))
            return false;
        add_term(arena, quotient, part);
    }
    return true;
}

static const lw_expr *expr_of(lw_arena *arena, lw_sum sum)
{
    const lw_expr *total = lw_make_long(arena, 0);
    LW_EACH(term, sum) {
        const lw_expr *product = lw_make_long(arena, whole_factor(term));
        LW_EACH(atom, term->atoms)
            product = lw_make_binary(arena, LW_OP_MUL, product, lw_make_cast(arena, &lw_type_long, *atom));
        total = lw_make_binary(arena, LW_OP_ADD, total, product);
    }
    return total;
}

static int64_t constant_of(lw_sum sum)
{
    LW_EACH(term, sum)
        if (!term->atoms.count)
            return whole_factor(term);
    return 0;
}

static int64_t common_factor(lw_sum sum, int64_t with)
{
    LW_EACH(term, sum)
        for (int64_t other = llabs(whole_factor(term)); other;) {
            int64_t rest = with % other;
            with = other;
            other = rest;
        }
    return with;
}

lw_sum lw_round_quotient(lw_arena *arena, lw_sum sum, lw_sum divisor, bool up)
{
    lw_sum common = lw_constant_sum(arena, common_factor(sum, whole_factor(divisor.items))), quotient;
    lw_divide_sum(arena, sum, common, &sum);
    lw_divide_sum(arena, divisor, common, &divisor);
    if (lw_divide_sum(arena, sum, divisor, &quotient))
        return quotient;
    if (up)
        sum = lw_add_sums(arena, sum, 1, lw_add_sums(arena, divisor, -1, lw_constant_sum(arena, 1)));
    int64_t size = whole_factor(divisor.items);
    lw_sum spare = lw_constant_sum(arena, (constant_of(sum) % size + size) % size);
    if (!lw_degree_of(divisor) &&
        lw_divide_sum(arena, lw_add_sums(arena, sum, -1, spare), divisor, &quotient))
        return quotient;
    const lw_expr *one = lw_make_long(arena, 1),
                  *by = lw_degree_of(divisor) ? expr_of(arena, divisor) : lw_make_long(arena, size);
    if (lw_degree_of(divisor))
        by = lw_make_conditional(arena, lw_make_binary(arena, LW_OP_GT, by, one), by, one);
    return sum_of_atom(arena, lw_make_binary(arena, LW_OP_DIV, expr_of(arena, sum), by));
}

lw_sum lw_replace_atom(lw_arena *arena, lw_sum sum, const lw_expr *atom, lw_sum value)
{
    lw_sum total = {0};
    LW_EACH(term, sum) {
        lw_sum product = lw_constant_sum(arena, term->factor);
        LW_EACH(each, term->atoms)
            product = lw_multiply_sums(arena, product,
                                       lw_same_expr(*each, atom) ? value : sum_of_atom(arena, *each));
        total = lw_add_sums(arena, total, 1, product);
    }
    return total;
}

lw_sum lw_express_in(lw_arena *arena, lw_sum sum, lw_sum meaning, const lw_expr *name)
{
    lw_sum named = lw_sum_of(arena, name), quotient;
    LW_EACH(term, meaning) {
        lw_sum rest = lw_add_sums(arena, meaning, -1, (lw_sum){.items = term, .count = 1});
        if (term->factor == 1 && term->atoms.count == 1 && !lw_degree_of(rest))
            return lw_replace_atom(arena, sum, term->atoms.items[0], lw_add_sums(arena, named, -1, rest));
    }
    if (!lw_degree_of(meaning))
        return sum;
    if (meaning.count == 1)
        return lw_divide_sum(arena, sum, meaning, &quotient) ? lw_multiply_sums(arena, quotient, named) : sum;
    LW_EACH(term, sum) {
        int64_t times = whole_factor(term) / whole_factor(meaning.items);
        if (!lw_add_sums(arena, sum, -times, meaning).count)
            return lw_add_sums(arena, (lw_sum){0}, times, named);
    }
    return sum;
}

lw_sum lw_in_lowest_terms(lw_arena *arena, lw_sum sum)
{
    int64_t constant = constant_of(sum);
    lw_sum rest = lw_add_sums(arena, sum, -1, lw_constant_sum(arena, constant));
    int64_t common = common_factor(rest, 0);
    if (common <= 1)
        return sum;
    lw_divide_sum(arena, rest, lw_constant_sum(arena, common), &rest);
    int64_t rounded_up = constant / common + (constant % common > 0);
    return lw_add_sums(arena, rest, 1, lw_constant_sum(arena, rounded_up));
}

/* ---- Comparing ---- */

bool lw_same_sum(lw_arena *arena, lw_sum a, lw_sum b)
{
    return lw_add_sums(arena, a, -1, b).count == 0;
}

size_t lw_degree_of(lw_sum sum)
{
    size_t degree = 0;
    LW_EACH(term, sum)
        degree = MAX(degree, term->atoms.count);
    return degree;
}

lw_sum lw_leading_terms(lw_arena *arena, lw_sum sum)
{
    lw_sum kept = {0};
    lw_exprs rest;
    LW_EACH(term, sum) {
        bool is_lower = term->factor < 0;
        LW_EACH(other, sum)
            is_lower |= other->factor > 0 && take_out(arena, other->atoms, term->atoms, &rest) && rest.count;
        if (!is_lower)
            LW_PUSH(arena, kept, *term);
    }
    return kept;
}

bool lw_never_exceeds(lw_arena *arena, lw_sum a, lw_sum b)
{
    lw_exprs rest;
    LW_EACH(term, a) {
        bool is_matched = false;
        LW_EACH(other, b)
            is_matched |= other->factor >= term->factor && take_out(arena, other->atoms, term->atoms, &rest);
        if (!is_matched)
            return false;
    }
    return true;
}

/* The n of a sum that is n + c; else null. */
static const lw_expr *lone_atom(lw_sum sum)
{
    if (sum.count != 1U + (constant_of(sum) != 0))
        return NULL;
    LW_EACH(term, sum)
        if (term->factor == 1 && term->atoms.count == 1)
            return term->atoms.items[0];
    return NULL;
}

/* Each n with n + c > 0 is replaced by n + 1 - c, and then stands for any number from 0 up. */
bool lw_is_positive(lw_arena *arena, lw_sum sum, const lw_sums *given)
{
    lw_exprs bounded = {0}, rest;
    sum = lw_in_lowest_terms(arena, sum);
    LW_EACH(fact, *given) {
        lw_sum excess = lw_add_sums(arena, sum, -1, lw_in_lowest_terms(arena, *fact));
        if (!lw_degree_of(excess) && constant_of(excess) >= 0)
            return true;
    }
    LW_EACH(fact, *given) {
        lw_sum lowest = lw_in_lowest_terms(arena, *fact);
        const lw_expr *atom = lone_atom(lowest);
        if (!atom || take_out(arena, bounded, (lw_exprs){.items = &atom, .count = 1}, &rest))
            continue;
        lw_sum least = lw_constant_sum(arena, 1 - constant_of(lowest));
        sum = lw_replace_atom(arena, sum, atom, lw_add_sums(arena, sum_of_atom(arena, atom), 1, least));
        LW_PUSH(arena, bounded, atom);
    }
    LW_EACH(term, sum)
        LW_EACH(atom, term->atoms)
            if (term->factor < 0 || !take_out(arena, bounded, (lw_exprs){.items = atom, .count = 1}, &rest))
                return false;
    return constant_of(sum) > 0;
}

/* ---- Printing ---- */

/* The text of an entry expression leaves out its conversions to long. */
static const char *atom_text(lw_arena *arena, const lw_expr *atom, bool widens, bool is_operand)
{
    const char *text = lw_entry_text(arena, atom);
    bool is_long = atom->type->size == sizeof(long) &&
                   (atom->id || atom->kind == LW_EXPR_LOAD || atom->kind == LW_EXPR_CAST);
    bool is_unsigned = !atom->type->is_signed && atom->type->size >= (int64_t)sizeof(int);
    bool is_cast = is_unsigned || (widens && !is_long);
    if (lw_precedence(atom) < PRODUCT_PRECEDENCE + (is_operand || is_cast))
        text = lw_format(arena, "(%s)", text);
    return is_cast ? lw_format(arena, "(long)%s", text) : text;
}

static void append_term(lw_arena *arena, GString *out, const lw_product *term, bool is_operand)
{
    int64_t size = llabs(whole_factor(term));
    if (out->len || term->factor < 0)
        g_string_append(out, !out->len ? "-" : term->factor < 0 ? " - " : " + ");
    if (size != 1 || !term->atoms.count)
        g_string_append_printf(out, "%" PRId64 "%s", size, term->atoms.count ? "L * " : "");
    for (size_t i = 0; i < term->atoms.count; i++)
        g_string_append_printf(out, "%s%s", i ? " * " : "",
                               atom_text(arena, term->atoms.items[i],
                                         size == 1 && !i && term->atoms.count > 1,
                                         is_operand || size != 1 || term->atoms.count > 1));
}

/* Takes a factor such as `n + 2` out of a sum of products. */
static bool find_factor(lw_arena *arena, lw_sum sum, lw_sum *factor, lw_sum *rest)
{
    for (size_t i = 0; sum.count > 2 && i < sum.count; i++)
        LW_EACH(atom, sum.items[i].atoms)
            for (int64_t margin = -WIDEST_MARGIN; margin <= WIDEST_MARGIN; margin++) {
                lw_sum alone = sum_of_atom(arena, *atom), shift = lw_constant_sum(arena, margin);
                *factor = lw_add_sums(arena, alone, 1, shift);
                if (margin &&
                    lw_divide_sum(arena,
                                  lw_replace_atom(arena, sum, *atom, lw_add_sums(arena, alone, -1, shift)),
                                  alone, rest)) {
                    *rest = lw_replace_atom(arena, *rest, *atom, *factor);
                    return true;
                }
            }
    return false;
}

static const char *product_text(lw_arena *arena, lw_sum factor, lw_sum rest)
{
    const char *text = lw_format(arena, "(%sL)", lw_sum_text(arena, factor));
    for (lw_sum less; find_factor(arena, rest, &factor, &less); rest = less)
        text = lw_format(arena, "%s * (%s)", text, lw_sum_text(arena, factor));
    const char *last = lw_sum_text(arena, rest);
    return lw_format(arena, strchr(last, ' ') ? "%s * (%s)" : "%s * %s", text, last);
}

const char *lw_sum_text(lw_arena *arena, lw_sum sum)
{
    lw_sum factor, rest;
    if (find_factor(arena, sum, &factor, &rest))
        return product_text(arena, factor, rest);
    if (lone_atom(sum) && sum.count == 1 && lone_atom(sum)->kind == LW_EXPR_LOAD)
        return lw_entry_text(arena, lone_atom(sum));
    g_autoptr(GString) out = g_string_new(sum.count ? "" : "0");
    for (size_t degree = lw_degree_of(sum) + 1; degree-- > 0;)
        for (int sign = 1; sign >= -1; sign -= 2)
            LW_EACH(term, sum)
                if (term->atoms.count == degree && (term->factor > 0) == (sign > 0))
                    append_term(arena, out, term, false);
    return lw_strdup(arena, out->str);
}

const char *lw_positive_text(lw_arena *arena, lw_sum sum)
{
    lw_sum more = {0}, less = {0};
    sum = lw_in_lowest_terms(arena, sum);
    LW_EACH(term, sum)
        add_term(arena, term->factor > 0 ? &more : &less,
                 (lw_product){llabs(whole_factor(term)), term->atoms});
    bool mixes_signs = more.count == 1 && less.count == 1 && lw_degree_of(more) && lw_degree_of(less);
    if (mixes_signs)
        return lw_format(arena, "%s > 0", lw_sum_text(arena, sum));
    return lw_format(arena, "%s > %s", lw_sum_text(arena, more), lw_sum_text(arena, less));
}

static const char *operand_text(lw_arena *arena, const lw_expr *expr, size_t index)
{
    const lw_expr *operand = lw_operand(expr, index);
    bool is_logical = expr->op == LW_OP_AND || expr->op == LW_OP_OR;
    if (is_logical && operand->kind == LW_EXPR_BINARY &&
        (operand->op == expr->op || (operand->op >= LW_OP_LT && operand->op <= LW_OP_NE)))
        return lw_entry_text(arena, operand);
    if (!never_wraps(operand->type) || !operand->type->is_signed)
        return lw_format(arena, lw_precedence(operand) > PRODUCT_PRECEDENCE ? "%s" : "(%s)",
                         lw_entry_text(arena, operand));
    lw_sum sum = lw_sum_of(arena, operand);
    g_autoptr(GString) out = g_string_new("");
    if (sum.count == 1)
        append_term(arena, out, sum.items, true);
    bool is_simple = sum.count == 1 && (!sum.items[0].atoms.count || lone_atom(sum));
    bool binds_loosely = lw_precedence(expr) < PRODUCT_PRECEDENCE - 2 && expr->kind != LW_EXPR_INDEX;
    return is_simple ? lw_strdup(arena, out->str)
                     : lw_format(arena, binds_loosely || !sum.count ? "%s" : "(%s)", lw_sum_text(arena, sum));
}

static const char *offset_text(lw_arena *arena, const lw_expr *expr)
{
    lw_sum offset = lw_sum_of(arena, lw_operand(expr, 1));
    bool is_back = offset.count == 1 && offset.items[0].factor < 0;
    const char *text = lw_sum_text(arena, lw_add_sums(arena, (lw_sum){0}, is_back ? -1 : 1, offset));
    return lw_format(arena, offset.count > 1 ? "%s %c (%s)" : "%s %c %s", operand_text(arena, expr, 0),
                     is_back ? '-' : '+', text);
}

const char *lw_entry_text(lw_arena *arena, const lw_expr *expr)
{
    g_assert(expr);
    if (expr->id)
        return lw_expr_text(arena, expr);
    switch (expr->kind) {
    case LW_EXPR_CAST:
        return lw_format(arena, "(%s)%s", lw_type_text(arena, expr->type, ""), operand_text(arena, expr, 0));
    case LW_EXPR_UNARY:
        return lw_format(arena, "%s(%s)", lw_op_text(expr->op), lw_entry_text(arena, lw_operand(expr, 0)));
    case LW_EXPR_BINARY:
        if (expr->op == LW_OP_ADD && expr->type->kind == LW_TYPE_POINTER)
            return offset_text(arena, expr);
        return lw_format(arena, "%s %s %s", operand_text(arena, expr, 0), lw_op_text(expr->op),
                         operand_text(arena, expr, 1));
    case LW_EXPR_CONDITIONAL:
        return lw_format(arena, "%s ? %s : %s", lw_entry_text(arena, lw_operand(expr, 0)),
                         operand_text(arena, expr, 1), operand_text(arena, expr, 2));
    default:
        return lw_expr_text(arena, expr);
    }
}
