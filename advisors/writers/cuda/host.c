#include "advisors/writers/cuda/host.h"

#include "advisors/foresight.h"

#include <string.h>

/* Of the edits at one offset, those that end a statement come first, the innermost first; then declarations;
 * then those that start a statement, the outermost first. */
enum { ORDER_HEADER = -2 * LW_MAX_DEPTH, ORDER_DECLARATION = 0, ORDER_EXPRESSION = 2 * LW_MAX_DEPTH };

lw_cu_host *lw_cu_new_host(lw_sources *sources)
{
    lw_cu_host *host = LW_NEW(sources->arena, lw_cu_host);
    *host = (lw_cu_host){.arena = sources->arena,
                         .sources = sources,
                         .prototypes = lw_cu_new_text(sources->arena),
                         .accessors = lw_pointer_map(sources->arena)};
    return host;
}

/* ---- Placing text ---- */

static int depth_of(const lw_stmt *stmt)
{
    return stmt ? depth_of(stmt->parent) + 1 : 0;
}

static bool needs_braces(const lw_stmt *stmt)
{
    const lw_stmt *parent = stmt->parent;
    while (lw_is_label(parent))
        parent = parent->parent;
    return parent->kind != LW_STMT_BLOCK;
}

static void insert(lw_cu_host *host, const lw_file *file, uint32_t offset, int order, const char *text)
{
    lw_edit_source(host->sources, file, (lw_edit){offset, offset, text, order}, host->cause);
}

static void because(lw_cu_host *host, const char *lesson, const lw_loop *loop, lw_range at, const char *why)
{
    lw_line_cause *cause = LW_NEW(host->arena, lw_line_cause);
    *cause = (lw_line_cause){lesson, why, loop, at.file, at.line};
    host->cause = cause;
}

static const char *next_line(const lw_cu_host *host, const lw_stmt *stmt)
{
    const lw_range *at = &stmt->origin.range;
    if (host->sources->keeps_lines || !lw_starts_line(at->file, at->begin))
        return " ";
    return lw_format(host->arena, "\n%s", lw_indentation_at(host->arena, at->file, at->begin));
}

static void put_before(lw_cu_host *host, const lw_stmt *stmt, const char *text)
{
    const lw_range *at = &stmt->origin.range;
    uint32_t offset = lw_is_loop(stmt) ? lw_include_loop_pragmas(at->file, at->begin) : at->begin;
    if (offset == at->begin) {
        insert(host, at->file, offset, depth_of(stmt),
               lw_format(host->arena, "%s%s", text, next_line(host, stmt)));
        return;
    }
    uint32_t line = at->line;
    for (uint32_t i = offset; i < at->begin; i++)
        line -= at->file->text[i] == '\n';
    insert(host, at->file, offset, depth_of(stmt),
           lw_format(host->arena, "%s%s\n%s", lw_indentation_at(host->arena, at->file, at->begin), text,
                     host->sources->keeps_lines ? lw_format(host->arena, "#line %u\n", line) : ""));
}

static void put_after(lw_cu_host *host, const lw_stmt *stmt, int order, const char *text)
{
    const lw_range *at = &stmt->origin.range;
    /* The offset depends only on where the statement ends, so that those which end together close in order.
     */
    uint32_t offset = host->sources->keeps_lines ? at->end : lw_skip_line_tail(at->file, at->end);
    bool ends_line =
        !host->sources->keeps_lines && offset < at->file->size && strchr("\r\n", at->file->text[offset]);
    const char *space =
        ends_line ? lw_format(host->arena, "\n%s", lw_indentation_at(host->arena, at->file, at->begin)) : " ";
    insert(host, at->file, offset, order, lw_format(host->arena, "%s%s", space, text));
}

static void put_at_end(lw_cu_host *host, const lw_file *file, const char *text)
{
    bool ends_line = file->size && file->text[file->size - 1] == '\n';
    insert(host, file, (uint32_t)file->size, ORDER_EXPRESSION,
           lw_format(host->arena, "%s%s\n", ends_line ? "" : "\n", text));
}

/* ---- Launchers ---- */

