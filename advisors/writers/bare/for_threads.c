/* A loop as C for the host's threads. The statements are those that the CUDA writer prints, which for plain
 * numbers and arrays are C too. */
#include "advisors/writers/bare/bare.h"

#include "advisors/writers/cuda/printer.h"

typedef struct {
    lw_cu_printer *printer;
    const lw_loop *loop;
    bool runs_once;
    lw_bare_kernel bare;
    lw_strings parameters, arguments;
} writer;

/* The text of the next argument, as a value of that type. */
static const char *add_argument(writer *w, lw_bare_parameter parameter, const lw_type *type)
{
    lw_arena *arena = w->printer->arena;
    LW_PUSH(arena, w->bare.parameters, parameter);
    return lw_format(arena, "LW_AS(%s, arguments[%zu])", lw_cu_type(w->printer->source, type),
                     w->bare.parameters.count - 1);
}

static lw_cu_binding import_variable(lw_cu_printer *printer, const lw_var *var)
{
    writer *w = printer->owner;
    const char *name = lw_cu_outer_name(printer, var->name);
    bool is_unaliased =
        var->type->kind == LW_TYPE_POINTER && lw_is_independent(w->loop) && !w->loop->guards.count;
    LW_PUSH(printer->arena, w->parameters,
            lw_cu_declaration(printer->source, var->type,
                              lw_format(printer->arena, "%s%s", is_unaliased ? "restrict " : "", name)));
    LW_PUSH(printer->arena, w->arguments,
            add_argument(w, (lw_bare_parameter){LW_BARE_VALUE, var, 0}, var->type));
    return (lw_cu_binding){.name = name};
}

static const char *import_length(lw_cu_printer *printer, const lw_type *array)
{
    writer *w = printer->owner;
    lw_bare_parameter stride = lw_bare_stride(w->loop, array->variable_length);
    if (!stride.var)
        return NULL;
    const char *noun = lw_cu_is_variable_array(array->target) ? "plane" : "row";
    const char *name = lw_cu_outer_name(printer, lw_format(printer->arena, "%s_%s", stride.var->name, noun));
    LW_PUSH(printer->arena, w->parameters, lw_format(printer->arena, "long %s", name));
    LW_PUSH(printer->arena, w->arguments, add_argument(w, stride, &lw_type_long));
    return name;
}

/* Null for a way of combining that is not written here. */
static const char *operator_of(const lw_scalar *scalar)
{
    static const char *const operators[LW_COMBINE_BIT_XOR + 1] = {
        [LW_COMBINE_SUM] = "+",    [LW_COMBINE_PRODUCT] = "*", [LW_COMBINE_MIN] = "min",
        [LW_COMBINE_MAX] = "max",  [LW_COMBINE_BIT_AND] = "&", [LW_COMBINE_BIT_OR] = "|",
        [LW_COMBINE_BIT_XOR] = "^"};
    return scalar->role == LW_SCALAR_REDUCTION && !scalar->key && !scalar->last_wins
               ? operators[scalar->combine]
               : NULL;
}

static bool is_result(const lw_scalar *scalar)
{
    return scalar->role != LW_SCALAR_INDUCTION && (scalar->live_out || scalar->role != LW_SCALAR_PRIVATE);
}

/* Whether any iterations may run side by side, each with its own copy of the results. */
static bool can_divide(const lw_loop *loop, bool allows_companions)
{
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = allows_companions && (*each)->leader ? (*each)->leader : *each;
        if (is_result(*each) && (!(*each)->var || !operator_of(scalar)))
            return false;
    }
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH)
            return false;
    return lw_is_independent(loop) && !loop->guards.count && !loop->updates.count && !loop->nan_risks.count;
}

/* Lets the compiler give the iterations of an innermost loop to the lanes of a vector. */
static void print_lanes(lw_cu_printer *printer, const lw_loop *loop)
{
    GString *line = g_string_assign(lw_cu_new_text(printer->arena), "#pragma omp simd");
    LW_EACH(scalar, loop->scalars)
        if (is_result(*scalar))
            g_string_append_printf(line, " reduction(%s : %s)", operator_of(*scalar),
                                   lw_cu_binding_of(printer, (*scalar)->var).name);
    g_string_append_printf(printer->out, "%*s%s\n", printer->depth * LW_INDENT, "", line->str);
}

static bool print_loop(lw_cu_printer *printer, const lw_stmt *stmt)
{
    const writer *w = printer->owner;
    const lw_loop *loop = lw_is_loop(stmt) ? lw_loop_of(printer->source->plan->loops, stmt) : NULL;
    if (loop && !w->runs_once && !loop->children.count && can_divide(loop, false))
        print_lanes(printer, loop);
    if (!loop || loop != w->loop)
        return false;
    const char *index = lw_cu_outer_name(printer, loop->index->name);
    lw_cu_bind(printer, loop->index->var, (lw_cu_binding){.name = index});
    if (w->runs_once)
        lw_cu_line(printer, "long %s = 0;", index);
    else
        lw_cu_line(printer, "for (long %s = first; %s < end; %s++) {", index, index, index);
    lw_cu_contents(printer, stmt->body);
    if (!w->runs_once)
        lw_cu_line(printer, "}");
    return true;
}

/* ---- Results ---- */

typedef LW_VEC(const lw_scalar *) scalars;

