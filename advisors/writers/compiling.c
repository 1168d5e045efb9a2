/* sources.mk: the user's compiler and flags as make rules, for the edited files and the originals alike. */
#include "advisors/writers/sources.h"

#include "base/error.h"

#include <string.h>

static const char plain_characters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./+-";

static bool is_plain(const char *word)
{
    return *word && word[strspn(word, plain_characters)] == '\0';
}

/* Adds a word that reaches the command as it is, through make and the shell. */
static void add_word(GString *out, const char *word)
{
    bool needs_quotes = !g_regex_match_simple("^[\\w./+=,:-]+\\z", word, G_REGEX_RAW, 0);
    g_autofree char *quoted = needs_quotes ? g_shell_quote(word) : g_strdup(word);
    g_autoptr(GString) text = g_string_new(quoted);
    g_string_replace(text, "$", "$$", 0);
    g_string_replace(text, "#", "$(HASH)", 0);
    g_string_append_printf(out, " %s", text->str);
}

static bool matches(const char *pattern, const char *flag)
{
    return g_regex_match_simple(pattern, flag, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

const char *lw_path_option(lw_arena *arena, const lw_unit *unit, size_t *index, const char **path)
{
    static const char *const options[] = {"-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros"};
    const char *flag = unit->flags.items[*index];
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const char *value = g_str_has_prefix(flag, options[i]) ? flag + strlen(options[i]) : NULL;
        if (value && !*value && *index + 1 < unit->flags.count)
            value = unit->flags.items[++*index];
        if (!value || !*value)
            continue;
        char *place = lw_arena_adopt(arena, g_canonicalize_filename(value, unit->directory), g_free);
        *path = g_file_test(place, G_FILE_TEST_EXISTS) ? place : value;
        return options[i];
    }
    return NULL;
}

/* Where the port has a copy of what a flag names, the flag names the copy. */
static const char *moved_path(const lw_sources *sources, const char *path)
{
    const char *folder = lw_format(sources->arena, "%s/", path);
    if (strcmp(folder, sources->root) == 0)
        return ".";
    if (!g_str_has_prefix(path, sources->root))
        return path;
    size_t skipped = strlen(sources->root);
    LW_EACH(file, sources->files) {
        const char *copy = lw_source_path(sources, *file);
        if (strcmp(copy, path + skipped) == 0 || g_str_has_prefix(copy, folder + skipped))
            return path[skipped] == '-' ? lw_format(sources->arena, "./%s", path + skipped) : path + skipped;
    }
    return path;
}

static bool has_openmp(const lw_unit *unit)
{
    LW_EACH(flag, unit->flags)
        if (matches("-fopenmp(=.*)?$", *flag))
            return true;
    return false;
}

static const char *added_optimisation(const lw_unit *unit)
{
    LW_EACH(flag, unit->flags)
        if (matches("-O", *flag))
            return "";
    return " -O3";
}

const char *lw_build_line(lw_arena *arena, const lw_program *program, const lw_unit *unit)
{
    const char *text = program->compiler;
    LW_EACH(flag, unit->flags)
        text = lw_format(arena, "%s %s", text, *flag);
    return lw_format(arena, "%s%s", text, added_optimisation(unit));
}

static const char *compile_flags(const lw_sources *sources, const lw_unit *unit)
{
    g_autoptr(GString) out = g_string_new("");
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i], *path = NULL;
        const char *option = lw_path_option(sources->arena, unit, &i, &path);
        if (option) {
            add_word(out, option);
            add_word(out, moved_path(sources, path));
        } else if (matches("-M[FTQ]$", flag))
            i++;
        else if (matches("-fopenmp(=.*)?$", flag))
            g_string_append(out, " $(OPENMP)");
        else if (!matches("-M(M?D?|P|[FTQ].+)$|-Wp,-M|-Werror|-pedantic-errors$", flag))
            add_word(out, flag);
    }
    return lw_format(sources->arena, "%s%s", out->str, added_optimisation(unit));
}

