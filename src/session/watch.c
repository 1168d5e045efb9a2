/* Watching the memory that one loop's iterations touch. profiles/probes/watcher.c is the other half. */
#include "base/error.h"
#include "ir/tree.h"
#include "session/evidence.h"
#include "session/instrument.h"

typedef struct {
    lw_instrumented copy;
    const lw_loop *loop;
    GHashTable *seen; /* of lw_var */
    GString *opening; /* what stands before the loop */
} watcher;

/* The analysis has shown that its values can be had without the iterations before. */
static bool is_harmless(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->var == var)
            return loop->trips && (*scalar)->role != LW_SCALAR_CARRIED;
    return false;
}

static bool name_assigned_variable(const lw_expr *expr, void *data)
{
    watcher *self = data;
    if (expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP)
        return true;
    const lw_expr *place = expr->operands.items[0];
    while (place->kind == LW_EXPR_MEMBER)
        place = place->operands.items[0];
    const lw_var *var = place->kind == LW_EXPR_VAR ? place->var : NULL;
    bool is_outside = var && !(var->declaration && lw_stmt_contains(self->loop->stmt, var->declaration));
    if (is_outside && g_hash_table_add(self->seen, (void *)var))
        g_string_append_printf(self->opening, " LW_WATCH_%s(%s)",
                               is_harmless(self->loop, var) ? "IGNORE" : "SCALAR", var->name);
    return true;
}

/* The body's own variables are new in each iteration, though their addresses are not. */
static bool forget_declared(const lw_stmt *stmt, void *data)
{
    watcher *self = data;
    if (stmt->kind != LW_STMT_DECLARE || !stmt->origin.exact || stmt->parent->kind != LW_STMT_BLOCK)
        return true;
    LW_EACH(var, stmt->vars)
        if (lw_is_automatic(*var) && (!lw_is_scalar((*var)->type) || (*var)->address_taken))
            lw_insert_after(&self->copy, stmt,
                            lw_format(self->copy.session->arena, " LW_WATCH_OWN(%s)", (*var)->name));
    return true;
}

static void find_line(const lw_instrumented *copy, const char *address, lw_watched_access *access)
{
    lw_strings command = {0};
    lw_add_words(copy->session->arena, &command, "addr2line", "-e", "program", address, NULL);
    const char *place = lw_run_quietly(copy->workshop, copy->workshop->folder, &command, NULL);
    const char *colon = place ? strrchr(place, ':') : NULL;
    if (!colon)
        return;
    g_autofree char *written = g_strndup(place, (size_t)(colon - place));
    g_autofree char *path = g_canonicalize_filename(written, "/");
    LW_EACH(file, copy->session->program->files)
        if (g_str_has_suffix(path, (*file)->real_path) && (*file)->text)
            access->file = *file;
    access->line = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
}

static guint64 count_in(const char *field)
{
    return g_ascii_strtoull(field, NULL, 10);
}

static void read_report(const lw_instrumented *copy, const lw_probe_report *report, lw_watch *watch)
{
    LW_EACH(each, *report) {
        char **line = *each;
        if (lw_report_line_is(line, "seen", 4)) {
            watch->runs = count_in(line[1]);
            watch->iterations = count_in(line[2]);
            watch->accesses = count_in(line[3]);
            watch->is_partial = count_in(line[4]);
        } else if (lw_report_line_is(line, "conflict", 8)) {
            watch->conflict_run = count_in(line[1]);
            watch->first = (lw_watched_access){count_in(line[2]), .writes = count_in(line[4])};
            watch->second = (lw_watched_access){count_in(line[3]), .writes = count_in(line[5])};
            find_line(copy, line[6], &watch->first);
            find_line(copy, line[7], &watch->second);
            watch->scalar = *line[8] ? line[8] : NULL;
        }
    }
}

const lw_watch *lw_watch_loop(const lw_session *session, const lw_loop *loop, lw_store *store,
                              const lw_workshop *workshop, lw_run_options options, GError **error)
{
    if (!lw_can_enclose(loop->stmt) || !lw_can_enclose(loop->stmt->body)) {
        lw_fail(error,
                "the loop at %s cannot be watched, because a macro hides its body or a jump enters it; write "
                "it out as a plain loop",
                loop->id);
        return NULL;
    }
    lw_arena *arena = session->arena;
    g_autoptr(GString) opening = g_string_new("LW_WATCH_RUN");
    watcher self = {
        {session, workshop, .probe = "watcher", .is_slow = true}, loop, lw_pointer_map(arena), opening};
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){.expr = name_assigned_variable, .data = &self});
    lw_enclose(&self.copy, loop->stmt, lw_strdup(arena, opening->str));
    lw_enclose(&self.copy, loop->stmt->body, "LW_WATCH_TRIP");
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){.stmt = forget_declared, .data = &self});
    lw_add_words(arena, &self.copy.compile_flags, "-O0", "-g", "-fsanitize=thread", "-fno-builtin",
                 "-fno-lto", "-U_FORTIFY_SOURCE", "-Dregister=", NULL);
    lw_add_words(arena, &self.copy.link_flags, "-no-pie", "-fno-builtin",
                 "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=free", NULL);

    lw_probe_report report = {0};
    if (!lw_run_instrumented(&self.copy, store, &options, &report, error))
        return NULL;
    lw_watch *watch = LW_NEW(arena, lw_watch);
    read_report(&self.copy, &report, watch);
    return watch;
}