static const char *word_of(const writer *w, const scalars *results, const lw_scalar *scalar)
{
    size_t place = 0;
    while (results->items[place] != scalar)
        place++;
    return lw_format(w->printer->arena, "LW_AS(%s, results[%zu])",
                     lw_cu_type(w->printer->source, scalar->var->type), place);
}

/* Only the first part keeps a sum's value from before the loop. */
static void start_results(const writer *w, const scalars *results)
{
    LW_EACH(each, *results) {
        const char *name = lw_cu_binding_of(w->printer, (*each)->var).name;
        const char *identity = lw_cu_identity((*each)->combine, (*each)->var->type);
        if (identity && w->bare.is_divisible)
            lw_cu_line(w->printer, "%s = first > 0 ? %s : %s;", name, identity, name);
    }
}

/* On a tie an extreme keeps the earlier part's companions. */
static void print_combination(writer *w, const scalars *results, const lw_scalar *scalar)
{
    lw_cu_printer *printer = w->printer;
    const char *name = scalar->var->name, *word = word_of(w, results, scalar);
    if (scalar->combine != LW_COMBINE_MIN && scalar->combine != LW_COMBINE_MAX) {
        lw_cu_line(printer, "%s %s= %s;", name, operator_of(scalar), word);
        return;
    }
    lw_cu_line(printer, "if (%s %c %s) {", word, scalar->combine == LW_COMBINE_MIN ? '<' : '>', name);
    LW_EACH(other, *results)
        if (*other == scalar || (*other)->leader == scalar)
            lw_cu_line(printer, "%s = %s;", (*other)->var->name, word_of(w, results, *other));
    lw_cu_line(printer, "}");
}

static void print_ending(writer *w, const scalars *results)
{
    lw_cu_printer *printer = w->printer;
    LW_EACH(each, *results)
        lw_cu_line(printer, "%s = %s;",
                   lw_cu_declaration(printer->source, (*each)->var->type, (*each)->var->name),
                   word_of(w, results, *each));
    lw_cu_line(printer, "while (--parts > 0) {");
    lw_cu_line(printer, "results += %zu;", results->count);
    LW_EACH(each, *results)
        if (w->bare.is_divisible && !(*each)->leader)
            print_combination(w, results, *each);
    lw_cu_line(printer, "}");
    LW_EACH(each, *results) {
        const lw_var *var = (*each)->var;
        lw_cu_line(printer, "*%s = %s;",
                   add_argument(w, (lw_bare_parameter){LW_BARE_RESULT, var, 0},
                                lw_pointer_to(printer->arena, var->type)),
                   var->name);
    }
}

/* Ends the function whose body has been printed, and starts on another. */
static void define(const writer *w, const char *head)
{
    GString *code = w->printer->source->code;
    g_string_append(code, code->len ? "\n" : "");
    lw_cu_append_line(code, 0, head);
    g_string_append_printf(code, "{\n%s}\n", w->printer->out->str);
    g_string_truncate(w->printer->out, 0);
}

static const char *why_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, bool is_divisible)
{
    if (is_divisible)
        return lw_decision_on(plan, loop)->region->kernels.items[0].why;
    return lw_format(arena, "One thread runs it, in order. %s",
                     loop->reasons.count ? loop->reasons.items[0].message : "");
}

lw_bare_kernel lw_write_bare_c(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, bool runs_once,
                               const char *name)
{
    static const lw_cu_dialect dialect = {
        .import = import_variable, .import_length = import_length, .stmt = print_loop};
    lw_cu_source *source = lw_cu_new_source(arena, plan, name);
    source->loop = loop;
    writer w = {.loop = loop, .runs_once = runs_once};
    w.printer = lw_cu_new_printer(source, &dialect, &w);
    w.bare.trips[0] = loop->trips ? lw_loaded_variable(lw_skip_casts(loop->trips)) : NULL;
    if (!w.bare.trips[0])
        return (lw_bare_kernel){.refusal = "its loop does not count up to a variable"};
    const lw_region *region = lw_decision_on(plan, loop)->region;
    w.bare.is_divisible = region && region->loop == loop && can_divide(loop, true);
    w.bare.why = runs_once ? "It has one iteration." : why_of(arena, plan, loop, w.bare.is_divisible);

    scalars results = {0};
    LW_EACH(scalar, loop->scalars)
        if (is_result(*scalar) && (*scalar)->var && (*scalar)->live_out)
            LW_PUSH(arena, results, *scalar);
    start_results(&w, &results);
    lw_cu_stmt(w.printer, loop->stmt);
    LW_EACH(each, results)
        lw_cu_line(w.printer, "%s = %s;", word_of(&w, &results, *each),
                   lw_cu_binding_of(w.printer, (*each)->var).name);
    LW_PUSH(arena, w.parameters, "long first, long end, lw_word *results");
    LW_PUSH(arena, w.arguments, "first, end, results");
    define(&w, lw_format(arena, "static void %s_loop(%s)", name, lw_join(arena, &w.parameters, ", ")));
    lw_cu_line(w.printer, "%s_loop(%s);", name, lw_join(arena, &w.arguments, ", "));
    define(&w, lw_format(arena, "void %s(const lw_word *arguments, long first, long end, lw_word *results)",
                         name));
    if (results.count) {
        print_ending(&w, &results);
        define(&w,
               lw_format(arena, "void %s_end(const lw_word *arguments, const lw_word *results, long parts)",
                         name));
    }
    w.bare.text = source->code->str;
    w.bare.refusal = source->refusal;
    return w.bare;
}
