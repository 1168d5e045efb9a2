/* Reads the text form, a line at a time, and records its instructions. */
#include "arrays/engine.h"
#include "base/words.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    lw_arena *arena;
    lw_bc_engine *engine;
    GHashTable *bases; /* from each name to the view of its whole base, which is null once it is freed */
    const char *at;
    GString *output;
} reader;

void lw_bc_append_number(GString *out, const void *place, lw_bc_type type)
{
    static const char *const formats[] = {"%.6g", "%.9g", "%.15g", "%.17g"};
    lw_bc_operand number = lw_bc_constant_at(place, type);
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "nan";
    for (size_t i = 0; lw_bc_is_real(type) && !isnan(number.real) && i < G_N_ELEMENTS(formats); i++) {
        double read = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], number.real), NULL);
        if ((type == LW_BC_FLOAT32 ? (float)read : read) == number.real)
            break;
    }
    if (lw_bc_is_real(type) || type == LW_BC_BOOL)
        g_string_append(out, type != LW_BC_BOOL ? digits : number.integer ? "true" : "false");
    else
        g_string_append_printf(out, type == LW_BC_UINT64 ? "%" PRIu64 : "%" PRId64, number.integer);
}

/* ---- Tokens ---- */

static bool is_at_end(reader *r)
{
    r->at += strspn(r->at, " \t\r");
    return !*r->at || *r->at == '#';
}

static bool takes(reader *r, char mark)
{
    bool is_there = !is_at_end(r) && *r->at == mark;
    r->at += is_there;
    return is_there;
}

static bool expected(reader *r, const char *what)
{
    return is_at_end(r) ? lw_bc_fail("syntax", "the line ends where it needs %s", what)
                        : lw_bc_fail("syntax", "`%.20s` stands where the line needs %s", r->at, what);
}

/* Empty if there is none. */
static const char *take_word(reader *r, const char *more)
{
    is_at_end(r);
    const char *start = r->at;
    while (*r->at && (g_ascii_isalnum(*r->at) || *r->at == '_' || strchr(more, *r->at)))
        r->at++;
    return lw_format(r->arena, "%.*s", (int)(r->at - start), start);
}

static bool take_integer(reader *r, int64_t *value)
{
    const char *start = r->at;
    if (g_ascii_string_to_signed(take_word(r, "+-"), 10, INT64_MIN, INT64_MAX, value, NULL))
        return true;
    r->at = start;
    return expected(r, "an integer");
}

static bool is_constant(const char *word, lw_bc_operand *constant)
{
    char *end = NULL;
    guint64 bits = 0;
    *constant = (lw_bc_operand){.type = LW_BC_BOOL, .integer = g_str_equal(word, "true")};
    if (constant->integer || g_str_equal(word, "false"))
        return true;
    constant->type = LW_BC_INT64;
    if (!g_str_equal(word, "-0") &&
        g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, &constant->integer, NULL))
        return true;
    if (g_ascii_string_to_unsigned(word, 10, 0, UINT64_MAX, &bits, NULL)) {
        *constant = (lw_bc_operand){.type = LW_BC_UINT64, .integer = (int64_t)bits};
        return true;
    }
    *constant = (lw_bc_operand){.type = LW_BC_FLOAT64, .real = g_ascii_strtod(word, &end)};
    return *word && !*end;
}

static const char *op_name(int number)
{
    return lw_bc_op_name((lw_bc_op)number);
}

static const char *type_name(int number)
{
    return lw_bc_type_name((lw_bc_type)number);
}

/* Its number, or -1. */
static int look_up(reader *r, const char *word, const char *(*name_of)(int number), const char *id,
                   const char *noun)
{
    lw_strings names = {0};
    for (int number = 0; name_of(number); number++) {
        if (g_str_equal(word, name_of(number)))
            return number;
        LW_PUSH(r->arena, names, name_of(number));
    }
    const char *nearest = lw_nearest_word(word, &names);
    if (*word)
        lw_bc_fail(id, "`%s` is not %s%s", word, noun,
                   nearest ? lw_format(r->arena, "; did you mean `%s`?", nearest) : "");
    else
        expected(r, noun);
    return -1;
}

/* ---- Operands ---- */

