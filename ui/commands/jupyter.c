#include "base/paths.h"
#include "ui/commands/commands.h"
#include "ui/text.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <jansson.h>

GResource *lw_jupyter_files_get_resource(void);

static const char *kernel_folder(lw_arena *arena)
{
    const char *data = g_getenv("JUPYTER_DATA_DIR");
    g_autofree char *folder = data && *data ? g_canonicalize_filename(data, NULL)
                                            : g_build_filename(g_get_user_data_dir(), "jupyter", NULL);
    return lw_format(arena, "%s/kernels/loopwright", folder);
}

/* Its path if it can import ipykernel, or null. A launcher such as pyenv's is passed over for the real
 * program. */
static const char *python_with_ipykernel(lw_arena *arena, const char *name)
{
    const char *words[] = {name, "-c", "import sys, ipykernel.kernelbase; print(sys.executable)", NULL};
    g_autofree char *printed = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &printed, NULL, &status, NULL);
    return ran && status == 0 && *g_strchomp(printed) ? lw_strdup(arena, printed) : NULL;
}

static const char *find_python(lw_arena *arena, const char *named, GError **error)
{
    const char *python = python_with_ipykernel(arena, named ? named : "python3");
    if (!python && !named)
        python = python_with_ipykernel(arena, "/usr/bin/python3");
    if (!python)
        lw_fail(
            error,
            "the kernel needs ipykernel, which %s. Install it (Debian: python3-ipykernel), or name a Python "
            "that has it with --python. `loopwright cells` runs a notebook without it",
            named ? lw_format(arena, "%s cannot import", named)
                  : "neither python3 nor /usr/bin/python3 can import");
    return python;
}

static bool install(lw_arena *arena, const char *python, bool emulated, GError **error)
{
    const char *folder = kernel_folder(arena), *script = lw_format(arena, "%s/kernel.py", folder);
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    json_auto_t *specification =
        json_pack("{s[s s s s s*] ss ss}", "argv", python, script, "{connection_file}", self,
                  emulated ? "--emulated" : NULL, "display_name", "C and CUDA (loopwright)", "language", "c");
    if (!specification)
        return lw_fail(error, "Jupyter takes only paths in UTF-8, which one of %s, %s and %s is not", python,
                       script, self);
    if (g_mkdir_with_parents(folder, 0755) != 0)
        return lw_fail(error, "cannot make %s: %s. JUPYTER_DATA_DIR names another place", folder,
                       g_strerror(errno));
    g_autoptr(GBytes) code =
        g_resource_lookup_data(lw_jupyter_files_get_resource(), "/loopwright/jupyter/kernel.py", 0, error);
    g_autofree char *text = json_dumps(specification, JSON_INDENT(2));
    if (!code ||
        !g_file_set_contents(script, g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code), error) ||
        !g_file_set_contents(lw_format(arena, "%s/kernel.json", folder), lw_format(arena, "%s\n", text), -1,
                             error))
        return false;
    lw_print(stdout,
             "Installed the kernel `loopwright` in %s, for %s.\nIn Jupyter, choose \"C and CUDA "
             "(loopwright)\"; %%help lists its magics.\n",
             folder, python);
    return true;
}

static bool uninstall(lw_arena *arena, GError **error)
{
    const char *folder = kernel_folder(arena);
    bool was_there = g_file_test(folder, G_FILE_TEST_EXISTS);
    lw_remove_tree(folder);
    if (g_file_test(folder, G_FILE_TEST_EXISTS))
        return lw_fail(error, "cannot remove %s; check its permissions", folder);
    lw_print(stdout, was_there ? "Removed %s.\n" : "There is no kernel in %s.\n", folder);
    return true;
}

static lw_exit jupyter(lw_call *call, GError **error)
{
    g_autofree char *named = NULL;
    gboolean emulated = false;
    const GOptionEntry entries[] = {
        {"python", 0, 0, G_OPTION_ARG_FILENAME, &named,
         "Run the kernel with this Python, which has ipykernel", "FILE"},
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated, "Run CUDA cells on the CPU, even if there is a GPU",
         NULL},
        {0},
    };
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    const char *action = call->words.count == 1 ? call->words.items[0] : "";
    if (g_str_equal(action, "uninstall"))
        return uninstall(call->arena, error) ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
    if (!g_str_equal(action, "install"))
        return lw_usage_error(call, error, "say what to do with the kernel: install or uninstall");
    const char *python = find_python(call->arena, named, error);
    return python && install(call->arena, python, emulated, error) ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
}

const lw_command lw_jupyter_command = {"jupyter", "install|uninstall",
                                       "register the Jupyter kernel for C and CUDA cells, for this user",
                                       jupyter};
