#include "analyses/loops/formulas.h"

#include <string.h>

typedef struct {
    lw_arena *arena;
    const char *at;
    lw_strings names;
    int width, quotients;
    lw_formula *whole;
    bool failed;
} reader;

static bool takes(reader *r, const char *token)
{
    while (*r->at == ' ')
        r->at++;
    size_t length = strlen(token);
    if (r->failed || strncmp(r->at, token, length) != 0)
        return false;
    r->at += length;
    return true;
}

static void expect(reader *r, const char *token)
{
    r->failed |= !takes(r, token);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]))
        length++;
    return length;
}

static lw_wide *new_row(const reader *r)
{
    return LW_NEW_ARRAY(r->arena, lw_wide, r->width);
}

static lw_wide *add_times(reader *r, lw_wide *row, const lw_wide *other, lw_wide factor)
{
    for (int i = 0; i < r->width; i++) {
        lw_wide product = 0;
        if (other[i] != 0)
            r->failed |= __builtin_mul_overflow(other[i], factor, &product) ||
                         __builtin_add_overflow(row[i], product, &row[i]);
    }
    return row;
}

static lw_formula *new_formula(const reader *r, int kind, const lw_wide *row)
{
    lw_formula *formula = LW_NEW(r->arena, lw_formula);
    formula->kind = kind;
    formula->row = row;
    return formula;
}

/* Parts of the group's own kind are merged into it. */
static lw_formula *join(const reader *r, lw_formula *group, const lw_formula *part)
{
    if (part->kind != group->kind)
        LW_PUSH(r->arena, group->parts, part);
    else
        LW_EACH(each, part->parts)
            LW_PUSH(r->arena, group->parts, *each);
    return group;
}

static const lw_formula *simplest(const lw_formula *group)
{
    return group->parts.count == 1 ? group->parts.items[0] : group;
}

/* That sign * gap >= least. */
static const lw_formula *at_least(reader *r, const lw_wide *gap, int sign, int least)
{
    lw_wide *row = new_row(r);
    row[0] = -least;
    return new_formula(r, LW_FORMULA_NONNEGATIVE, add_times(r, row, gap, sign));
}

static lw_wide read_number(reader *r)
{
    lw_wide number = 0;
    takes(r, "");
    r->failed |= !g_ascii_isdigit(*r->at);
    for (; g_ascii_isdigit(*r->at); r->at++)
        r->failed |= __builtin_mul_overflow(number, 10, &number) ||
                     __builtin_add_overflow(number, *r->at - '0', &number);
    return number;
}

/* The quotient is a function of the other variables, so its definition may stand outside every `not`. */
static void take_remainder(reader *r, lw_wide *row, lw_wide divisor)
{
    row[r->width - ++r->quotients] = -divisor;
    lw_wide *room = add_times(r, new_row(r), row, -1);
    r->failed |= divisor <= 0 || __builtin_add_overflow(room[0], divisor, &room[0]);
    join(r, r->whole, at_least(r, row, 1, 0));
    join(r, r->whole, at_least(r, room, 1, 1));
}

static void add_sum(reader *r, lw_wide *row, lw_wide factor);

static void add_variable(reader *r, lw_wide *row, lw_wide factor)
{
    size_t length = word_length(r->at), index = 0;
    while (index < r->names.count &&
           (strncmp(r->names.items[index], r->at, length) != 0 || r->names.items[index][length]))
        index++;
    r->at += length;
    r->failed |= index == r->names.count || __builtin_add_overflow(row[index + 1], factor, &row[index + 1]);
}

static void add_product(reader *r, lw_wide *row, lw_wide factor)
{
    if (takes(r, "-")) {
        add_product(r, row, -factor);
    } else if (takes(r, "(")) {
        lw_wide *inner = new_row(r);
        add_sum(r, inner, 1);
        expect(r, ")");
        if (takes(r, "mod "))
            take_remainder(r, inner, read_number(r));
        add_times(r, row, inner, factor);
    } else if (g_ascii_isdigit(*r->at)) {
        r->failed |= __builtin_mul_overflow(factor, read_number(r), &factor);
        if (takes(r, "*"))
            add_product(r, row, factor);
        else
            r->failed |= __builtin_add_overflow(row[0], factor, &row[0]);
    } else {
        add_variable(r, row, factor);
    }
}

static void add_sum(reader *r, lw_wide *row, lw_wide factor)
{
    do
        add_product(r, row, factor);
    while (takes(r, "+") || (!r->failed && *r->at == '-'));
}

/* Each relation is followed by its opposite. */
typedef enum { AT_MOST, ABOVE, AT_LEAST, BELOW, EQUAL, UNEQUAL, NO_RELATION } relation;

