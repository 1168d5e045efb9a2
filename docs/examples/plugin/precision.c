/* A plug-in for loopwright. It finds float arithmetic that C quietly does in double, because of a constant
 * such as 0.5 or a call such as sqrt, and offers to keep it in float.
 *
 *     cc -shared -fPIC $(pkg-config --cflags loopwright) precision.c -o precision.so
 *     loopwright analyze --plugin precision.so program.c
 */
#include <loopwright/plugin.h>

#include <float.h>
#include <stdio.h>
#include <string.h>

#define NAME "precision"
#define ADVICE "double-promotion"
#define FACT "promoted-operations"

typedef const lw_api_node *node;

static const lw_api *api;

static bool has_type(node expr, const char *name)
{
    const char *its = api->type_name(api->type(expr));
    return its && strcmp(its, name) == 0;
}

static bool is_named(node expr, const char *const *names)
{
    while (*names && strcmp(*names, api->name(expr)) != 0)
        names++;
    return *names != NULL;
}

static bool is_arithmetic(node expr)
{
    static const char *const operators[] = {"+", "-", "*", "/", "+=", "-=", "*=", "/=", NULL};
    return is_named(expr, operators);
}

/* Each of these has a twin for floats, with an f after its name. */
static bool is_maths_call(node call)
{
    static const char *const functions[] = {"sqrt",  "cbrt", "exp",  "exp2", "log",   "log2", "log10",
                                            "pow",   "sin",  "cos",  "tan",  "asin",  "acos", "atan",
                                            "atan2", "sinh", "cosh", "tanh", "hypot", "erf",  "erfc",
                                            "fabs",  "fmin", "fmax", NULL};
    return is_named(call, functions) && !api->body(call);
}

/* ---- The analysis ---- */

/* What an expression of type double is made of. */
typedef struct {
    int floats, operations;
    bool needs_double; /* it reads a double, or has a constant that no float can hold */
    node in_macro;     /* a constant or a call that cannot be edited where it is used */
} makeup;

static bool fits_a_float(double constant)
{
    return constant == 0 || (constant >= FLT_MIN && constant <= FLT_MAX);
}

static void take_apart(node expr, makeup *found)
{
    size_t first = 0;
    switch (api->kind(expr)) {
    case LW_API_REAL:
        found->needs_double |= !fits_a_float(api->value(expr));
        if (!api->is_editable(expr))
            found->in_macro = expr;
        return;
    case LW_API_CONVERSION:
        found->floats += has_type(api->child(expr, 0), "float");
        return;
    case LW_API_CALL:
        found->needs_double |= !is_maths_call(expr);
        if (!api->is_editable(api->child(expr, 0)) || api->is_from_macro(expr))
            found->in_macro = expr;
        found->operations++;
        first = 1;
        break;
    case LW_API_BINARY:
    case LW_API_UNARY:
        found->needs_double |= api->child_count(expr) == 2 ? !is_arithmetic(expr) : *api->name(expr) != '-';
        found->operations += api->child_count(expr) == 2;
        break;
    default: /* a cast too, which shows that double was meant */
        found->needs_double = true;
    }
    for (size_t i = first; !found->needs_double && i < api->child_count(expr); i++)
        take_apart(api->child(expr, i), found);
}

/* If `parent` rounds to float a double that was computed from floats alone, that double. Else null. */
static node promoted_operand(node parent, makeup *found)
{
    bool updates = api->kind(parent) == LW_API_ASSIGNMENT && is_arithmetic(parent);
    bool converts = api->kind(parent) == LW_API_CONVERSION || api->kind(parent) == LW_API_CAST;
    node operand = api->child(parent, updates);
    if (!(updates || converts) || !has_type(parent, "float") || !has_type(operand, "double"))
        return NULL;
    *found = (makeup){.floats = updates, .operations = updates};
    take_apart(operand, found);
    return found->floats && found->operations && !found->needs_double ? operand : NULL;
}

typedef struct {
    node first, in_macro;
    int operations;
    lw_api_advice *advice; /* if not null, it receives the edits */
} survey;

static void keep_in_float(lw_api_advice *advice, node expr);

