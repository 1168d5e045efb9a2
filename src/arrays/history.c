/* An engine's work as a run in the store, with a region for each kernel. */
#include "advisors/wording.h"
#include "arrays/engine.h"
#include "profiles/runs.h"

#include <jansson.h>

/* A results file has each byte as the code point of the same number. */
static void set_text(json_t *object, const char *key, const char *bytes)
{
    g_autofree char *text = g_convert(bytes, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
    json_object_set_new(object, key, json_string(text));
}

static double seconds_of(const lw_bc_kernel *kernel)
{
    return kernel->timed_work > 0 ? kernel->seconds * kernel->work / kernel->timed_work : 0;
}

static json_t *region_of(const lw_bc_kernel *kernel)
{
    return json_pack("{s:s, s:s, s:f, s:f, s:i, s:s, s:i, s:i, s:f, s:i}", "loop", kernel->name, "site",
                     kernel->name, "device_runs", kernel->launches, "launches", kernel->launches, "fallbacks",
                     0, "fallback_reason", "", "bytes_up", 0, "bytes_down", 0, "kernel_seconds",
                     seconds_of(kernel), "copy_seconds", 0);
}

static const char *summary_of(lw_arena *arena, const lw_bc_engine *engine, double kernel_seconds)
{
    const lw_bc_counters *counters = &engine->counters;
    lw_strings lines = {0};
    LW_PUSH(arena, lines,
            lw_format(arena,
                      "The %s engine ran array operations.\n  instructions  %" G_GUINT64_FORMAT
                      "\n  batches       %" G_GUINT64_FORMAT "\n  launches      %" G_GUINT64_FORMAT
                      ", which took %s\n  compilations  %" G_GUINT64_FORMAT
                      ", which with fusing and planning took %s\n  transfers     %s to the device, %s back\n "
                      " memory        %s at most\n\n"
                      "  %10s %9s  %-6s  kernel",
                      lw_bc_engine_name(engine), counters->instructions, counters->batches,
                      counters->launches, lw_seconds_text(arena, kernel_seconds), counters->compilations,
                      lw_seconds_text(arena, engine->compiling_seconds),
                      lw_bytes_text(arena, (double)counters->bytes_to_device),
                      lw_bytes_text(arena, (double)counters->bytes_to_host),
                      lw_bytes_text(arena, (double)counters->most_bytes_held), "ms", "count", "side"));
    LW_EACH(each, engine->library.all)
        LW_PUSH(arena, lines,
                lw_format(arena, "  %10.3f %9.0f  %-6s  %s", 1e3 * seconds_of(*each), (*each)->launches,
                          (*each)->layout == LW_BC_ON_HOST ? "host" : "device", (*each)->name));
    return lw_join(arena, &lines, "\n");
}

static json_t *results_of(lw_arena *arena, const lw_bc_engine *engine, const char *program)
{
    json_t *root = lw_new_document(arena, LW_DOCUMENT_RESULTS), *regions = json_array();
    lw_strings names = {0};
    double seconds = 0;
    LW_EACH(kernel, engine->library.all) {
        json_array_append_new(regions, region_of(*kernel));
        LW_PUSH(arena, names, (*kernel)->name);
        seconds += seconds_of(*kernel);
    }
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(engine->started / G_USEC_PER_SEC);
    g_autofree char *started = g_date_time_format_iso8601(start), *id = g_uuid_string_random(),
                    *folder = g_get_current_dir();
    const char *hash = lw_bc_digest(arena, lw_join(arena, &names, " "));
    const char *const texts[][2] = {{"id", id},
                                    {"started", started},
                                    {"host", g_get_host_name()},
                                    {"program", program},
                                    {"target", "arrays"},
                                    {"source_hash", hash},
                                    {"port_hash", hash},
                                    {"flags", lw_format(arena, "LW_ENGINE=%s", lw_bc_engine_name(engine))},
                                    {"port_folder", ""},
                                    {"working_folder", folder},
                                    {"device", engine->device ? engine->device->open() : "the CPU's threads"},
                                    {"outcome", "ran"},
                                    {"timed_by", engine->device == &lw_bc_cuda ? "events" : "clock"},
                                    {"summary", summary_of(arena, engine, seconds)}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        set_text(root, texts[i][0], texts[i][1]);
    json_object_update_new(
        root,
        json_pack("{s:[], s:b, s:b, s:i, s:i, s:f, s:i, s:f, s:f, s:o, s:[], s:[]}", "arguments", "emulated",
                  engine->device == &lw_bc_emulation, "strict", false, "tolerance", 0, "original_seconds", 0,
                  "port_seconds", (double)MAX(g_get_real_time() - engine->started, 0) / G_USEC_PER_SEC,
                  "original_part_seconds", 0, "port_part_seconds", seconds, "startup_seconds",
                  engine->compiling_seconds, "regions", regions, "cupti_totals", "cupti_records"));
    return root;
}

bool lw_bc_save_run(lw_bc_engine *engine, const char *store, const char *program)
{
    store = store ? store : g_getenv("LW_STORE");
    if (!engine->counters.launches || (store && !*store))
        return true;
    if (engine->device && !engine->device->wait())
        return false;
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    lw_document results = {"the run", LW_DOCUMENT_RESULTS, results_of(arena, engine, program ? program : "")};
    lw_store *opened = lw_open_store(arena, store ? store : ".loopwright", &error);
    return (opened && lw_store_run(opened, &results, &(bool){false}, &error)) ||
           lw_bc_fail("no-store", "%s", error->message);
}