/* Up to the closing bracket. Strides that are not written are those of a dense array. */
static bool take_axes(reader *r, lw_bc_operand *view, bool has_strides)
{
    for (view->rank = 0; !takes(r, ']'); view->rank++) {
        if (view->rank == LW_BC_MAX_RANK)
            return lw_bc_fail("bad-rank", "a view may have at most %d axes", LW_BC_MAX_RANK);
        if ((view->rank && !takes(r, ',') && !expected(r, "a comma or `]`")) ||
            !take_integer(r, &view->shape[view->rank]) ||
            (has_strides && ((!takes(r, ':') && !expected(r, "a colon and a stride")) ||
                             !take_integer(r, &view->strides[view->rank]))))
            return false;
    }
    return true;
}

static bool take_operand(reader *r, lw_bc_operand *operand, const char **name)
{
    *name = take_word(r, "+-.");
    const lw_bc_operand *whole = g_hash_table_lookup(r->bases, *name);
    if (!whole)
        return is_constant(*name, operand) ||
               (**name ? lw_bc_fail("unknown-base", "no base is called `%s`; declare it with `base`", *name)
                       : expected(r, "an operand"));
    if (!whole->base)
        return lw_bc_fail("freed-base", "%s has been freed; free it after its last use", *name);
    *operand = *whole;
    return !takes(r, '[') || (take_integer(r, &operand->offset) &&
                              (takes(r, ';') || expected(r, "a semicolon")) && take_axes(r, operand, true));
}

/* ---- Lines ---- */

static bool fill_base(reader *r, lw_bc_base *base)
{
    size_t size = lw_bc_size_of(base->type);
    g_autoptr(GByteArray) values = g_byte_array_new();
    for (lw_bc_operand constant; !is_at_end(r);) {
        const char *start = r->at;
        if (!is_constant(take_word(r, "+-."), &constant)) {
            r->at = start;
            return expected(r, "a number");
        }
        lw_bc_word word = lw_bc_word_of(&constant, base->type);
        g_byte_array_append(values, (const guint8 *)&word, (guint)size);
    }
    if (values->len != base->bytes)
        return lw_bc_fail("shape-mismatch", "the base has %" PRId64 " elements, and is given %zu",
                          base->count, values->len / size);
    void *first = lw_bc_share(r->engine, base, LW_BC_HOST, LW_BC_OVERWRITE);
    if (first && values->len)
        memcpy(first, values->data, values->len);
    return first != NULL;
}

static bool read_base(reader *r)
{
    lw_bc_operand *whole = LW_NEW(r->arena, lw_bc_operand), constant;
    const char *name = take_word(r, "");
    const lw_bc_operand *earlier = g_hash_table_lookup(r->bases, name);
    if (!*name || g_ascii_isdigit(*name) || is_constant(name, &constant))
        return lw_bc_fail("syntax", "a base needs a name that is not a number: `base a float64[10]`");
    if (earlier && earlier->base)
        return lw_bc_fail("repeated-base",
                          "there is a base called %s already; free it first, or take another name", name);
    int type = look_up(r, take_word(r, ""), type_name, "unknown-type", "a type");
    if (type < 0 || (!takes(r, '[') && !expected(r, "a shape in brackets")) || !take_axes(r, whole, false))
        return false;
    int64_t count = 1;
    for (int axis = whole->rank; axis-- > 0;) {
        whole->strides[axis] = count;
        if (whole->shape[axis] < 0 || __builtin_mul_overflow(count, whole->shape[axis], &count))
            return lw_bc_fail("bad-shape", "no base can have the extents of %s", name);
    }
    whole->base = lw_bc_new_base(r->engine, (lw_bc_type)type, count);
    g_hash_table_insert(r->bases, (char *)name, whole);
    return whole->base && (!takes(r, '=') || fill_base(r, whole->base));
}

static void print_values(GString *out, const lw_bc_operand *view, int axis, int64_t offset)
{
    const lw_bc_base *base = view->base;
    if (axis < view->rank) {
        for (int64_t k = 0; k < view->shape[axis]; k++)
            print_values(out, view, axis + 1, offset + k * view->strides[axis]);
        return;
    }
    lw_bc_append_number(g_string_append_c(out, ' '),
                        (const char *)base->memory[LW_BC_HOST] + (size_t)offset * lw_bc_size_of(base->type),
                        base->type);
}

/* Without a suffix it is that of the output, if that follows from it, and else that of the first view. */
static lw_bc_type usual_type(const lw_bc_instruction *instruction)
{
    lw_bc_op op = instruction->op;
    bool follows_input = (op >= LW_BC_LOGICAL_NOT && op <= LW_BC_SIGNBIT) ||
                         (op >= LW_BC_LOGICAL_AND && op < LW_BC_WHERE) ||
                         (op >= LW_BC_MIN && op <= LW_BC_ARGMAX);
    for (int slot = follows_input; slot < LW_BC_MAX_OPERANDS; slot++)
        if (instruction->operands[slot] && instruction->operands[slot]->base)
            return instruction->operands[slot]->base->type;
    return LW_BC_FLOAT64;
}

