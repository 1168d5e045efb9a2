#include "profiles/devices.h"
#include "ui/commands/commands.h"
#include "ui/text.h"

static bool measure(lw_arena *arena, bool host_only, lw_device_profile *profile, GError **error)
{
    const lw_workshop *workshop = lw_open_workshop(arena, error);
    if (!workshop)
        return false;
    if (!host_only) {
        fputs("Measuring the GPU...\n", stderr);
        if (!lw_calibrate_device(workshop, profile, error)) {
            g_prefix_error(
                error, "cannot measure the GPU, which takes nvcc and an NVIDIA GPU. --host-only measures "
                       "just this machine's CPU; "
                       "or run `loopwright calibrate -o FILE` where there is a GPU, and import FILE here.\n");
            return false;
        }
    }
    fputs("Measuring the CPU...\n", stderr);
    return lw_calibrate_host(workshop, profile, error);
}

static lw_exit calibrate(lw_call *call, GError **error)
{
    g_autofree char *output = NULL;
    gboolean host_only = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Also write the profile to FILE, for import elsewhere", "FILE"},
        {"host-only", 0, 0, G_OPTION_ARG_NONE, &host_only,
         "Measure only the CPU, and keep the built-in GPU's figures", NULL},
        {0},
    };
    if (!lw_parse_options(call, entries, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count || call->trailing.count)
        return lw_usage_error(call, error, "calibrate takes only options");
    lw_device_profile profile = {0};
    lw_store *store = lw_open_store(call->arena, call->store, error);
    if (!store || !measure(call->arena, host_only, &profile, error))
        return LW_EXIT_BAD_INPUT;
    lw_print(stdout, "%s, in seconds, bytes, and those per second:\n",
             host_only ? "This machine's CPU" : profile.name);
    LW_EACH(figure, profile.figures)
        lw_print(stdout, "  %-24s %.6g\n", figure->name, figure->value);
    if (!lw_store_device_profile(store, &profile, error) ||
        (output && !lw_write_device_profile(call->arena, &profile, output, error)))
        return LW_EXIT_BAD_INPUT;
    lw_print(stdout, "Stored in %s. Estimates now use these figures.\n", call->store);
    return LW_EXIT_DONE;
}

const lw_command lw_calibrate_command = {"calibrate", "[--host-only] [-o FILE]",
                                         "measure this machine's GPU and CPU, for the estimates", calibrate};
