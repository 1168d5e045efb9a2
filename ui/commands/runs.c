#include "profiles/runs.h"
#include "base/error.h"
#include "ui/commands/commands.h"
#include "ui/text.h"

enum { SHOWN_TOTALS = 20 };

static const char *command_line(lw_arena *arena, const lw_run *run)
{
    lw_strings words = {0};
    LW_PUSH(arena, words, run->program);
    LW_EACH(argument, run->arguments)
        LW_PUSH(arena, words, lw_shell_word(arena, *argument));
    return lw_join(arena, &words, " ");
}

static void print_list(lw_arena *arena, const lw_runs *runs)
{
    lw_print(stdout, "%4s  %-20s  %-15s  %8s  %-22s  %s\n", "run", "started", "outcome", "speed-up", "device",
             "program");
    LW_EACH(run, *runs)
        lw_print(stdout, "%4" G_GINT64_FORMAT "  %-20s  %-15s  %8s  %-22s  %s\n", run->number, run->started,
                 run->outcome,
                 run->port_seconds > 0 ? lw_format(arena, "%.2f", run->original_seconds / run->port_seconds)
                                       : "-",
                 run->device, command_line(arena, run));
}

static bool print_run(lw_arena *arena, lw_store *store, lw_run *run, GError **error)
{
    if (!lw_load_cupti(store, run, error))
        return false;
    lw_cupti_totals totals = run->totals;
    lw_print(stdout, "%s\n  started  %s on %s\n  flags    %s\n  source   %s\n\n%s", command_line(arena, run),
             run->started, run->host, run->flags, run->source_hash, run->summary);
    if (totals.count)
        lw_print(stdout, "\nWhat CUPTI recorded, the longest first:\n  %10s %9s %13s  %-6s  %-20s  %s\n",
                 "ms", "count", "bytes", "kind", "loop", "name");
    for (const lw_cupti_total *total = totals.items;
         total && total < totals.items + MIN(totals.count, SHOWN_TOTALS); total++)
        lw_print(stdout, "  %10.3f %9.0f %13.0f  %-6s  %-20s  %s\n", 1e3 * total->seconds, total->count,
                 total->bytes, total->kind, total->site, total->name);
    return true;
}

static lw_exit runs(lw_call *call, GError **error)
{
    gint64 number = 0;
    if (!lw_parse_options(call, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count > 1 || (call->words.count && !g_ascii_string_to_signed(call->words.items[0], 10, 1,
                                                                                 G_MAXINT64, &number, NULL)))
        return lw_usage_error(call, error, "give one run's number, or none to list them");
    lw_runs found = {0};
    lw_store *store = NULL;
    if (lw_store_exists(call->store)) {
        store = lw_open_store(call->arena, call->store, error);
        if (!store || !lw_load_runs(store, number, &found, error))
            return LW_EXIT_BAD_INPUT;
    }
    if (number && !found.count) {
        lw_fail(error, "%s has no run %s; `loopwright runs` lists them", call->store, call->words.items[0]);
        return LW_EXIT_BAD_INPUT;
    }
    if (number)
        return print_run(call->arena, store, found.items, error) ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
    if (found.count)
        print_list(call->arena, &found);
    else
        lw_print(stdout, "%s has no runs; `loopwright verify` and `loopwright import` add them.\n",
                 call->store);
    return LW_EXIT_DONE;
}

const lw_command lw_runs_command = {"runs", "[NUMBER]",
                                    "list the stored runs, or show one with its CUPTI totals", runs};