static bool take_active_axes(reader *r, unsigned *axes)
{
    if (is_at_end(r))
        return true;
    const char *start = r->at;
    if (!g_str_equal(take_word(r, ""), "axis") || !takes(r, '=')) {
        r->at = start;
        return expected(r, "a comma, `axis=` or its end");
    }
    do {
        int64_t axis = 0;
        if (!take_integer(r, &axis))
            return false;
        if (axis < 0 || axis >= LW_BC_MAX_RANK)
            return lw_bc_fail("bad-axis", "axes count from 0 to at most %d", LW_BC_MAX_RANK - 1);
        if (*axes >> axis & 1)
            return lw_bc_fail("bad-axis", "axis %d is named twice", (int)axis);
        *axes |= 1U << axis;
    } while (takes(r, ','));
    start = r->at;
    if (g_str_equal(take_word(r, ""), "unchecked"))
        *axes |= LW_BC_UNCHECKED;
    else
        r->at = start;
    return true;
}

static bool read_instruction(reader *r, const char *word)
{
    lw_bc_operand operands[LW_BC_MAX_OPERANDS] = {0};
    const char *names[LW_BC_MAX_OPERANDS] = {0};
    int op = look_up(r, word, op_name, "unknown-operation", "an operation"), type = 0, count = 0;
    bool has_type = op >= 0 && takes(r, '.');
    if (op < 0 ||
        (has_type && (type = look_up(r, take_word(r, ""), type_name, "unknown-type", "a type")) < 0))
        return false;
    lw_bc_instruction instruction = {.op = (lw_bc_op)op};
    do {
        if (count == LW_BC_MAX_OPERANDS)
            return lw_bc_fail("operand-count", "no operation takes more than %d operands",
                              LW_BC_MAX_OPERANDS);
        if (!take_operand(r, &operands[count], &names[count]))
            return false;
        instruction.operands[count] = &operands[count];
        count++;
    } while (takes(r, ','));
    instruction.type = has_type ? (lw_bc_type)type : usual_type(&instruction);
    if (!take_active_axes(r, &instruction.axes) || (!is_at_end(r) && !expected(r, "to end")) ||
        !lw_bc_record(r->engine, &instruction))
        return false;
    lw_bc_operand *whole = g_hash_table_lookup(r->bases, names[0]);
    if (op == LW_BC_FREE)
        whole->base = NULL;
    if (op == LW_BC_SYNC && !r->engine->only_checks) {
        g_string_append_printf(r->output, "%s =", names[0]);
        if (whole->base->count)
            print_values(r->output, whole, 0, 0);
        g_string_append_c(r->output, '\n');
    }
    return true;
}

static bool read_line(reader *r)
{
    if (is_at_end(r))
        return true;
    const char *word = take_word(r, "");
    return (g_str_equal(word, "base") ? read_base(r) : read_instruction(r, word)) &&
           (is_at_end(r) || expected(r, "to end"));
}

static void free_base(G_GNUC_UNUSED void *name, void *whole, void *engine)
{
    lw_bc_free(engine, ((lw_bc_operand *)whole)->base);
}

static bool read_program(lw_bc_engine *engine, const char *name, char **lines, GString *output)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    reader r = {arena, engine, lw_string_map(arena), .output = output};
    size_t number = 0;
    while ((r.at = lines[number]) && read_line(&r))
        number++;
    bool is_read = !lines[number] && (engine->only_checks || lw_bc_wait(engine));
    lw_bc_error error = lw_bc_last_error();
    if (!is_read)
        lw_bc_fail(error.id, "%s:%zu: %s", name, number + (lines[number] != NULL), error.message);
    g_hash_table_foreach(r.bases, free_base, engine);
    return is_read;
}

/* The whole is checked first, so that nothing of a malformed program runs. */
char *lw_bc_run_text(lw_bc_engine *engine, const char *name, const char *text, bool only_checks)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) output = g_string_new(NULL);
    engine->only_checks = true;
    bool is_fine = read_program(engine, name, lines, output);
    engine->only_checks = false;
    return is_fine && (only_checks || read_program(engine, name, lines, output)) ? strdup(output->str) : NULL;
}
