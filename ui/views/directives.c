#include "ui/views/directives.h"

#include "analyses/directives/ids.h"
#include "analyses/loops/reasons.h"
#include "ui/text.h"
#include "ui/views/json.h"
#include "ui/views/phrases.h"

size_t lw_count_findings(const lw_findings *findings, lw_severity severity)
{
    size_t count = 0;
    LW_EACH(finding, *findings)
        count += (*finding)->severity == severity;
    return count;
}

static void describe(lw_page *page, const lw_finding *finding)
{
    static const lw_style styles[] = {LW_STYLE_BAD, LW_STYLE_CAUTION, LW_STYLE_DOUBT};
    const lw_fix *fix = &finding->fix;
    lw_page_line(page, styles[finding->severity], "%s: %s: %s [%s]", lw_place_text(page->arena, finding->at),
                 lw_severity_name(finding->severity), finding->message, finding->id);
    LW_EACH(clue, finding->witness)
        lw_page_line(page, LW_STYLE_PLAIN, "%s: note: %s", lw_place_text(page->arena, clue->at), clue->text);
    if (fix->summary)
        lw_page_line(page, LW_STYLE_GOOD, "    fix%s: %s", fix->replacement ? "" : ", by hand", fix->summary);
}

void lw_list_directive_findings(lw_page *page, const lw_check_input *input, const lw_findings *findings)
{
    lw_arena *arena = page->arena;
    const lw_finding *fixable = NULL;
    LW_EACH(finding, *findings) {
        describe(page, *finding);
        fixable = !fixable && (*finding)->fix.replacement ? *finding : fixable;
    }
    lw_page_gap(page);
    if (!input->directives->all.count) {
        lw_page_say(
            page, LW_STYLE_PLAIN,
            "No OpenMP or OpenACC directive was found. For those under `#ifdef _OPENMP` or `_OPENACC`, "
            "end the command with `-- -fopenmp` or `-- -fopenacc`.");
        return;
    }
    lw_page_line(page, LW_STYLE_STRONG, "%s: %s, %s, %s not checked.",
                 lw_counted(arena, input->directives->all.count, "directive"),
                 lw_counted(arena, lw_count_findings(findings, LW_ERROR), "error"),
                 lw_counted(arena, lw_count_findings(findings, LW_WARNING), "warning"),
                 lw_counted(arena, lw_count_findings(findings, LW_NOTE), "thing"));
    if (findings->count)
        lw_page_say(page, LW_STYLE_PLAIN, "Each id in brackets has a lesson: `loopwright explain %s`.",
                    findings->items[0]->id);
    if (fixable)
        lw_page_say(page, LW_STYLE_PLAIN,
                    "`loopwright apply %s %s:%u INPUT` shows a fix, and with `--write` makes it.",
                    fixable->id, fixable->at.file->path, fixable->at.line);
}

static json_t *place_json(lw_range at, const char *message)
{
    return json_pack("{so sI sI so}", "file", lw_json_text(at.file->path), "line", (json_int_t)at.line,
                     "column", (json_int_t)at.column, "message", lw_json_text(message));
}

static json_t *finding_json(const lw_finding *finding)
{
    const lw_fix *fix = &finding->fix;
    json_t *witness = json_array(),
           *object = json_pack("{ss ss}", "id", finding->id, "severity", lw_severity_name(finding->severity));
    LW_EACH(clue, finding->witness)
        json_array_append_new(witness, place_json(clue->at, clue->text));
    json_object_update_new(object, place_json(finding->at, finding->message));
    json_object_set_new(object, "witness", witness);
    json_object_set_new(object, "fix",
                        fix->summary ? json_pack("{so sb}", "message", lw_json_text(fix->summary),
                                                 "applicable", fix->replacement != NULL)
                                     : json_null());
    return object;
}

void lw_print_findings_json(FILE *stream, const lw_check_input *input, const lw_findings *findings)
{
    json_t *list = json_array();
    LW_EACH(finding, *findings)
        json_array_append_new(list, finding_json(*finding));
    json_t *all = json_pack("{si sI so}", "format", 1, "directives", (json_int_t)input->directives->all.count,
                            "findings", list);
    json_dumpf(all, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(all);
}

static void compare_loop(lw_page *page, const lw_directive *directive, const lw_loop *loop, bool are_trusted)
{
    const char *place = lw_place_text(page->arena, directive->at);
    uint32_t line = loop->stmt->origin.range.line;
    if (loop->verdict != LW_UNKNOWN)
        return;
    if (loop->assumption && are_trusted)
        lw_page_line(page, LW_STYLE_CAUTION,
                     "%s: note: On the word of `%s`, the loop at line %u is assumed independent. [%s]", place,
                     directive->name, line, LW_CHECK_UNPROVEN);
    else if (are_trusted)
        lw_page_line(page, LW_STYLE_PLAIN,
                     "%s: note: The loop at line %u is not assumed independent: a directive's word settles "
                     "only subscripts. [%s]",
                     place, line, LW_CHECK_UNPROVEN);
    else if (!loop->assumption && g_str_equal(loop->reasons.items[0].id, LW_REASON_UNKNOWN_SUBSCRIPT))
        lw_page_line(page, LW_STYLE_PLAIN,
                     "%s: note: `%s` says that the loop at line %u is independent; --trust-directives takes "
                     "its word. [%s]",
                     place, directive->name, line, LW_CHECK_UNPROVEN);
}

void lw_compare_with_directives(lw_page *page, const lw_check_input *input, bool are_trusted)
{
    lw_findings findings = lw_check_sharing(input);
    LW_EACH(each, findings)
        if ((*each)->severity == LW_ERROR && g_str_equal((*each)->id, LW_CHECK_RACE))
            lw_page_line(page, LW_STYLE_CAUTION, "%s: warning: `%s` is wrong here. %s [%s]",
                         lw_place_text(page->arena, (*each)->at), (*each)->directive->name, (*each)->message,
                         (*each)->id);
    LW_EACH(directive, input->directives->all) {
        lw_loops vouched = lw_loops_vouched_for(input, *directive);
        LW_EACH(loop, vouched)
            compare_loop(page, *directive, *loop, are_trusted);
    }
}
