#include "base/paths.h"
#include "profiles/checker.h"
#include "ui/cells/files.h"
#include "ui/cells/service.h"
#include "ui/commands/commands.h"

static bool has_gpu(void)
{
    return lw_finds_nvcc() && lw_machine_has_gpu("cuda");
}

static lw_exit cells(lw_call *call, GError **error)
{
    gboolean emulated = false, on_gpu = false, keeps_going = false, only_builds = false, serves = false;
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write the cells, with their outputs and plots, to FILE.ipynb", "FILE"},
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &keeps_going, "Go on after a cell fails", NULL},
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated,
         "Run CUDA on the CPU, as is done where there is no GPU or no nvcc", NULL},
        {"gpu", 0, 0, G_OPTION_ARG_NONE, &on_gpu,
         "Build CUDA with nvcc, and never fall back to the emulation", NULL},
        {"build-only", 0, 0, G_OPTION_ARG_NONE, &only_builds,
         "Compile, link and load each cell, but run none", NULL},
        {"serve", 0, 0, G_OPTION_ARG_NONE, &serves,
         "Take cells as JSON on the standard input, as from the Jupyter kernel", NULL},
        {0},
    };
    bool names_store = false;
    LW_EACH(word, call->words)
        names_store |= g_str_has_prefix(*word, "--store");
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count != !serves)
        return lw_usage_error(call, error,
                              serves ? "--serve takes no file" : "name one notebook, or one file of cells");
    if (emulated && on_gpu)
        return lw_usage_error(call, error, "choose either --emulated or --gpu");
    if (output && !g_str_has_suffix(output, ".ipynb"))
        return lw_usage_error(call, error, "the name after -o must end in .ipynb");
    g_autofree char *here = g_get_current_dir();
    const lw_notebook_options options = {.emulates = emulated || (!on_gpu && !has_gpu()),
                                         .only_builds = only_builds,
                                         .cuts_output = serves || output,
                                         .draws_in_text = !serves && !output,
                                         .store = names_store ? lw_real_path(call->arena, call->store, here)
                                                              : NULL,
                                         .flags = call->trailing};
    if (serves)
        return lw_serve_cells(call->arena, &options, error) ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
    return lw_run_cell_file(call->arena, &(lw_cell_file){call->words.items[0], output, keeps_going}, &options,
                            error);
}

const lw_command lw_cells_command = {
    "cells", "[--emulated] [-o OUT.ipynb] FILE [-- CFLAGS...]",
    "run the C and CUDA cells of a notebook or a plain file, without Jupyter", cells};
