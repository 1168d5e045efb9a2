#include "ui/views/sarif.h"

#include "advisors/advice.h"
#include "advisors/ids.h"
#include "advisors/lessons/lessons.h"
#include "rewrite/edits.h"
#include "ui/text.h"
#include "ui/views/json.h"
#include "ui/views/leads.h"
#include "ui/views/lesson.h"
#include "ui/views/phrases.h"

#include <string.h>

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

typedef struct {
    lw_arena *arena;
    const lw_program *program;
    const lw_plan *plan; /* null for the findings on directives */
    const char *root;    /* the current folder, ending in a slash */
    lw_loops leads;
    json_t *rules, *results;
    GHashTable *rule_places; /* from an id to its place among the rules, from 1 */
} logger;

/* ---- Places ---- */

static json_t *artifact_json(const logger *g, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, g->root);
    bool is_within = g_str_has_prefix(whole, g->root);
    g_autofree char *uri = g_uri_escape_string(whole + (is_within ? strlen(g->root) : 0), "/", false);
    return is_within ? json_pack("{ss ss}", "uri", uri, "uriBaseId", "SRCROOT")
                     : json_pack("{ss+}", "uri", "file://", uri);
}

/* A path that leaves the current folder may do so through a link, so only its real form is sure to be right.
 */
static const char *path_of(const lw_file *file)
{
    return g_path_is_absolute(file->path) || strstr(file->path, "../") ? file->real_path : file->path;
}

/* In characters, where the compiler's columns count bytes. */
static json_int_t column_at(const lw_file *file, uint32_t offset)
{
    uint32_t start = offset;
    while (start > lw_text_start(file) && file->text[start - 1] != '\n')
        start--;
    g_autofree char *before = g_utf8_make_valid(file->text + start, offset - start);
    return g_utf8_strlen(before, -1) + 1;
}

static json_t *region_json(lw_range range)
{
    json_int_t last = range.line;
    for (uint32_t at = range.begin; at < range.end; at++)
        last += range.file->text[at] == '\n';
    return json_pack("{sI sI sI sI}", "startLine", (json_int_t)range.line, "startColumn",
                     column_at(range.file, range.begin), "endLine", last, "endColumn",
                     column_at(range.file, range.end));
}

static json_t *location_json(const logger *g, lw_range range)
{
    return json_pack("{s{so so}}", "physicalLocation", "artifactLocation",
                     artifact_json(g, path_of(range.file)), "region", region_json(range));
}

/* The first line of the loop, up to its body, so that a viewer marks only that. */
static lw_range header_of(const lw_loop *loop)
{
    lw_range range = loop->stmt->origin.range, body = loop->stmt->body->origin.range;
    const char *text = range.file->text;
    if (body.file == range.file && body.begin > range.begin)
        range.end = MIN(range.end, body.begin);
    range.end = MIN(range.end, range.begin + (uint32_t)strcspn(text + range.begin, "\r\n"));
    while (range.end > range.begin && g_ascii_isspace(text[range.end - 1]))
        range.end--;
    return range;
}

/* ---- Rules and results ---- */

/* In a message, brackets make links and braces make placeholders. */
static json_t *message_json(const logger *g, const char *bytes)
{
    g_autoptr(GString) text = g_string_new(lw_printable(g->arena, bytes, -1));
    g_string_replace(text, "](", "\\](", 0);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    return json_pack("{ss}", "text", text->str);
}

static json_t *rule_json(const logger *g, const char *id)
{
    json_t *rule = json_pack("{ss}", "id", id);
    const lw_lesson *lesson = lw_find_lesson(g->arena, id, NULL);
    if (!lesson)
        return rule;
    lw_page page = {.arena = g->arena};
    lw_show_lesson(&page, id, NULL);
    lw_strings lines = {0};
    const char *idea = NULL;
    LW_EACH(paragraph, page.paragraphs) {
        LW_PUSH(g->arena, lines, paragraph->text);
        if (!idea && *paragraph->text && paragraph->style == LW_STYLE_PLAIN)
            idea = paragraph->text;
    }
    json_object_set_new(rule, "shortDescription", message_json(g, lesson->title));
    json_object_set_new(rule, "fullDescription", message_json(g, idea ? idea : lesson->title));
    json_object_set_new(rule, "help",
                        json_pack("{so so}", "text", lw_json_text(lw_join(g->arena, &lines, "\n")),
                                  "markdown", lw_json_text(lesson->body)));
    return rule;
}

