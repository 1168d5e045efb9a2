#include "profiles/checker.h"
#include "ui/commands/commands.h"
#include "ui/live/orders.h"
#include "ui/screen/terminal.h"
#include "ui/text.h"

#include <math.h>

static lw_exit list_kernels(lw_arena *arena, const lw_live_kernels *kernels, bool as_json)
{
    lw_reply reply = lw_new_reply(arena, "kernels");
    lw_describe_kernels(&reply, kernels);
    if (as_json) {
        json_dumpf(reply.record, stdout, 0);
        putchar('\n');
    } else {
        lw_print_page(stdout, &reply.page);
    }
    return LW_EXIT_DONE;
}

/* Null if the options and the operands go together. */
static const char *fault_in(const lw_call *call, const lw_live_request *request)
{
    if (call->words.count != 1)
        return call->words.count ? "the program's arguments go after --" : "name the port's folder";
    if (request->launch < 1)
        return "--launch counts from 1";
    return isfinite(request->time_limit) && request->time_limit >= 0 ? NULL
                                                                     : "--timeout takes a number of seconds";
}

static lw_exit live(lw_call *call, GError **error)
{
    gboolean emulated = false, as_json = false, is_plain = false, lists = false;
    g_autofree char *name = NULL;
    g_autofree char *input = NULL;
    gint64 launch = 1;
    double time_limit = 0;
    const GOptionEntry entries[] = {
        {"kernel", 'k', 0, G_OPTION_ARG_FILENAME, &name,
         "Hold this kernel: its name, or its loop's FILE:LINE or LINE", "KERNEL"},
        {"launch", 0, 0, G_OPTION_ARG_INT64, &launch, "Hold its Nth launch instead of the first", "N"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &lists, "Only list the port's kernels", NULL},
        {"emulated", 0, 0, G_OPTION_ARG_NONE, &emulated,
         "Run the kernels on the CPU, as without a GPU; this measures no speed", NULL},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input, "Give FILE to the program as its standard input",
         "FILE"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &time_limit, "Stop an attempt that runs longer than this",
         "SECONDS"},
        {"plain", 0, 0, G_OPTION_ARG_NONE, &is_plain, "Take commands line by line, even on a terminal", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "The same, and print each reply as a line of JSON", NULL},
        {0},
    };
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    lw_live_request request = {.launch = launch,
                               .arguments = call->trailing,
                               .input = input,
                               .emulated = emulated || !lw_machine_has_gpu("cuda") || !lw_finds_nvcc(),
                               .time_limit = time_limit};
    if (fault_in(call, &request))
        return lw_usage_error(call, error, "%s", fault_in(call, &request));
    char *folder = lw_strdup(call->arena, call->words.items[0]);
    while (g_str_has_suffix(folder, "/") && folder[1])
        *strrchr(folder, '/') = '\0';
    request.folder = folder;

    lw_live_kernels kernels = {0};
    if (!lw_find_kernels(call->arena, folder, &kernels, error))
        return LW_EXIT_BAD_INPUT;
    if (lists)
        return list_kernels(call->arena, &kernels, as_json);
    g_autoptr(GError) doubt = NULL;
    request.kernel = lw_choose_kernel(call->arena, &kernels, name, &doubt);
    if ((request.kernel || !name) && !is_plain && !as_json && lw_open_terminal())
        return lw_hold_on_screen(request, &kernels, error);
    if (!request.kernel) {
        g_propagate_error(error, g_steal_pointer(&doubt));
        return LW_EXIT_BAD_INPUT;
    }
    if (request.emulated && !emulated)
        lw_print(stderr, "This machine has no %s, so the kernels run on the emulation.\n",
                 lw_machine_has_gpu("cuda") ? "nvcc on its PATH" : "GPU");
    return lw_hold_dialogue(&request, as_json, error);
}

const lw_command lw_live_command = {"live", "[--kernel KERNEL] [--launch N] DIR [-- ARGS...]",
                                    "hold the port in DIR at a kernel, and try edits to it on the real data",
                                    live};