static void add_link_flags(const lw_sources *sources, GString *out)
{
    const lw_program *program = sources->program;
    GHashTable *seen = lw_string_map(sources->arena);
    g_string_append(out, "LDFLAGS =");
    LW_EACH(unit, program->units)
        LW_EACH(flag, (*unit)->flags)
            if (matches("-f|-m(?!llvm)|-O|-pthread$|-pg$|--coverage$", *flag) &&
                g_hash_table_add(seen, (char *)*flag))
                add_word(out, *flag);
    g_string_append(out, "\nLDLIBS =");
    bool has_maths = false;
    LW_EACH(each, program->link_flags) {
        const char *flag = *each, *option = g_str_has_prefix(flag, "-L") ? "-L" : "",
                   *path = flag + strlen(option);
        g_autofree char *place = *path != '-' && g_file_test(path, G_FILE_TEST_EXISTS)
                                     ? g_canonicalize_filename(path, NULL)
                                     : NULL;
        add_word(out, place ? lw_format(sources->arena, "%s%s", option, place) : flag);
        has_maths |= strcmp(flag, "-lm") == 0;
    }
    g_string_append_printf(out, "%s\n", has_maths ? "" : " -lm");
}

/* make cannot name every file, so one with an unusual name is compiled anew each time. */
static void add_prerequisite(const lw_sources *sources, GString *out, const lw_file *file)
{
    if (!file->text)
        return;
    const char *path = lw_source_path(sources, file);
    g_string_append_printf(out, " %s%s", is_plain(path) ? "%/" : "", is_plain(path) ? path : "FORCE");
}

static void add_rule(const lw_sources *sources, GString *out, const lw_unit *unit, const char *object,
                     const char *flags)
{
    const char *path = lw_source_path(sources, unit->file);
    g_string_append_printf(out, "\n$(BUILD)/%%/%s:", object);
    add_prerequisite(sources, out, unit->file);
    LW_EACH(header, unit->headers)
        add_prerequisite(sources, out, *header);
    g_string_append_printf(out, " $(SETTINGS)\n\t@mkdir -p $(@D)\n\tcd $* && $(CC)%s $(HOST_FLAGS) -c",
                           flags);
    add_word(out, *path == '-' ? lw_format(sources->arena, "./%s", path) : path);
    g_string_append(out, " -o ../$@\n");
}

static const char *object_name(lw_arena *arena, GHashTable *taken, const lw_unit *unit)
{
    g_autofree char *stem = g_path_get_basename(unit->file->path);
    stem[strcspn(stem, ".")] = '\0';
    g_strcanon(stem, plain_characters, '_');
    char *name = lw_format(arena, "%s.o", stem);
    for (int n = 2; !g_hash_table_add(taken, name); n++)
        name = lw_format(arena, "%s_%d.o", stem, n);
    return name;
}

static bool check_flags(const lw_strings *flags, GError **error)
{
    LW_EACH(flag, *flags)
        if (strpbrk(*flag, "\r\n"))
            return lw_fail(error, "the flag %s has a line break, which make cannot take; put it in a header",
                           *flag);
    return true;
}

const char *lw_compiling_rules(const lw_sources *sources, lw_port *port, GError **error)
{
    lw_arena *arena = sources->arena;
    const lw_program *program = sources->program;
    g_autoptr(GString) out =
        g_string_new("# How the program's own files are compiled, from src/ and from original/.\n"
                     "HASH := \\#\nCC =");
    g_autoptr(GString) objects = g_string_new("");
    g_autoptr(GString) rules = g_string_new("");
    GHashTable *taken = lw_string_map(arena);
    const char *common = NULL;
    bool openmp = false;
    LW_EACH(unit, program->units) {
        if (!check_flags(&(*unit)->flags, error) || !check_flags(&program->link_flags, error))
            return NULL;
        const char *flags = compile_flags(sources, *unit), *object = object_name(arena, taken, *unit);
        common = common ? common : flags;
        openmp |= has_openmp(*unit);
        g_string_append_printf(objects, " %s", object);
        add_rule(sources, rules, *unit, object, strcmp(flags, common) == 0 ? " $(CFLAGS)" : flags);
    }
    add_word(out, program->compiler);
    g_string_append_printf(out, "\nCFLAGS =%s\n", common ? common : "");
    add_link_flags(sources, out);
    g_string_append_printf(out, "OBJECTS =%s\n", objects->str);
    if (openmp) {
        g_string_append(
            out,
            "\n# The port was planned for one host thread, so only the original obeys OpenMP's pragmas.\n"
            "OPENMP = $(if $(filter original,$*),-fopenmp,-U_OPENMP -D_OPENMP=201511 -pthread)\n");
        LW_PUSH(arena, port->notes,
                "The port's host code runs on one thread: it is compiled with its OpenMP pragmas ignored.");
    }
    return lw_format(arena, "%s%s", out->str, rules->str);
}
