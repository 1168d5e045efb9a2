/* The expressions within clauses. They serve to work out sizes and conditions, so integers are all longs. */
#include "front/clauses.h"

#include "front/scan.h"
#include "ir/tree.h"

#include <string.h>

/* Keeps a tree within LW_MAX_DEPTH. */
enum { MOST_STEPS = 800 };

typedef struct {
    const lw_scope *scope;
    lw_arena *arena;
    const char *at;
    int steps;
    bool failed;
} parser;

/* ---- Names ---- */

static const lw_var *named_in(const lw_vars *vars, const char *name)
{
    for (size_t i = vars->count; i-- > 0;)
        if (g_str_equal(vars->items[i]->name, name))
            return vars->items[i];
    return NULL;
}

static const lw_var *declared_before(const lw_stmt *outer, const lw_stmt *inner, const char *name)
{
    const lw_var *found = outer->init && outer->init != inner ? named_in(&outer->init->vars, name) : NULL;
    for (size_t i = 0; i < outer->children.count && outer->children.items[i] != inner; i++) {
        const lw_var *var = named_in(&outer->children.items[i]->vars, name);
        found = var ? var : found;
    }
    return found;
}

static const lw_var *find_variable(const lw_scope *scope, const char *name)
{
    const lw_directive *directive = scope->directive;
    const lw_var *found = NULL;
    for (const lw_stmt *outer = directive->within, *inner = directive->stmt; outer && !found;
         inner = outer, outer = outer->parent)
        found = declared_before(outer, inner, name);
    if (!found && directive->within)
        found = named_in(&directive->within->function->parameters, name);
    if (found)
        return found;
    LW_EACH(each, scope->program->globals) {
        const lw_var *var = *each;
        if (var->function || !g_str_equal(var->name, name))
            continue;
        if (var->unit == directive->unit)
            return var;
        found = var->storage == LW_STORAGE_GLOBAL ? var : found;
    }
    return found;
}

typedef struct {
    const char *name;
    const lw_expr *found;
} enumerator_search;

static bool find_enumerator(const lw_expr *expr, void *data)
{
    enumerator_search *search = data;
    if (expr->kind == LW_EXPR_INT && g_strcmp0(expr->text, search->name) == 0)
        search->found = expr;
    return !search->found;
}

/* ---- Nodes ---- */

static const lw_expr *opaque(parser *p, const char *what, const lw_expr *operand)
{
    lw_expr *expr = lw_make_expr(p->arena, LW_EXPR_OPAQUE, &lw_type_long, operand, NULL);
    expr->text = what;
    return expr;
}

static const lw_expr *give_up(parser *p)
{
    p->failed = true;
    p->at = "";
    return opaque(p, "an expression", NULL);
}

static const lw_expr *value_of(parser *p, const lw_expr *expr)
{
    if (!lw_is_place(expr))
        return expr;
    if (expr->type->kind == LW_TYPE_ARRAY)
        return lw_make_expr(p->arena, LW_EXPR_DECAY, lw_pointer_to(p->arena, expr->type->target), expr, NULL);
    return lw_make_load(p->arena, expr);
}

static const lw_expr *element_of(parser *p, const lw_expr *base, const lw_expr *index)
{
    const lw_expr *pointer = value_of(p, base);
    if (pointer->type->kind != LW_TYPE_POINTER)
        return give_up(p);
    return lw_make_expr(p->arena, index ? LW_EXPR_INDEX : LW_EXPR_DEREF, pointer->type->target, pointer,
                        index);
}

static const lw_expr *member_of(parser *p, const lw_expr *record, const char *name)
{
    if (record->type->kind != LW_TYPE_RECORD)
        return give_up(p);
    LW_EACH(field, record->type->record->fields)
        if (g_str_equal(field->name, name)) {
            lw_expr *member = lw_make_expr(p->arena, LW_EXPR_MEMBER, field->type, record, NULL);
            member->field = field;
            return member;
        }
    return give_up(p);
}

static const lw_expr *size_of(parser *p, const lw_type *type)
{
    lw_expr *size = lw_make_expr(p->arena, LW_EXPR_SIZEOF, &lw_type_long, NULL, NULL);
    size->operand_type = type;
    return type->size < 0 ? size : lw_make_long(p->arena, type->size);
}

/* ---- Grammar ---- */

static bool take(parser *p, const char *token)
{
    p->at = lw_skip_blanks(p->at);
    bool is_there = g_str_has_prefix(p->at, token);
    p->at += is_there ? strlen(token) : 0;
    return is_there;
}

static const char *take_word(parser *p)
{
    const char *start = lw_skip_blanks(p->at);
    if (!g_ascii_isalpha(*start) && *start != '_')
        return "";
    p->at = lw_skip_token(start);
    return lw_format(p->arena, "%.*s", (int)(p->at - start), start);
}