static const char *accessor_for(lw_cu_host *host, const lw_loop *loop, const lw_var *var)
{
    const char *name =
        lw_format(host->arena, "lw_address_of_%s_%u", lw_cu_identifier(host->arena, var->name), var->id);
    if (g_hash_table_add(host->accessors, GUINT_TO_POINTER(var->id))) {
        g_string_append_printf(host->prototypes, "void *%s(void);\n", name);
        because(host, LW_DECISION_ON_GPU, loop, var->origin.range,
                lw_format(host->arena, "The kernel for %s uses %s, which cannot be named from there.",
                          loop->id, var->name));
        put_at_end(host, var->unit->file,
                   lw_format(host->arena, "void *%s(void) { return (void *)&%s; }", name, var->name));
    }
    return lw_format(host->arena, "%s()", name);
}

static const char *length_text(lw_arena *arena, const lw_cu_argument *argument)
{
    size_t depth = (size_t)argument->length_depth, flat_depth = depth;
    for (const lw_type *type = argument->array; lw_cu_is_variable_array(type); type = type->target)
        flat_depth++;
    g_autofree char *stars = g_strnfill(flat_depth, '*');
    const char *name = argument->var->name;
    return lw_format(arena, "sizeof %.*s%s / sizeof %s%s", (int)depth, stars, name, stars, name);
}

/* A register variable has no address, so the launcher gets that of a copy. */
typedef struct {
    GString *declarations, *taken, *given;
} copies;

static const char *argument_text(lw_cu_host *host, const lw_loop *loop, const lw_cu_argument *argument,
                                 const copies *c)
{
    const lw_var *var = argument->var;
    if (argument->array)
        return length_text(host->arena, argument);
    if (argument->is_hidden)
        return accessor_for(host, loop, var);
    if (!argument->by_address || var->type->kind == LW_TYPE_ARRAY)
        return var->name;
    if (!var->is_register)
        return lw_format(host->arena, "&%s", var->name);
    g_string_append_printf(c->declarations, "__typeof__(%s) lw_%s_copy = %s; ", var->name, var->name,
                           var->name);
    if (argument->is_result) {
        g_string_append_printf(c->taken, "%s = lw_%s_copy; ", var->name, var->name);
        g_string_append_printf(c->given, "lw_%s_copy = %s; ", var->name, var->name);
    }
    return lw_format(host->arena, "&lw_%s_copy", var->name);
}

static void declare_launcher(lw_cu_host *host, const lw_cu_launcher *launcher)
{
    lw_arena *arena = host->arena;
    lw_strings types = {0}, names = {0};
    LW_EACH(argument, launcher->arguments) {
        LW_PUSH(arena, types, argument->type);
        LW_PUSH(arena, names, lw_format(arena, "a%zu", types.count));
    }
    lw_cu_append_line(
        host->prototypes, 0,
        lw_format(arena, "int %s(%s);", launcher->name, types.count ? lw_join(arena, &types, ", ") : "void"));
    const char *call = lw_format(arena, "%s(%s)", launcher->name, lw_join(arena, &names, ", "));
    if (!launcher->tiny_estimate) {
        g_string_append_printf(host->prototypes, "#define %s LW_MAY_DECLINE(%s)\n", call, call);
        return;
    }
    g_string_append_printf(host->prototypes,
                           "LW_DEFINE_PASSES(%s_passes);\n#define %s \\\n"
                           "    (!LW_IS_TINY(%s_passes, %s) && \\\n     LW_MAY_DECLINE(%s))\n",
                           launcher->name, call, launcher->name, launcher->tiny_estimate, call);
}

