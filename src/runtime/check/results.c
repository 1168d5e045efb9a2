/* The results file is JSON in ASCII. Paths and arguments are bytes in no known encoding, so each byte is
 * written as the code point of the same number. */
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1 };

typedef struct {
    FILE *out;
    bool needs_comma;
} writer;

static void begin_value(writer *json, const char *key)
{
    fputs(json->needs_comma ? ", " : "", json->out);
    if (key)
        fprintf(json->out, "\"%s\": ", key);
    json->needs_comma = true;
}

static void open_group(writer *json, const char *key, char bracket)
{

    fputs(json->needs_comma ? ",\n " : "", json->out);
    json->needs_comma = false;
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

static void close_group(writer *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = true;
}

static void put_text(writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    fputc('"', json->out);
    for (const unsigned char *c = (const unsigned char *)text; c && *c; c++)
        if (*c == '\n')
            fputs("\\n", json->out);
        else if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            fprintf(json->out, "\\u%04x", *c);
        else
            fputc(*c, json->out);
    fputc('"', json->out);
}

static void put_number(writer *json, const char *key, double value)
{
    begin_value(json, key);
    fprintf(json->out, "%.15g", isfinite(value) ? value : 0);
}

static void put_flag(writer *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

static void put_setting(writer *json, const lw_bench *bench)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char host[256] = "", date[32];
    gethostname(host, sizeof host - 1);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&bench->started));
    put_text(json, "id",
             lw_text("%s-%d-%lld.%09ld", host, (int)getpid(), (long long)now.tv_sec, now.tv_nsec));
    put_text(json, "started", date);
    put_text(json, "host", host);
    put_text(json, "program", lw_row_value(bench->manifest, "name"));
    bool is_command = bench->kind == LW_COMMAND;
    put_text(json, "target", is_command ? "command" : lw_row_value(bench->manifest, "target"));
    put_text(json, "source_hash", lw_row_value(bench->manifest, "source"));
    put_text(json, "port_hash", is_command ? "" : lw_source_sum(bench));
    put_text(json, "flags", lw_row_value(bench->manifest, "flags"));
    put_text(json, "port_folder", bench->options.port_folder);
    put_text(json, "working_folder", bench->scratch->working_folder);
    put_flag(json, "emulated", bench->options.emulated);
    put_flag(json, "strict", bench->options.strict);
    put_number(json, "tolerance", bench->rules.tolerance);
    open_group(json, "arguments", '[');
    for (size_t i = 0; i < bench->options.arguments.count; i++)
        put_text(json, NULL, bench->options.arguments.items[i]);
    close_group(json, ']');
}

static void put_comparison(writer *json, const lw_comparison *result)
{
    open_group(json, "comparison", '{');
    put_number(json, "numbers", (double)result->numbers);
    put_number(json, "inexact", (double)result->inexact);
    put_number(json, "largest_relative", result->largest_relative);
    put_number(json, "ignored", (double)result->ignored);
    put_number(json, "differences", (double)result->differences);
    put_number(json, "explained", (double)result->explained);
    if (result->differences) {
        put_text(json, "place", result->first.place);
        put_text(json, "original", result->first.original);
        put_text(json, "port", result->first.port);
    }
    close_group(json, '}');
}

static void put_times(writer *json, const lw_findings *found)
{
    bool is_timed = found->port_seconds > 0;
    put_text(json, "timed_by", found->activity.timed_by);
    put_number(json, "original_seconds", found->original_seconds);
    put_number(json, "port_seconds", found->port_seconds);
    put_number(json, "original_part_seconds", lw_ported_part_seconds(found));
    put_number(json, "port_part_seconds", is_timed ? found->activity.runtime_seconds : 0);
    put_number(json, "startup_seconds", is_timed ? found->activity.startup_seconds : 0);
}

static void put_region(writer *json, const lw_region_activity *region)
{
    open_group(json, NULL, '{');
    put_text(json, "loop", region->loop_id);
    put_text(json, "site", region->site);
    put_flag(json, "tuned", region->is_tuned);
    put_number(json, "device_runs", region->device_runs);
    put_number(json, "launches", region->launches);
    put_number(json, "fallbacks", region->fallbacks);
    put_text(json, "fallback_reason", region->fallback_reason);
    put_number(json, "bytes_up", region->bytes_up);
    put_number(json, "bytes_down", region->bytes_down);
    put_number(json, "kernel_seconds", region->kernel_seconds);
    put_number(json, "copy_seconds", region->copy_seconds);
    close_group(json, '}');
}

/* `kind` is "total" or "record"; see cupti.c. */
static void put_cupti_rows(writer *json, const char *key, lw_rows rows, const char *kind)
{
    open_group(json, key, '[');
    for (const lw_row *row = rows.items; row && row < rows.items + rows.count; row++) {
        if (!lw_row_is(row, kind))
            continue;
        bool is_total = lw_row_is(row, "total");
        open_group(json, NULL, '{');
        put_text(json, "site", row->fields[1]);
        put_text(json, "kind", row->fields[2]);
        put_text(json, "name", row->fields[3]);
        put_number(json, is_total ? "count" : "start_seconds",
                   (is_total ? 1 : 1e-9) * strtod(row->fields[4], NULL));
        put_number(json, "seconds", 1e-9 * strtod(row->fields[5], NULL));
        put_number(json, "bytes", strtod(row->fields[6], NULL));
        if (!is_total) {
            put_text(json, "grid", row->fields[7]);
            put_text(json, "block", row->fields[8]);
            put_number(json, "registers", strtod(row->fields[9], NULL));
        }
        close_group(json, '}');
    }
    close_group(json, ']');
}

void lw_write_results(const lw_bench *bench, const lw_findings *found, const char *summary)
{
    const char *path = bench->options.results, *draft = lw_text("%s.%d.new", path, (int)getpid());
    writer *json = &(writer){.out = fopen(draft, "we")};
    if (!json->out)
        lw_give_up("cannot write %s: %m. RESULTS=FILE names another place.", lw_shown(path));
    open_group(json, NULL, '{');
    put_text(json, "kind", "loopwright-check");
    put_number(json, "format", FORMAT);
    put_text(json, "outcome", lw_outcome_name(found->outcome));
    put_text(json, "device", found->activity.device);
    put_setting(json, bench);
    put_times(json, found);
    put_comparison(json, &found->comparison);
    open_group(json, "regions", '[');
    for (size_t i = 0; i < found->activity.region_count; i++)
        put_region(json, &found->activity.regions[i]);
    close_group(json, ']');
    put_cupti_rows(json, "cupti_totals", found->activity.records, "total");
    put_cupti_rows(json, "cupti_records", found->activity.records, "record");
    put_text(json, "summary", summary);
    fputs("}\n", json->out);
    bool failed = ferror(json->out);
    if (fclose(json->out) != 0 || failed || rename(draft, path) != 0) {
        const char *why = lw_text("%m");
        unlink(draft);
        lw_give_up("cannot write %s: %s. RESULTS=FILE names another place.", lw_shown(path), why);
    }
}
