#include "profiles/devices.h"
#include "profiles/runs.h"
#include "session/tuning.h"
#include "ui/commands/commands.h"
#include "ui/text.h"
#include "ui/views/tunings.h"

static bool import_results(const lw_call *call, const lw_document *document, GError **error)
{
    bool is_new = false;
    lw_runs runs = {0};
    lw_store *store = lw_open_store(call->arena, call->store, error);
    gint64 number = store ? lw_store_run(store, document, &is_new, error) : 0;
    if (!number || !lw_load_runs(store, number, &runs, error))
        return false;
    LW_EACH(run, runs)
        lw_print(stdout, "%s\n%s as run %" G_GINT64_FORMAT " in %s.\n", run->summary,
                 is_new ? "Stored" : "Already stored", number, call->store);
    return true;
}

static bool import_device(const lw_call *call, const lw_document *document, GError **error)
{
    lw_device_profile profile = {0};
    if (!lw_read_device_profile(call->arena, document, &profile, error))
        return false;
    lw_store *store = lw_open_store(call->arena, call->store, error);
    if (!store || !lw_store_device_profile(store, &profile, error))
        return false;
    lw_print(stdout, "Stored the profile of %s in %s. Estimates are now made for it.\n",
             *profile.name ? profile.name : "a host with no GPU", call->store);
    return true;
}

static bool import_tuning(const lw_call *call, const lw_document *document, GError **error)
{
    bool is_new = false;
    lw_store *store = lw_open_store(call->arena, call->store, error);
    lw_tuning *tuning = store ? lw_store_tuning(store, document, &is_new, error) : NULL;
    if (!tuning)
        return false;
    bool is_kept = lw_keep_winners(call->arena, call->store, tuning, error);
    lw_page page = {.arena = call->arena};
    lw_describe_tuning(&page, tuning);
    lw_page_line(&page, LW_STYLE_PLAIN, "%s as tuning %" G_GINT64_FORMAT " in %s.",
                 is_new ? "Stored" : "Already stored", tuning->number, call->store);
    lw_print_page(stdout, &page);
    return is_kept;
}

static lw_exit import(lw_call *call, GError **error)
{
    if (!lw_parse_options(call, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count != 1 || call->trailing.count)
        return lw_usage_error(call, error, "name one file");
    const lw_document *document = lw_read_document(call->arena, call->words.items[0], error);
    bool stored = document && (document->kind == LW_DOCUMENT_RESULTS  ? import_results
                               : document->kind == LW_DOCUMENT_TUNING ? import_tuning
                                                                      : import_device)(call, document, error);
    return stored ? LW_EXIT_DONE : LW_EXIT_BAD_INPUT;
}

const lw_command lw_import_command = {
    "import", "FILE", "store what `make check`, `make tune` or `calibrate -o` wrote elsewhere", import};