static const lw_expr *parse_value(parser *p);
static const lw_expr *parse_unary(parser *p);

/* After an opening parenthesis. The type's own name is known only if it is one of C's. */
static const lw_type *take_type(parser *p)
{
    static const char *const integers[] = {"int",   "long",     "short",  "unsigned", "signed",
                                           "char",  "volatile", "const",  "void",     "double",
                                           "float", "_Bool",    "struct", NULL};
    const char *start = p->at, *word = take_word(p);
    if (!g_strv_contains(integers, word) &&
        (!g_str_has_suffix(word, "_t") || find_variable(p->scope, word))) {
        p->at = start;
        return NULL;
    }
    const lw_type *type =
        g_str_equal(word, "char") || g_str_equal(word, "void") ? &lw_type_char : &lw_type_long;
    while (*(word = take_word(p)))
        type = g_str_equal(word, "char") || g_str_equal(word, "void") ? &lw_type_char : type;
    while (take(p, "*"))
        type = lw_pointer_to(p->arena, type);
    p->failed |= !take(p, ")");
    return type;
}

static const lw_expr *parse_name(parser *p, const char *name)
{
    const lw_var *var = find_variable(p->scope, name);
    if (var)
        return lw_make_place(p->arena, var);
    if (take(p, "(")) {
        const lw_expr *first = take(p, ")") ? NULL : parse_value(p);
        while (first && take(p, ","))
            parse_value(p);
        return !first || take(p, ")") ? opaque(p, name, first) : give_up(p);
    }
    enumerator_search search = {name, NULL};
    LW_EACH(function, p->scope->program->functions)
        if ((*function)->unit == p->scope->directive->unit)
            lw_walk_stmt((*function)->body, &(lw_visitor){.expr = find_enumerator, .data = &search});
    return search.found ? search.found : opaque(p, name, NULL);
}

static const lw_expr *parse_primary(parser *p)
{
    if (take(p, "(")) {
        const lw_expr *inner = parse_value(p);
        return take(p, ")") ? inner : give_up(p);
    }
    if (!g_ascii_isdigit(*p->at)) {
        const char *name = take_word(p);
        return *name ? parse_name(p, name) : give_up(p);
    }
    char *end = NULL;
    int64_t number = g_ascii_strtoll(p->at, &end, 0);
    p->at = end + strspn(end, "uUlL");
    return lw_make_long(p->arena, number);
}

/* Whether the bracket at hand holds a colon that is not a conditional's. */
static bool opens_section(const char *at)
{
    int depth = 0, questions = 0;
    for (; *at && (depth += (*at == '[') - (*at == ']')) > 0; at++) {
        questions += depth == 1 ? (*at == '?') - (*at == ':') : 0;
        if (questions < 0)
            return true;
    }
    return false;
}

static const lw_expr *parse_postfix(parser *p)
{
    const lw_expr *expr = parse_primary(p);
    while (p->steps++ < MOST_STEPS) {
        if (take(p, "->"))
            expr = member_of(p, element_of(p, expr, NULL), take_word(p));
        else if (take(p, "."))
            expr = member_of(p, expr, take_word(p));
        else if (!opens_section(p->at) && take(p, "[")) {
            expr = element_of(p, expr, parse_value(p));
            p->failed |= !take(p, "]");
        } else
            return expr;
    }
    return give_up(p);
}