static json_t *add_result(logger *g, const char *id, const char *level, const char *message, json_t *location)
{
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(g->rule_places, id));
    if (!place) {
        json_array_append_new(g->rules, rule_json(g, id));
        place = json_array_size(g->rules);
        g_hash_table_insert(g->rule_places, lw_strdup(g->arena, id), GSIZE_TO_POINTER(place));
    }
    json_t *result = json_pack("{ss sI ss so s[o]}", "ruleId", id, "ruleIndex", (json_int_t)place - 1,
                               "level", level, "message", message_json(g, message), "locations", location);
    json_array_append_new(g->results, result);
    return result;
}

static void relate(const logger *g, json_t *related, lw_range range, const char *message)
{
    if (!range.file || !range.file->text)
        return;
    json_t *location = location_json(g, range);
    json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
    json_object_set_new(location, "message", message_json(g, message));
    json_array_append_new(related, location);
}

static void relate_access(const logger *g, json_t *related, const lw_witness *witness, bool is_first)
{
    const lw_expr *place = is_first ? witness->first : witness->second;
    const char *iteration = is_first ? witness->first_iteration : witness->second_iteration;
    bool writes = is_first ? witness->first_writes : witness->second_writes;
    if (place && iteration)
        relate(g, related, place->origin.range,
               lw_format(g->arena, "%s, %s %s %s here.", is_first ? "First" : "Then", iteration,
                         writes ? "writes" : "reads", witness->element));
}

static json_t *related_json(const logger *g, const lw_loop *loop)
{
    json_t *related = json_array();
    LW_EACH(reason, loop->reasons) {
        relate(g, related, reason->at, reason->message);
        if (reason->witness && (reason->witness->first_writes || reason->witness->second_writes)) {
            relate_access(g, related, reason->witness, true);
            relate_access(g, related, reason->witness, false);
        }
    }
    return related;
}

static json_t *loop_location(const logger *g, const lw_loop *loop, lw_range range)
{
    json_t *location = location_json(g, range);
    json_object_set_new(
        location, "logicalLocations",
        json_pack("[{so ss}]", "name", lw_json_text(loop->stmt->function->name), "kind", "function"));
    return location;
}

static void add_verdict(logger *g, const lw_loop *loop)
{
    const lw_decision *decision = lw_decision_on(g->plan, loop);
    const lw_reason *reason = loop->reasons.count ? loop->reasons.items : NULL;
    bool says_decision = !g_str_equal(decision->id, LW_DECISION_NOT_INDEPENDENT);
    const char *message = lw_format(g->arena, "%s: %s%s%s%s%s", lw_verdict_name(loop->verdict),
                                    reason ? reason->message : lw_verdict_meaning(loop->verdict),
                                    loop->assumption ? " " : "", loop->assumption ? loop->assumption : "",
                                    says_decision ? " " : "", says_decision ? decision->message : "");
    json_t *result = add_result(g, reason ? reason->id : lw_verdict_name(loop->verdict),
                                lw_deserves_warning(&g->leads, loop) ? "warning" : "note", message,
                                loop_location(g, loop, header_of(loop)));
    json_object_set_new(result, "relatedLocations", related_json(g, loop));
    json_object_set_new(result, "properties",
                        json_pack("{so ss ss}", "loop", lw_json_text(loop->id), "verdict",
                                  lw_verdict_name(loop->verdict), "decision", decision->id));
}

/* The replacement as `apply` would write it, with the file's own line ends. */
static json_t *fixes_json(const logger *g, const lw_advice *advice)
{
    lw_range range = advice->replaces;
    lw_edits edits = {0};
    LW_PUSH(g->arena, edits, (lw_edit){range.begin, range.end, advice->replacement, 0});
    size_t size = 0;
    const char *edited = lw_apply_edits(g->arena, range.file, &edits, &size);
    if (!edited)
        return json_array();
    const char *text = edited + range.begin;
    size_t length = size - range.begin - (range.file->size - range.end);
    json_t *region = NULL, *content = NULL;
    if (g_utf8_validate_len(range.file->text, range.file->size, NULL) &&
        g_utf8_validate_len(text, length, NULL)) {
        region = region_json(range);
        content = json_pack("{ss%}", "text", text, length);
    } else {
        g_autofree char *encoded = g_base64_encode((const guchar *)text, length);
        region = json_pack("{sI sI}", "byteOffset", (json_int_t)range.begin, "byteLength",
                           (json_int_t)range.end - range.begin);
        content = json_pack("{ss}", "binary", encoded);
    }
    return json_pack("[{so s[{so s[{so so}]}]}]", "description", message_json(g, advice->message),
                     "artifactChanges", "artifactLocation", artifact_json(g, path_of(range.file)),
                     "replacements", "deletedRegion", region, "insertedContent", content);
}

