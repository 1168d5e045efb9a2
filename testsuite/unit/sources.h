/* Loads C text through the front end, from a scratch folder that is gone when the arena is. */
#ifndef LW_TESTSUITE_SOURCES_H
#define LW_TESTSUITE_SOURCES_H

#include "front/front.h"
#include "ir/print.h"
#include "unit.h"

#include <glib/gstdio.h>
#include <string.h>

#define LW_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline void remove_path(void *path)
{
    (void)g_remove(path);
    g_free(path);
}

/* `files` holds a name and a text in turn; those that end in .c are the input. `flags` may be null. */
static inline const lw_program *load_files(lw_arena *arena, const char *const *files,
                                           const char *const *flags)
{
    const char *folder = lw_arena_adopt(arena, g_dir_make_tmp("loopwright-test-XXXXXX", NULL), remove_path);
    lw_input input = {0};
    for (; *files; files += 2) {
        const char *path = lw_arena_adopt(arena, g_build_filename(folder, files[0], NULL), remove_path);
        assert_true(g_file_set_contents_full(path, files[1], -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        if (g_str_has_suffix(path, ".c"))
            LW_PUSH(arena, input.paths, path);
    }
    for (; flags && *flags; flags++)
        LW_PUSH(arena, input.flags, *flags);
    const lw_program *program = lw_front_load(arena, &input, NULL);
    assert_non_null(program);
    return program;
}

static inline const lw_program *without_errors(const lw_program *program)
{
    LW_EACH(error, program->errors)
        fail_msg("%s:%u: %s", error->path, error->line, error->message);
    return program;
}

static inline const lw_program *load_text(lw_arena *arena, const char *text)
{
    return without_errors(load_files(arena, LW_LIST("input.c", text), NULL));
}

static inline const lw_function *function_named(const lw_program *program, const char *name)
{
    LW_EACH(function, program->functions)
        if (strcmp((*function)->name, name) == 0)
            return *function;
    fail_msg("there is no function %s", name);
    abort();
}

static inline const lw_var *global_named(const lw_program *program, const char *name)
{
    LW_EACH(var, program->globals)
        if (strcmp((*var)->name, name) == 0)
            return *var;
    fail_msg("there is no global %s", name);
    abort();
}

/* The dump must hold each of `parts`, in that order. */
static inline void assert_dump_has(const lw_program *program, const char *const *parts)
{
    g_autoptr(GString) dump = g_string_new("");
    lw_dump_program(program, dump);
    for (const char *rest = dump->str; rest && *parts; parts++) {
        rest = strstr(rest, *parts);
        if (!rest) {
            (void)fputs(dump->str, stderr);
            fail_msg("expected: %s", *parts);
        } else
            rest += strlen(*parts);
    }
}

#endif
