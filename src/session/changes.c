/* What a rewrite, or a port, would change in the user's tree. replacing.c makes the changes and undoes them.
 */
#include "session/changes.h"

#include "advisors/writers/sources.h"
#include "base/error.h"
#include "front/jobs.h"

#include <string.h>

static const char folder_name[] = "gpu-port", header_name[] = "lw_port.h", edited_prefix[] = "src/";

lw_file_change lw_change_of_file(const lw_file *file, const char *text, size_t size)
{
    return (lw_file_change){.path = file->real_path,
                            .shown = file->path,
                            .before = file->text,
                            .before_size = file->size,
                            .after = text,
                            .after_size = size,
                            .is_users = true};
}

const lw_changes *lw_changes_for_advice(const lw_session *session, const char *place, const lw_advice *advice,
                                        GError **error)
{
    lw_arena *arena = session->arena;
    const lw_file *edited = lw_edited_file(arena, advice->replaces, advice->replacement, error);
    if (!edited)
        return NULL;
    lw_changes *changes = LW_NEW(arena, lw_changes);
    changes->title = lw_format(arena, "the rewrite `%s` of %s", advice->id, place);
    changes->program = session->program;
    LW_PUSH(arena, changes->files, lw_change_of_file(advice->replaces.file, edited->text, edited->size));
    if (advice->plugin)
        LW_PUSH(
            arena, changes->notes,
            lw_format(arena,
                      "This rewrite is from the plug-in %s, and loopwright has not proven it. Compare the "
                      "program's output before and after.",
                      advice->plugin));
    return changes;
}

/* ---- A port ---- */

typedef struct {
    lw_arena *arena;
    lw_changes *changes;
    const lw_sources *sources;
    const char *root;   /* above all the user's files */
    const char *folder; /* the new one */
    GHashTable *added;
} grafting;

static void add_file(grafting *g, const char *folder, const char *name, const char *text, size_t size)
{
    const char *path = lw_arena_adopt(g->arena, g_build_filename(folder, name, NULL), g_free);
    if (g_hash_table_add(g->added, (char *)path))
        LW_PUSH(g->arena, g->changes->files,
                (lw_file_change){
                    .path = path, .shown = lw_short_path(g->arena, path), .after = text, .after_size = size});
}

/* In the root, unless a header from far away has put that outside the user's project. */
static const char *new_folder(lw_arena *arena, const lw_program *program, const char *root)
{
    const lw_unit *unit = program->main ? program->main->unit : program->units.items[0];
    bool is_near = !g_path_is_absolute(lw_short_path(arena, lw_format(arena, "%s/%s", root, folder_name)));
    const char *parent = is_near ? root : lw_folder_of(arena, unit->file->real_path);
    const char *folder = lw_format(arena, "%s/%s", parent, folder_name);
    for (int n = 2; g_file_test(folder, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); n++)
        folder = lw_format(arena, "%s/%s-%d", parent, folder_name, n);
    return folder;
}

/* The edited files ask for the port's header by its bare name. This one spares the user's build a flag. */
static bool add_signpost(grafting *g, const lw_file *file, GError **error)
{
    const char *beside =
        lw_folder_of(g->arena, lw_format(g->arena, "%s/%s", g->root, lw_source_path(g->sources, file)));
    beside = lw_real_path(g->arena, beside, "/");
    const char *way =
        lw_relative_path(g->arena, beside, lw_format(g->arena, "%s/%s", g->folder, header_name));
    if (strpbrk(way, "\"\\\r\n"))
        return lw_fail(error, "an #include cannot name %s; rename that folder, or use `port -o DIR`", way);
    const char *text = lw_format(
        g->arena, "/* Leads the files of this folder to their GPU port. */\n#include \"%s\"\n", way);
    add_file(g, beside, header_name, text, strlen(text));
    return true;
}

static void add_make_word(GString *out, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_autoptr(GString) text = g_string_new(quoted);
    g_string_replace(text, "$", "$$", 0);
    g_string_replace(text, "#", "$(HASH)", 0);
    g_string_append_printf(out, " %s", text->str);
}