/* An inner loop gets advice of its own. */
static void search(node here, survey *all)
{
    makeup found;
    node promoted = promoted_operand(here, &found);
    if (promoted) {
        all->first = all->first ? all->first : promoted;
        all->operations += found.operations;
        all->in_macro = all->in_macro ? all->in_macro : found.in_macro;
        if (all->advice && !found.in_macro)
            keep_in_float(all->advice, promoted);
    }
    for (size_t i = 0; i < api->child_count(here); i++)
        if (!api->as_loop(api->child(here, i)))
            search(api->child(here, i), all);
}

static void count_promotions(const lw_api *unused, const lw_api_loop *loop, void *data)
{
    (void)unused, (void)data;
    survey all = {0};
    search(api->loop_node(loop), &all);
    char count[16];
    snprintf(count, sizeof count, "%d", all.operations);
    if (all.operations)
        api->record(loop, FACT, count);
}

/* ---- The advisor ---- */

static void keep_in_float(lw_api_advice *advice, node expr)
{
    lw_api_kind kind = api->kind(expr);
    if (kind == LW_API_REAL && api->is_from_macro(expr))
        api->surround(advice, expr, "(float)", "");
    else if (kind == LW_API_REAL || kind == LW_API_FUNCTION)
        api->surround(advice, expr, "", "f");
    for (size_t i = 0; kind != LW_API_CONVERSION && i < api->child_count(expr); i++)
        keep_in_float(advice, api->child(expr, i));
}

static bool could_be_ported(const lw_api_loop *loop)
{
    for (; loop; loop = api->outer_loop(loop))
        if (api->is_ported(loop) ||
            (strcmp(api->verdict(loop), "serial") != 0 && strcmp(api->verdict(loop), "unknown") != 0))
            return true;
    return false;
}

static void advise(const lw_api *unused, const lw_api_loop *loop, void *data)
{
    (void)unused, (void)data;
    if (!api->fact(loop, NAME, FACT) || !could_be_ported(loop))
        return;
    survey all = {0};
    search(api->loop_node(loop), &all);
    char macro[160] = "", message[512];
    const char *use = api->source(all.in_macro);
    if (use)
        snprintf(macro, sizeof macro, " What comes through a macro, such as %.*s, is left to you.",
                 (int)strcspn(use, "("), use);
    snprintf(message, sizeof message,
             "%d operation%s on floats in this loop %s done in double, because a constant lacks its f or a "
             "maths function is the one for doubles. Most GPUs are far slower in double.%s",
             all.operations, all.operations == 1 ? "" : "s", all.operations == 1 ? "is" : "are", macro);
    all.advice = api->advise(loop, ADVICE, all.first, message);
    search(api->loop_node(loop), &all);
}

/* ---- The lesson ---- */

static const char lesson[] =
    "# One double constant makes a float expression double\n"
    "\n"
    "In C, 0.5 is a double and sqrt returns one. A float that meets a double is converted to double, the "
    "work\n"
    "is done in double, and the result is rounded back. A CPU hardly notices. A data-centre GPU does double\n"
    "arithmetic at half the rate of float, and a desktop one at a thirty-second or less.\n"
    "\n"
    "## Before\n"
    "\n"
    "```c\n"
    "void damp(int n, float v[n])\n"
    "{\n"
    "    for (int i = 0; i < n; i++)\n"
    "        v[i] = 0.5 * v[i] / sqrt(1.0 + v[i] * v[i]);\n"
    "}\n"
    "```\n"
    "\n"
    "## After\n"
    "\n"
    "```c\n"
    "void damp(int n, float v[n])\n"
    "{\n"
    "    for (int i = 0; i < n; i++)\n"
    "        v[i] = 0.5f * v[i] / sqrtf(1.0f + v[i] * v[i]);\n"
    "}\n"
    "```\n"
    "\n"
    "## When it does not apply\n"
    "\n"
    "Each step is now rounded to float. Where two nearly equal numbers are subtracted, or a step's result "
    "is\n"
    "beyond a float's range, the double was needed: cast an operand to double to say so. A loop that waits "
    "for\n"
    "memory gains little. Compare the program's output before and after.\n";

static void start(const lw_api *given)
{
    api = given;
    api->add_lesson(ADVICE, lesson);
    api->add_analysis(count_promotions, NULL);
    api->add_advisor(advise, NULL);
}

LW_PLUGIN(NAME, start);