void lw_cu_call_launcher(lw_cu_host *host, const lw_cu_launcher *launcher)
{
    lw_arena *arena = host->arena;
    const lw_stmt *loop = launcher->region->loop->stmt;
    copies c = {lw_cu_new_text(arena), lw_cu_new_text(arena), lw_cu_new_text(arena)};
    lw_strings arguments = {0};
    LW_EACH(argument, launcher->arguments)
        LW_PUSH(arena, arguments, argument_text(host, launcher->region->loop, argument, &c));
    declare_launcher(host, launcher);

    const char *call = lw_format(arena, "%s(%s)", launcher->name, lw_join(arena, &arguments, ", "));
    bool braced = needs_braces(loop) || c.declarations->len;
    const char *test = c.taken->len ? lw_format(arena, "if (%s) { %s} else {", call, c.taken->str)
                                    : lw_format(arena, "if (!%s) {", call);
    because(host, LW_DECISION_ON_GPU, launcher->region->loop, loop->origin.range,
            "This runs the loop on the GPU, and the original below runs only if it declines.");
    put_before(host, loop, lw_format(arena, "%s%s%s", braced ? "{ " : "", c.declarations->str, test));
    if (launcher->hands_over) {
        const lw_range *at = &loop->expr->origin.range;
        because(host, LW_CAUSE_SIZE_TEST, launcher->region->loop, loop->origin.range,
                "If the first iterations show that the GPU will pay, this hands it the rest.");
        insert(host, at->file, at->begin, ORDER_EXPRESSION, "LW_UNTIL_HANDED_OVER(");
        /* In brackets it is the function and not the macro, which might let the rest pass as tiny. */
        insert(host, at->file, at->end, ORDER_HEADER,
               lw_format(arena, ", (%s)(%s))", launcher->name, lw_join(arena, &arguments, ", ")));
    }
    because(host, LW_CAUSE_FALL_BACK, launcher->region->loop, loop->origin.range,
            "The original loop stays as the fall-back, and this tells the runtime that it has ended.");
    put_after(host, loop, -depth_of(loop),
              lw_format(arena, "%slw_after_loop(); }%s", c.given->str, braced ? " }" : ""));
}

/* ---- Residency ---- */

static const char *site_of(lw_arena *arena, lw_range at)
{
    const char *site = lw_format(arena, "%s:%u", at.file->path, at.line);
    return lw_cu_quote(arena, site, strlen(site));
}

static const char *hook_call(lw_arena *arena, const lw_hook *hook)
{
    const char *site = site_of(arena, hook->at.file ? hook->at : hook->stmt->origin.range);
    const char *verb = hook->use == LW_HOST_READS ? "reads" : "writes";
    switch (hook->kind) {
    case LW_HOOK_RANGE:
        return lw_format(arena, "lw_host_%s_range(%s, %s, %s)",
                         hook->use == LW_HOST_OVERWRITES ? "overwrites" : verb, hook->address, hook->bytes,
                         site);
    case LW_HOOK_ALLOCATION:
        return lw_format(arena, "lw_host_%s(%s, %s)", verb, hook->address, site);
    case LW_HOOK_CLASS:
        return lw_format(arena, "lw_host_%s_class(%d, %s)", verb, hook->class_number, site);
    default:
        return lw_format(arena, "lw_host_timer(%s)", site);
    }
}

static void add_statement(lw_cu_host *host, const lw_stmt *before, const char *text, GHashTable *braced)
{
    bool opens = needs_braces(before) && g_hash_table_add(braced, (void *)before);
    put_before(host, before, lw_format(host->arena, "%s%s;", opens ? "{ " : "", text));
    if (opens)
        put_after(host, before, -depth_of(before), "}");
}

static void add_hook(lw_cu_host *host, const lw_hook *hook, GHashTable *braced)
{
    const char *call = hook_call(host->arena, hook);
    if (hook->launch) {
        const lw_range *at = &hook->launch->origin.range;
        insert(host, at->file, at->begin, ORDER_EXPRESSION + 1, "LW_THEN(");
        insert(host, at->file, at->end, ORDER_HEADER, lw_format(host->arena, ", %s)", call));
        return;
    }
    if (hook->expr) {
        const lw_range *at = &hook->expr->origin.range;
        insert(host, at->file, at->begin, ORDER_EXPRESSION, lw_format(host->arena, "%s, ", call));
        return;
    }
    add_statement(host, hook->stmt,
                  hook->condition ? lw_format(host->arena, "if (%s) %s", hook->condition, call) : call,
                  braced);
}

static void announce_trips(lw_cu_host *host, const lw_plan *plan, GHashTable *braced)
{
    GHashTable *announced = lw_pointer_map(host->arena);
    LW_EACH(region, plan->regions) {
        lw_foresight ahead = lw_foresight_of(host->arena, plan, *region);
        LW_EACH(each, ahead.loops) {
            const lw_stmt *loop = each->loop->stmt;
            if (!each->trips || !g_hash_table_add(announced, (void *)loop) ||
                lw_shares_its_text(plan, each->loop))
                continue;
            because(host, LW_CAUSE_SIZE_TEST, (*region)->loop, loop->origin.range,
                    "This tells the size tests within the loop how often they will run, so that the GPU "
                    "starts at once if all those runs will pay.");
            add_statement(host, loop,
                          lw_format(host->arena, "lw_host_repeats(%u, %s)", loop->id, each->trips), braced);
        }
    }
}