/* make reads a GNUmakefile in preference to a Makefile, so the port's own rules serve unchanged. */
static void add_makefile(grafting *g)
{
    GString *out =
        g_string_new("# This port lives in your own tree. Each run of make first copies your files into "
                     "src/,\n# so edit your own. Makefile has the targets.\nHASH := \\#\nYOUR_FOLDER :=");
    add_make_word(out, lw_relative_path(g->arena, g->folder, lw_format(g->arena, "%s/.", g->root)));
    g_string_append(out, "\nYOUR_FILES :=");
    LW_EACH(file, g->sources->files)
        add_make_word(out, lw_source_path(g->sources, *file));
    g_string_append(out,
                    "\n\nifndef YOUR_FILES_ARE_COPIED\nexport YOUR_FILES_ARE_COPIED = yes\n"
                    "$(shell mkdir -p src && copy=$$(pwd -P)/src && cd -P $(YOUR_FOLDER) && \\\n"
                    "\tcp -f --preserve=timestamps --parents -t \"$$copy\" -- $(YOUR_FILES))\n"
                    "ifneq ($(.SHELLSTATUS),0)\n"
                    "$(error cannot copy YOUR_FILES; if one has moved, name it anew here and in sources.mk)\n"
                    "endif\nendif\n\ninclude Makefile\n");
    add_file(g, g->folder, "GNUmakefile", lw_strdup(g->arena, out->str), out->len);
    g_string_free(out, true);
}

static bool has_openmp(const lw_program *program)
{
    LW_EACH(unit, program->units)
        if (lw_is_switched_on((*unit)->flags, "openmp"))
            return true;
    return false;
}

static void add_notes(grafting *g)
{
    const char *folder = lw_short_path(g->arena, g->folder);
    LW_PUSH(
        g->arena, g->changes->notes,
        lw_format(
            g->arena,
            "In %s, `make` builds your files and the kernels into ./program; `make emulated` needs no GPU.",
            folder));
    LW_PUSH(g->arena, g->changes->notes,
            lw_format(g->arena,
                      "Your own build now needs the kernels too: run `make link.flags` there, and add "
                      "@%s/link.flags to the end of your link command.",
                      folder));
    if (has_openmp(g->sources->program))
        LW_PUSH(g->arena, g->changes->notes,
                "The port was planned for one host thread, so compile your files without -fopenmp, as that "
                "Makefile does.");
    LW_PUSH(g->arena, g->changes->notes,
            "A kernel does not follow later edits to its loop. To change a ported loop, undo this first, or "
            "change both.");
}

static void add_directive_notes(grafting *g, const lw_target *target)
{
    const char *flag = g_str_equal(target->name, "openacc") ? "-fopenacc" : "-fopenmp";
    LW_PUSH(g->arena, g->changes->notes,
            lw_format(g->arena,
                      "Your files need nothing else, and stay serial until your own build has %s%s.", flag,
                      target->on_threads ? "" : " and its compiler's flags for offloading"));
    LW_PUSH(g->arena, g->changes->notes,
            lw_format(g->arena,
                      "In %s, `make` builds them so and shows the flags, and `make check` compares them with "
                      "the originals.",
                      lw_short_path(g->arena, g->folder)));
}

static bool can_graft(const lw_program *program, const lw_port *port, GError **error)
{
    if (program->errors.count)
        return lw_fail(error, "the input has errors; correct them before a port goes into your own files");
    LW_EACH(file, port->files)
        LW_EACH(line, file->lines)
            if (line->cause && line->cause->loop)
                return true;
    return lw_fail(error, "no loop is ported, so there is nothing to apply; accept one, or give --all");
}

const lw_changes *lw_changes_for_port(const lw_session *session, const lw_port *port, GError **error)
{
    lw_arena *arena = session->arena;
    if (session->target->spans_ranks) {
        lw_fail(error,
                "a port for several GPUs works only as its own Makefile links it; write it to a folder with "
                "`loopwright port --target %s -o DIR`",
                session->target->name);
        return NULL;
    }
    if (!can_graft(session->program, port, error))
        return NULL;
    grafting g = {.arena = arena,
                  .changes = LW_NEW(arena, lw_changes),
                  .sources = lw_gather_sources(arena, session->program),
                  .added = lw_string_map(arena)};
    g.root = lw_real_path(arena, g.sources->root, "/");
    g.folder = new_folder(arena, session->program, g.root);
    *g.changes = (lw_changes){.title = lw_format(arena, "the port in %s", lw_short_path(arena, g.folder)),
                              .folder = g.folder,
                              .program = session->program};
    LW_EACH(file, port->files)
        if (file->original)
            LW_PUSH(arena, g.changes->files, lw_change_of_file(file->original, file->text, file->size));
    LW_EACH(file, port->files)
        if (file->original && session->target->has_kernels && !add_signpost(&g, file->original, error))
            return NULL;
    LW_EACH(file, port->files)
        if (!g_str_has_prefix(file->path, edited_prefix))
            add_file(&g, g.folder, file->path, file->text, file->size);
    add_makefile(&g);
    if (session->target->has_kernels)
        add_notes(&g);
    else
        add_directive_notes(&g, session->target);
    return g.changes;
}