static relation read_relation(reader *r)
{
    static const struct {
        const char *token;
        relation meaning;
    } tokens[] = {{"<=", AT_MOST}, {">=", AT_LEAST}, {"!=", UNEQUAL},
                  {"<", BELOW},    {">", ABOVE},     {"=", EQUAL}};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        if (takes(r, tokens[i].token))
            return tokens[i].meaning;
    return NO_RELATION;
}

static const lw_formula *compared_with_zero(reader *r, const lw_wide *gap, relation how)
{
    if (how == EQUAL)
        return new_formula(r, LW_FORMULA_ZERO, gap);
    if (how != UNEQUAL)
        return at_least(r, gap, how == ABOVE || how == AT_LEAST ? 1 : -1, how == ABOVE || how == BELOW);
    lw_formula *either = join(r, new_formula(r, LW_FORMULA_ANY, NULL), at_least(r, gap, -1, 1));
    return join(r, either, at_least(r, gap, 1, 1));
}

static const lw_formula *read_comparisons(reader *r, bool negated)
{
    lw_formula *chain = new_formula(r, negated ? LW_FORMULA_ANY : LW_FORMULA_ALL, NULL);
    lw_wide *left = new_row(r);
    add_sum(r, left, 1);
    r->failed |= !strchr("<>=!", *r->at);
    for (relation how = read_relation(r); how != NO_RELATION; how = read_relation(r)) {
        lw_wide *right = new_row(r);
        add_sum(r, right, 1);
        join(r, chain, compared_with_zero(r, add_times(r, left, right, -1), how ^ negated));
        left = right;
    }
    return simplest(chain);
}

/* Whether a parenthesis holds a formula and not a sum. Only `true` and `false` have an e. */
static bool opens_formula(const char *text)
{
    for (int depth = 0; *text; text++) {
        depth += (*text == '(') - (*text == ')');
        if (depth == 0 || strchr("<>=e", *text))
            return depth > 0;
    }
    return false;
}

static const lw_formula *read_list(reader *r, bool is_or, bool negated);

static const lw_formula *read_operand(reader *r, bool negated)
{
    if (takes(r, "not "))
        return read_operand(r, !negated);
    bool is_true = takes(r, "true");
    if (is_true || takes(r, "false"))
        return new_formula(r, is_true != negated ? LW_FORMULA_ALL : LW_FORMULA_ANY, NULL);
    if (!opens_formula(r->at) || !takes(r, "("))
        return read_comparisons(r, negated);
    const lw_formula *inner = read_list(r, true, negated);
    expect(r, ")");
    return inner;
}

static const lw_formula *read_list(reader *r, bool is_or, bool negated)
{
    lw_formula *group = new_formula(r, is_or != negated ? LW_FORMULA_ANY : LW_FORMULA_ALL, NULL);
    do
        join(r, group, is_or ? read_list(r, false, negated) : read_operand(r, negated));
    while (takes(r, is_or ? "or " : "and "));
    return simplest(group);
}

static void read_names(reader *r, const char *end)
{
    while (!r->failed && !takes(r, end)) {
        size_t length = word_length(r->at);
        LW_PUSH(r->arena, r->names, lw_format(r->arena, "%.*s", (int)length, r->at));
        r->at += length;
        r->failed |= length == 0;
        takes(r, ",");
    }
}

lw_question lw_read_question(lw_arena *arena, const char *set)
{
    reader r = {.arena = arena, .at = set};
    expect(&r, "{ [");
    read_names(&r, "] :");
    int coordinates = (int)r.names.count;
    bool is_quantified = takes(&r, "exists (");
    if (is_quantified)
        read_names(&r, ":");
    r.failed |= strstr(r.at, "exists") != NULL;
    r.width = 1 + (int)r.names.count;
    for (const char *mod = strstr(set, "mod "); mod; mod = strstr(mod + 1, "mod "))
        r.width++;
    r.whole = new_formula(&r, LW_FORMULA_ALL, NULL);
    join(&r, r.whole, read_list(&r, true, false));
    expect(&r, is_quantified ? ") }" : "}");
    return (lw_question){r.failed ? NULL : r.whole, coordinates, r.width};
}

bool lw_formula_holds(const lw_formula *formula, const lw_wide *point, int width)
{
    if (!formula->row) {
        bool needs_all = formula->kind == LW_FORMULA_ALL;
        LW_EACH(part, formula->parts)
            if (lw_formula_holds(*part, point, width) != needs_all)
                return !needs_all;
        return needs_all;
    }
    lw_wide sum = 0, product = 0;
    for (int i = 0; i < width; i++)
        if (__builtin_mul_overflow(formula->row[i], point[i], &product) ||
            __builtin_add_overflow(sum, product, &sum))
            return false;
    return formula->kind == LW_FORMULA_ZERO ? sum == 0 : sum >= 0;
}