static void add_advice(logger *g, const lw_loop *loop)
{
    lw_advices advices = lw_advise(g->arena, g->plan, loop);
    LW_EACH(advice, advices) {
        const char *message = lw_format(g->arena, "%s%s", advice->message,
                                        advice->changes_results ? " This changes the results." : "");
        bool has_place = advice->plugin && advice->at.file && advice->at.file->text;
        json_t *result = add_result(g, advice->id, "note", message,
                                    loop_location(g, loop, has_place ? advice->at : header_of(loop)));
        if (advice->replacement && !advice->changes_results)
            json_object_set_new(result, "fixes", fixes_json(g, advice));
    }
}

/* Null unless the file was read and has such a place. */
static json_t *diagnostic_location(const logger *g, const lw_diagnostic *diagnostic)
{
    LW_EACH(file, g->program->files) {
        if (!(*file)->text || !g_str_equal((*file)->path, diagnostic->path) || !diagnostic->column)
            continue;
        size_t offset = 0;
        for (uint32_t line = 1; line < diagnostic->line && offset < (*file)->size; offset++)
            line += (*file)->text[offset] == '\n';
        uint32_t at = (uint32_t)MIN(offset + diagnostic->column - 1, (*file)->size);
        return location_json(g, (lw_range){*file, at, at, diagnostic->line, diagnostic->column});
    }
    return NULL;
}

static void add_diagnostic(logger *g, const lw_diagnostic *diagnostic, const char *level)
{
    json_t *location = diagnostic->line ? diagnostic_location(g, diagnostic) : NULL;
    if (!location)
        location = json_pack(
            "{s{so so*}}", "physicalLocation", "artifactLocation", artifact_json(g, diagnostic->path),
            "region", diagnostic->line ? json_pack("{sI}", "startLine", (json_int_t)diagnostic->line) : NULL);
    add_result(g, diagnostic->id, level,
               diagnostic->remedy ? lw_format(g->arena, "%s\n%s", diagnostic->message, diagnostic->remedy)
                                  : diagnostic->message,
               location);
}

static logger new_logger(lw_arena *arena, const lw_program *program)
{
    g_autofree char *folder = g_get_current_dir();
    logger g = {arena,
                program,
                .root = lw_format(arena, "%s%s", folder, folder[1] ? "/" : ""),
                .rules = json_array(),
                .results = json_array(),
                .rule_places = lw_string_map(arena)};
    LW_EACH(error, program->errors)
        add_diagnostic(&g, error, "error");
    LW_EACH(note, program->notes)
        add_diagnostic(&g, note, "note");
    return g;
}

static void print_log(FILE *stream, const logger *g)
{
    g_autofree char *root = g_uri_escape_string(g->root, "/", false);
    json_t *run =
        json_pack("{s{s{ss ss so}} s[{sb}] s{s{ss+}} ss so}", "tool", "driver", "name", "loopwright",
                  "version", LW_VERSION, "rules", g->rules, "invocations", "executionSuccessful",
                  g->program->errors.count == 0, "originalUriBaseIds", "SRCROOT", "uri", "file://", root,
                  "columnKind", "unicodeCodePoints", "results", g->results);
    json_t *log = json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run);
    json_dumpf(log, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(log);
}

void lw_print_sarif(FILE *stream, const lw_plan *plan)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    logger g = new_logger(arena, plan->program);
    g.plan = plan;
    g.leads = lw_find_leads(arena, plan);
    LW_EACH(loop, *lw_all_loops(plan->loops)) {
        add_verdict(&g, *loop);
        add_advice(&g, *loop);
    }
    print_log(stream, &g);
}

void lw_print_findings_sarif(FILE *stream, const lw_program *program, const lw_findings *findings)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    logger g = new_logger(arena, program);
    LW_EACH(each, *findings) {
        const lw_finding *finding = *each;
        const lw_fix *fix = &finding->fix;
        json_t *related = json_array();
        json_t *result = add_result(&g, finding->id, lw_severity_name(finding->severity), finding->message,
                                    location_json(&g, finding->at));
        LW_EACH(clue, finding->witness)
            relate(&g, related, clue->at, clue->text);
        json_object_set_new(result, "relatedLocations", related);
        if (fix->replacement)
            json_object_set_new(result, "fixes",
                                fixes_json(&g, &(lw_advice){.message = fix->summary,
                                                            .replacement = fix->replacement,
                                                            .replaces = fix->replaces}));
    }
    print_log(stream, &g);
}
