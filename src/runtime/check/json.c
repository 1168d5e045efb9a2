#include "json.h"

#include <math.h>
#include <unistd.h>

struct lw_json {
    FILE *out;
    const char *path, *draft;
    bool needs_comma;
};

static void begin_value(lw_json *json, const char *key)
{
    fputs(json->needs_comma ? ", " : "", json->out);
    if (key)
        fprintf(json->out, "\"%s\": ", key);
    json->needs_comma = true;
}

void lw_open_group(lw_json *json, const char *key, char bracket)
{
    fputs(json->needs_comma ? ",\n " : "", json->out);
    json->needs_comma = false;
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

void lw_close_group(lw_json *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = true;
}

void lw_put_text(lw_json *json, const char *key, const char *text)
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

void lw_put_number(lw_json *json, const char *key, double value)
{
    begin_value(json, key);
    fprintf(json->out, "%.15g", isfinite(value) ? value : 0);
}

void lw_put_flag(lw_json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

static void put_setting(lw_json *json, const lw_bench *bench)
{
    static struct timespec now; /* a file that is written again keeps its id */
    if (!now.tv_sec)
        clock_gettime(CLOCK_REALTIME, &now);
    char host[256] = "", date[32];
    gethostname(host, sizeof host - 1);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&bench->started));
    lw_put_text(json, "id",
                lw_text("%s-%d-%lld.%09ld", host, (int)getpid(), (long long)now.tv_sec, now.tv_nsec));
    lw_put_text(json, "started", date);
    lw_put_text(json, "host", host);
    lw_put_text(json, "program", lw_row_value(bench->manifest, "name"));
    bool is_command = bench->kind == LW_COMMAND;
    lw_put_text(json, "target", is_command ? "command" : lw_row_value(bench->manifest, "target"));
    lw_put_text(json, "source_hash", lw_row_value(bench->manifest, "source"));
    lw_put_text(json, "port_hash", bench->port_hash);
    lw_put_text(json, "flags", lw_row_value(bench->manifest, "flags"));
    lw_put_text(json, "port_folder", bench->options.port_folder);
    lw_put_text(json, "working_folder", bench->scratch->working_folder);
    lw_put_flag(json, "emulated", bench->options.emulated);
    lw_put_flag(json, "strict", bench->options.strict);
    lw_put_number(json, "tolerance", bench->rules.tolerance);
    lw_open_group(json, "arguments", '[');
    for (size_t i = 0; i < bench->options.arguments.count; i++)
        lw_put_text(json, NULL, bench->options.arguments.items[i]);
    lw_close_group(json, ']');
}

lw_json *lw_begin_results(const lw_bench *bench, const char *kind, int format)
{
    lw_json *json = lw_zeroed(sizeof *json);
    json->path = bench->options.results;
    json->draft = lw_text("%s.%d.new", json->path, (int)getpid());
    json->out = fopen(json->draft, "we");
    if (!json->out)
        lw_give_up("cannot write %s: %m. RESULTS=FILE names another place.", lw_shown(json->path));
    lw_open_group(json, NULL, '{');
    lw_put_text(json, "kind", kind);
    lw_put_number(json, "format", format);
    put_setting(json, bench);
    return json;
}

void lw_end_results(lw_json *json)
{
    fputs("}\n", json->out);
    bool failed = ferror(json->out);
    if (fclose(json->out) != 0 || failed || rename(json->draft, json->path) != 0) {
        const char *why = lw_text("%m");
        unlink(json->draft);
        lw_give_up("cannot write %s: %s. RESULTS=FILE names another place.", lw_shown(json->path), why);
    }
}
