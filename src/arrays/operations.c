/* What each operation and type is, and how constants convert. */
#include "arrays/tasks.h"

#include <stdio.h>
#include <string.h>

static const char *const op_names[] = {
    "copy",        "negative",    "absolute",      "sign",        "square",     "invert",      "logical_not",
    "isnan",       "isinf",       "isfinite",      "signbit",     "floor",      "ceil",        "trunc",
    "rint",        "sqrt",        "cbrt",          "exp",         "exp2",       "expm1",       "log",
    "log2",        "log10",       "log1p",         "sin",         "cos",        "tan",         "arcsin",
    "arccos",      "arctan",      "sinh",          "cosh",        "tanh",       "arcsinh",     "arccosh",
    "arctanh",     "erf",         "add",           "subtract",    "multiply",   "divide",      "floor_divide",
    "remainder",   "fmod",        "power",         "minimum",     "maximum",    "fmin",        "fmax",
    "arctan2",     "hypot",       "copysign",      "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift",
    "right_shift", "logical_and", "logical_or",    "logical_xor", "equal",      "not_equal",   "less",
    "less_equal",  "greater",     "greater_equal", "where",       "iota",       "sum",         "prod",
    "min",         "max",         "any",           "all",         "argmin",     "argmax",      "cumsum",
    "cumprod",     "gather",      "scatter",       "scatter_add", "matmul",     "sync",        "discard",
    "free"};
G_STATIC_ASSERT(G_N_ELEMENTS(op_names) == LW_BC_OP_COUNT);

static const struct {
    const char *name;
    size_t size;
} types[] = {{"bool", 1},   {"int8", 1},   {"int16", 2},  {"int32", 4},   {"int64", 8},  {"uint8", 1},
             {"uint16", 2}, {"uint32", 4}, {"uint64", 8}, {"float32", 4}, {"float64", 8}};
G_STATIC_ASSERT(G_N_ELEMENTS(types) == LW_BC_TYPE_COUNT);
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* see lw_bc_word */

const char *lw_bc_op_name(lw_bc_op op)
{
    return (unsigned)op < LW_BC_OP_COUNT ? op_names[op] : NULL;
}

const char *lw_bc_type_name(lw_bc_type type)
{
    return (unsigned)type < LW_BC_TYPE_COUNT ? types[type].name : NULL;
}

const char *lw_bc_task_name(lw_bc_op op)
{
    static const char *const inner_names[] = {"check_index", "scatter_max", "add_product"};
    return op < LW_BC_OP_COUNT ? op_names[op] : inner_names[op - LW_BC_OP_COUNT];
}

lw_bc_family lw_bc_family_of(lw_bc_op op)
{
    return op < LW_BC_SUM || op == LW_BC_ADD_PRODUCT      ? LW_BC_ELEMENTWISE
           : op < LW_BC_CUMSUM || op == LW_BC_CHECK_INDEX ? LW_BC_REDUCTION
           : op < LW_BC_GATHER                            ? LW_BC_SCAN
           : op < LW_BC_MATMUL || op == LW_BC_SCATTER_MAX ? LW_BC_INDEXED
           : op == LW_BC_MATMUL                           ? LW_BC_PRODUCT
                                                          : LW_BC_OWNERSHIP;
}

int lw_bc_operand_count(lw_bc_op op)
{
    if (op == LW_BC_IOTA || op >= LW_BC_SYNC)
        return 1;
    if (op == LW_BC_WHERE)
        return 4;
    return (op >= LW_BC_ADD && op < LW_BC_WHERE) || op >= LW_BC_GATHER ? 3 : 2;
}