static void add_copy(lw_cu_host *host, const lw_device_copy *copy)
{
    lw_range at = copy->call->origin.range;
    insert(host, at.file, at.begin, ORDER_EXPRESSION + 2, "lw_");
    insert(host, at.file, at.end - 1, ORDER_EXPRESSION,
           lw_format(host->arena, ", %d, %s", copy->class_number, site_of(host->arena, at)));
}

static void track(lw_cu_host *host, const lw_var *var)
{
    const char *kind = lw_is_automatic(var) ? "LOCAL" : var->declaration ? "STATIC" : "GLOBAL";
    const char *text = lw_format(host->arena, "LW_TRACK_%s(%s);", kind, var->name);
    if (var->storage == LW_STORAGE_PARAMETER) {
        const lw_range *body = &var->function->body->origin.range;
        insert(host, body->file, body->begin + 1, ORDER_DECLARATION, lw_format(host->arena, " %s", text));
    } else if (var->declaration)
        put_after(host, var->declaration, -depth_of(var->declaration), text);
    else
        put_at_end(host, var->unit->file, text);
}

void lw_cu_add_residency(lw_cu_host *host, const lw_plan *plan, const lw_residency *residency)
{
    lw_arena *arena = host->arena;
    GHashTable *braced = lw_pointer_map(arena);
    LW_EACH(hook, residency->hooks) {
        const lw_region *region = hook->objects ? lw_region_behind(residency, hook->objects) : NULL;
        because(host, LW_CAUSE_RESIDENCY, region ? region->loop : NULL,
                hook->at.file ? hook->at : hook->stmt->origin.range, hook->why);
        add_hook(host, hook, braced);
    }
    announce_trips(host, plan, braced);
    LW_EACH(copy, residency->copies) {
        const lw_region *region =
            lw_region_behind(residency, lw_points_to(plan->whole, copy->call->operands.items[1]));
        because(host, LW_CAUSE_RESIDENCY, region ? region->loop : NULL, copy->call->origin.range,
                lw_format(arena, "Kernels use this memory, so the %s is done on whichever side holds it.",
                          copy->is_fill ? "memset" : "memcpy"));
        add_copy(host, copy);
    }
    LW_EACH(var, residency->variables) {
        const lw_region *region =
            g_hash_table_lookup(residency->region_of, lw_object_of_var(plan->whole, *var));
        because(host, LW_CAUSE_RESIDENCY, region ? region->loop : NULL, (*var)->origin.range,
                lw_format(arena,
                          "A kernel uses %s, so the runtime must know where it lies and how large it is.",
                          (*var)->name));
        track(host, *var);
    }
}

const char *lw_cu_finish_host(lw_cu_host *host)
{
    /* An edited header may be included in mid-function, so its unit is the one that includes ours. */
    GHashTable *edited = host->sources->edits, *done = lw_pointer_map(host->arena);
    because(host, LW_DECISION_ON_GPU, NULL, (lw_range){0},
            "This declares the launchers and the hooks that the file now calls.");
    LW_EACH(each, host->sources->program->units) {
        const lw_unit *unit = *each;
        bool is_edited = g_hash_table_contains(edited, unit->file);
        LW_EACH(header, unit->headers)
            is_edited |= g_hash_table_contains(edited, *header);
        if (is_edited && g_hash_table_add(done, (void *)unit->file))
            insert(host, unit->file, lw_text_start(unit->file), ORDER_HEADER,
                   host->sources->keeps_lines ? "#include \"lw_port.h\"\n#line 1\n"
                                              : "#include \"lw_port.h\"\n");
    }
    return lw_format(
        host->arena,
        "/* The launchers in kernels/. Each returns 1 if it has run its loop on the GPU, and 0 if the\n"
        " * original is to run. Pointers have no types here, so that this file can come first. */\n"
        "#ifndef LW_PORT_H\n#define LW_PORT_H\n\n#include \"runtime/lw.h\"\n\n%s\n#endif\n",
        host->prototypes->str);
}
