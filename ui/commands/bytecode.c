#include "arrays/include/loopwright/bytecode.h"
#include "ui/commands/commands.h"
#include "ui/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gboolean only_checks, explains, as_json;
} wishes;

/* Takes the text. */
static bool show(char *text)
{
    if (text)
        lw_print(stdout, "%s", text);
    free(text);
    return text != NULL;
}

static bool run(const lw_call *call, lw_bc_engine *engine, const char *text, const wishes *wished)
{
    const char *path = call->words.items[0];
    char *values = lw_bc_run_text(engine, path, text, wished->only_checks);
    if (values && wished->as_json)
        *values = '\0';
    if (!show(values))
        return false;
    if (wished->only_checks) {
        lw_print(stdout, "%s is well formed.\n", path);
        return true;
    }
    if ((wished->explains || wished->as_json) &&
        !show(lw_bc_explain(engine, wished->as_json ? LW_BC_JSON : LW_BC_TEXT)))
        return false;
    if (wished->as_json)
        lw_print(stdout, "\n");
    return lw_bc_save_run(engine, call->store, path);
}

static lw_exit bytecode(lw_call *call, GError **error)
{
    g_autofree char *name = NULL, *text = NULL;
    wishes wished = {0};
    const GOptionEntry entries[] = {
        {"check", 0, 0, G_OPTION_ARG_NONE, &wished.only_checks, "Check it, and run nothing", NULL},
        {"engine", 0, 0, G_OPTION_ARG_FILENAME, &name, "Run it on cpu, cuda or emulated", "NAME"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &wished.explains,
         "Show the last batch, its fusion and its kernels", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &wished.as_json, "Print only that, as JSON", NULL},
        {0},
    };
    gsize size = 0;
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count != 1 || call->trailing.count)
        return lw_usage_error(call, error, "name one file");
    if (wished.only_checks && (wished.explains || wished.as_json))
        return lw_usage_error(call, error, "--check runs nothing, so there is no batch to explain");
    if (!g_file_get_contents(call->words.items[0], &text, &size, error))
        return LW_EXIT_BAD_INPUT;
    if (strlen(text) < size) {
        lw_fail(error, "%s is not text; give a file in the bytecode's text form", call->words.items[0]);
        return LW_EXIT_BAD_INPUT;
    }
    lw_bc_engine *engine = lw_bc_open(wished.only_checks && !name ? "cpu" : name);
    bool has_run = engine && run(call, engine, text, &wished);
    if (!has_run)
        lw_fail(error, "%s [%s]", lw_bc_last_error().message, lw_bc_last_error().id);
    lw_bc_close(engine);
    return has_run ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
}

const lw_command lw_bytecode_command = {"bytecode", "FILE",
                                        "check, run or explain a program of array operations", bytecode};