bool lw_bc_takes_type(lw_bc_op op, lw_bc_type type)
{
    if ((op >= LW_BC_SIGNBIT && op <= LW_BC_ERF) || op == LW_BC_DIVIDE ||
        (op >= LW_BC_ARCTAN2 && op <= LW_BC_COPYSIGN))
        return lw_bc_is_real(type);
    if (op == LW_BC_INVERT || (op >= LW_BC_BITWISE_AND && op <= LW_BC_BITWISE_XOR))
        return !lw_bc_is_real(type);
    if (op == LW_BC_LEFT_SHIFT || op == LW_BC_RIGHT_SHIFT)
        return !lw_bc_is_real(type) && type != LW_BC_BOOL;
    return type != LW_BC_BOOL || !(op == LW_BC_NEGATIVE || op == LW_BC_SIGN || op == LW_BC_SUBTRACT ||
                                   (op >= LW_BC_FLOOR_DIVIDE && op <= LW_BC_POWER));
}

bool lw_bc_scatters(lw_bc_op op)
{
    return op == LW_BC_SCATTER || op == LW_BC_SCATTER_ADD || op == LW_BC_SCATTER_MAX;
}

bool lw_bc_finds_place(lw_bc_op op)
{
    return op == LW_BC_ARGMIN || op == LW_BC_ARGMAX;
}

size_t lw_bc_size_of(lw_bc_type type)
{
    return types[type].size;
}

bool lw_bc_is_real(lw_bc_type type)
{
    return type >= LW_BC_FLOAT32;
}

bool lw_bc_is_signed(lw_bc_type type)
{
    return type >= LW_BC_INT8 && type <= LW_BC_INT64;
}

/* ---- Constants ---- */

static int64_t wrapped(int64_t value, lw_bc_type type)
{
    unsigned spare = 64 - 8 * (unsigned)types[type].size;
    uint64_t raised = (uint64_t)value << spare;
    return type == LW_BC_BOOL      ? value != 0
           : lw_bc_is_signed(type) ? (int64_t)raised >> spare
                                   : (int64_t)(raised >> spare);
}

/* As a kernel does it; see lw_bc_convert. */
static int64_t truncated(double value, lw_bc_type type)
{
    if (type == LW_BC_UINT64 && value >= 0x1p63)
        return value < 0x1p64 ? (int64_t)(uint64_t)value : 0;
    if (types[type].size < sizeof(int32_t) || type == LW_BC_INT32)
        return value > -0x1p31 && value < 0x1p31 ? (int64_t)value : INT32_MIN;
    return value > -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

lw_bc_word lw_bc_word_of(const lw_bc_operand *constant, lw_bc_type type)
{
    lw_bc_word word = {0};
    if (lw_bc_is_real(constant->type)) {
        double real = constant->type == LW_BC_FLOAT32 ? (float)constant->real : constant->real;
        if (type == LW_BC_FLOAT64)
            word.real = real;
        else if (type == LW_BC_FLOAT32)
            word.single = (float)real;
        else
            word.integer = type == LW_BC_BOOL ? real != 0 : wrapped(truncated(real, type), type);
        return word;
    }
    int64_t integer = wrapped(constant->integer, constant->type);
    bool is_unsigned = constant->type == LW_BC_UINT64;
    if (type == LW_BC_FLOAT64)
        word.real = is_unsigned ? (double)(uint64_t)integer : (double)integer;
    else if (type == LW_BC_FLOAT32)
        word.single = is_unsigned ? (float)(uint64_t)integer : (float)integer;
    else
        word.integer = wrapped(integer, type);
    return word;
}

lw_bc_operand lw_bc_constant_at(const void *place, lw_bc_type type)
{
    lw_bc_word word = {0};
    lw_bc_operand constant = {.type = type};
    memcpy(&word, place, types[type].size);
    if (lw_bc_is_real(type))
        constant.real = type == LW_BC_FLOAT32 ? word.single : word.real;
    else
        constant.integer = wrapped(word.integer, type);
    return constant;
}

/* ---- Errors ---- */

static GPrivate last_message = G_PRIVATE_INIT(g_free);
static _Thread_local const char *last_id = "";

bool lw_bc_fail(const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_private_replace(&last_message, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    last_id = id;
    return false;
}

lw_bc_error lw_bc_last_error(void)
{
    const char *message = g_private_get(&last_message);
    return (lw_bc_error){last_id, message ? message : ""};
}