static const lw_expr *parse_sizeof(parser *p)
{
    static const struct {
        const char *text;
        int size;
    } known[] = {{"(double)", sizeof(double)},
                 {"(float)", sizeof(float)},
                 {"(int)", sizeof(int)},
                 {"(long)", sizeof(long)},
                 {"(char)", sizeof(char)}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (take(p, known[i].text))
            return lw_make_long(p->arena, known[i].size);
    bool is_enclosed = take(p, "(");
    const lw_expr *operand = parse_unary(p);
    return lw_is_place(operand) && (!is_enclosed || take(p, ")")) ? size_of(p, operand->type) : give_up(p);
}

static const lw_expr *with_operator(parser *p, lw_op op)
{
    lw_expr *expr = lw_make_expr(p->arena, LW_EXPR_UNARY, &lw_type_long, value_of(p, parse_unary(p)), NULL);
    expr->op = op;
    return expr;
}

static const lw_expr *parse_unary(parser *p)
{
    if (p->steps++ > MOST_STEPS)
        return give_up(p);
    if (take(p, "-"))
        return with_operator(p, LW_OP_NEGATE);
    if (take(p, "!"))
        return with_operator(p, LW_OP_NOT);
    if (take(p, "*"))
        return element_of(p, parse_unary(p), NULL);
    if (take(p, "&")) {
        const lw_expr *place = parse_unary(p);
        return lw_is_place(place) ? lw_make_expr(p->arena, LW_EXPR_ADDRESS,
                                                 lw_pointer_to(p->arena, place->type), place, NULL)
                                  : give_up(p);
    }
    if (lw_token_is(p->at, "sizeof") && take(p, "sizeof"))
        return parse_sizeof(p);
    const char *start = p->at;
    const lw_type *type = take(p, "(") ? take_type(p) : NULL;
    if (type)
        return lw_make_cast(p->arena, type, value_of(p, parse_unary(p)));
    p->at = start;
    return parse_postfix(p);
}

static const lw_expr *parse_binary(parser *p, int weakest)
{
    /* An operator stands before any that is a prefix of it. */
    static const struct {
        const char *text;
        lw_op op;
        int strength;
    } operators[] = {{"||", LW_OP_OR, 1},     {"&&", LW_OP_AND, 2},    {"|", LW_OP_BIT_OR, 3},
                     {"^", LW_OP_BIT_XOR, 4}, {"&", LW_OP_BIT_AND, 5}, {"==", LW_OP_EQ, 6},
                     {"!=", LW_OP_NE, 6},     {"<<", LW_OP_SHL, 8},    {">>", LW_OP_SHR, 8},
                     {"<=", LW_OP_LE, 7},     {">=", LW_OP_GE, 7},     {"<", LW_OP_LT, 7},
                     {">", LW_OP_GT, 7},      {"+", LW_OP_ADD, 9},     {"-", LW_OP_SUB, 9},
                     {"*", LW_OP_MUL, 10},    {"/", LW_OP_DIV, 10},    {"%", LW_OP_MOD, 10}};
    const lw_expr *left = value_of(p, parse_unary(p));
    for (;;) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(operators) && !g_str_has_prefix(lw_skip_blanks(p->at), operators[i].text))
            i++;
        if (i == G_N_ELEMENTS(operators) || operators[i].strength < weakest)
            return left;
        take(p, operators[i].text);
        const lw_expr *right = parse_binary(p, operators[i].strength + 1);
        bool swaps = operators[i].op == LW_OP_ADD && right->type->kind == LW_TYPE_POINTER;
        left = lw_make_binary(p->arena, operators[i].op, swaps ? right : left, swaps ? left : right);
    }
}

static const lw_expr *parse_value(parser *p)
{
    const lw_expr *test = parse_binary(p, 0);
    if (!take(p, "?"))
        return test;
    const lw_expr *yes = parse_value(p);
    return take(p, ":") ? lw_make_conditional(p->arena, test, yes, parse_value(p)) : give_up(p);
}

/* The value of the text from `start` to `end`; null if it is blank. */
static const lw_expr *parse_span(const lw_scope *scope, const char *start, const char *end)
{
    parser p = {scope, scope->arena, .at = lw_format(scope->arena, "%.*s", (int)(end - start), start)};
    if (!*lw_skip_blanks(p.at))
        return NULL;
    const lw_expr *value = parse_value(&p);
    return p.failed || *lw_skip_blanks(p.at) ? give_up(&p) : value;
}

const lw_expr *lw_parse_clause_value(const lw_scope *scope, const char *text)
{
    return parse_span(scope, text, strchr(text, 0));
}

static void parse_section(const lw_scope *scope, const char *open, lw_item *item)
{
    const char *colon = NULL, *at = open;
    for (int depth = 0, questions = 0; *at && (depth += (*at == '[') - (*at == ']')) > 0; at++) {
        questions += depth == 1 ? (*at == '?') - (*at == ':') : 0;
        colon = !colon && questions < 0 ? at : colon;
    }
    item->is_section = true;
    item->first = parse_span(scope, open + 1, colon);
    item->count = parse_span(scope, colon + 1, at);
    item->has_rows = *at && *lw_skip_blanks(at + 1);
}

lw_item lw_parse_item(const lw_scope *scope, const char *text)
{
    parser p = {scope, scope->arena, .at = text};
    lw_item item = {.text = text, .place = parse_unary(&p)};
    const char *rest = lw_skip_blanks(p.at);
    if (opens_section(rest) && item.place->type->target)
        parse_section(scope, rest, &item);
    else
        p.failed |= *rest != 0;
    const lw_expr *root = item.place;
    while (root->kind != LW_EXPR_VAR && root->operands.count)
        root = lw_operand(root, 0);
    item.var =
        !p.failed && root->kind == LW_EXPR_VAR && item.place->kind != LW_EXPR_OPAQUE ? root->var : NULL;
    return item;
}
