#include "ui/report/report.h"

#include "ui/report/sections.h"
#include "ui/text.h"
#include "ui/views/leads.h"
#include "ui/views/lesson.h"
#include "ui/views/tunings.h"

#include <glib/gstdio.h>

enum { MOST_LEADS = 12, MOST_FILES_NAMED = 40 };

/* ---- What the sections share ---- */

void lw_show(lw_reporter *r, lw_block *parent, lw_page *page)
{
    if (r->tier == LW_NOVICE)
        lw_explain_terms(page, &r->explained);
    lw_add_page(parent, page);
}

void lw_explain_line(lw_reporter *r, lw_block *parent, const lw_line *line)
{
    if (r->tier != LW_NOVICE)
        return;
    lw_page page = {.arena = r->arena};
    lw_page_say(&page, LW_STYLE_PLAIN, "  %s", lw_line_text(line));
    lw_explain_terms(&page, &r->explained);
    page.paragraphs.items++;
    page.paragraphs.count--;
    lw_add_page(parent, &page);
}

const char *lw_loop_anchor(lw_arena *arena, const lw_loop *loop)
{
    return lw_format(arena, "loop-%u", loop->stmt->id);
}

lw_line *lw_ink_loop(lw_line *line, const lw_loop *loop)
{
    lw_arena *arena = line->document->arena;
    lw_range at = loop->stmt->origin.range;
    g_autofree char *name = g_path_get_basename(at.file->path);
    return lw_ink_code(line, lw_format(arena, "%s:%u", name, at.line), lw_loop_anchor(arena, loop));
}

/* ---- The document ---- */

static void report_lessons(lw_reporter *r, lw_block *section)
{
    lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN),
           "Each word in brackets above leads to one of these. `loopwright explain` lists them all.");
    /* A lesson may refer to others, which are left to `explain`. */
    lw_strings ids = section->document->lessons;
    LW_EACH(id, ids) {
        lw_page page = {.arena = r->arena};
        if (!lw_show_lesson(&page, *id, NULL))
            continue;
        const char *title = page.paragraphs.items[0].text;
        page.paragraphs.items++;
        page.paragraphs.count--;
        lw_add_lesson_page(lw_add_section(section, LW_BLOCK_FOLD, lw_lesson_anchor(r->arena, *id), title),
                           &page);
    }
}

static void report_tuning(lw_reporter *r, lw_block *section)
{
    lw_page page = {.arena = r->arena};
    lw_describe_tuning(&page, r->testimony.history.tuned);
    lw_show(r, section, &page);
}

static void report_sources(const lw_reporter *r, lw_block *section)
{
    const lw_program *program = r->plan->program;
    lw_block *table = lw_add_table(section, "ll", "File|Compiler flags");
    for (size_t i = 0; i < MIN(program->units.count, MOST_FILES_NAMED); i++) {
        lw_strings flags = {0};
        LW_EACH(flag, program->units.items[i]->flags)
            LW_PUSH(r->arena, flags, lw_shell_word(r->arena, *flag));
        lw_ink_code(lw_next_line(table), program->units.items[i]->file->path, NULL);
        lw_line *cell = lw_next_line(table);
        if (flags.count)
            lw_ink_code(cell, lw_join(r->arena, &flags, " "), NULL);
        else
            lw_ink_styled(cell, LW_STYLE_FAINT, "none");
    }
    lw_line *line = lw_add_paragraph(section, LW_STYLE_PLAIN);
    if (program->units.count > MOST_FILES_NAMED)
        lw_ink(line, "There are %zu more files. ", program->units.count - MOST_FILES_NAMED);
    lw_ink(line, "The hash of the sources and flags begins ");
    lw_ink_code(line, lw_format(r->arena, "%.12s", r->testimony.source_hash), NULL);
    lw_ink(line, ", and that of the port ");
    lw_ink_code(line, lw_format(r->arena, "%.12s", r->testimony.port_hash), NULL);
    lw_ink(line, "; `make source-sum` in a port's folder prints the latter.");
}

static void put_title(const lw_reporter *r, lw_block *root)
{
    const lw_program *program = r->plan->program;
    const lw_unit *unit = program->main          ? program->main->unit
                          : program->units.count ? program->units.items[0]
                                                 : NULL;
    g_autofree char *name = g_path_get_basename(unit ? unit->file->path : "a program");
    g_autofree char *place = g_path_get_dirname(unit ? unit->file->real_path : "");
    g_autofree char *folder = g_path_get_basename(place);
    bool is_nameless = g_str_equal(name, "main.c");
    lw_ink_code(lw_ink(root->line, "Porting "),
                is_nameless ? lw_format(r->arena, "%s/%s", folder, name) : name, NULL);
    lw_ink(root->line, " to %s", lw_destination_of(r->plan));
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    lw_ink(lw_add_paragraph(root, LW_STYLE_FAINT), "%s · %s, %s · target %s · %s tier · loopwright %s", date,
           lw_counted(r->arena, program->units.count, "file"),
           lw_counted(r->arena, lw_all_loops(r->plan->loops)->count, "loop"), r->session->target->name,
           lw_tier_name(r->tier), LW_VERSION);
}

static lw_document_tree *compose(lw_reporter *r)
{
    lw_document_tree *document = lw_new_document_tree(r->arena);
    lw_block *root = document->root;
    put_title(r, root);
    lw_block *outcome = lw_add_section(root, LW_BLOCK_SECTION, "outcome", "Outcome");
    lw_report_outcome(r, outcome);
    lw_add_block(root, LW_BLOCK_CONTENTS);
    lw_report_loops(r, root);
    lw_report_charts(r, lw_add_section(root, LW_BLOCK_SECTION, "charts", "Where the time and the data go"));
    lw_report_checks(r, lw_add_section(root, LW_BLOCK_SECTION, "checks", "What was verified"));
    if (r->testimony.history.tuned)
        report_tuning(r, lw_add_section(root, LW_BLOCK_SECTION, "tuning", "What tuning tried"));
    lw_report_remaining(r, lw_add_section(root, LW_BLOCK_SECTION, "remaining", "What is left to do"));
    if (document->lessons.count)
        report_lessons(r, lw_add_section(root, LW_BLOCK_SECTION, "lessons", "Lessons"));
    report_sources(r, lw_add_section(root, LW_BLOCK_SECTION, "sources", "What this report is about"));
    if (document->bases)
        lw_ink_legend(lw_add_paragraph(outcome, LW_STYLE_FAINT));
    return document;
}

/* ---- The file ---- */

static bool ends_in(const char *path, const char *ending, const char *other)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ending) || g_str_has_suffix(lower, other);
}

static bool is_html(const char *path)
{
    return ends_in(path, ".html", ".htm");
}

bool lw_check_report_name(const char *path, GError **error)
{
    return is_html(path) || ends_in(path, ".md", ".markdown") ||
           lw_fail(error, "cannot tell a report's format from the name %s; end it in .html or .md", path);
}

static bool check_place(const lw_program *program, const char *path, GError **error)
{
    GStatBuf target, source;
    if (g_stat(path, &target) != 0) {
        g_autofree char *folder = g_path_get_dirname(path);
        return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
               lw_fail(error, "there is no folder %s for the report; make it, or give -o another", folder);
    }
    if (!S_ISREG(target.st_mode))
        return lw_fail(error, "%s is not a plain file; give -o another name", path);
    LW_EACH(file, program->files)
        if (g_stat((*file)->real_path, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return lw_fail(error, "%s is one of the program's own files, %s; give -o another name", path,
                           (*file)->path);
    return true;
}

bool lw_write_report(const lw_report_request *request, const char *path, GError **error)
{
    if (!lw_check_report_name(path, error) || !check_place(request->plan->program, path, error))
        return false;
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_reporter r = {
        .arena = arena,
        .session = request->session,
        .plan = request->plan,
        .port = request->session->target->write(arena, request->plan, error),
        .store = request->store,
        .tier = request->tier,
        .has_pictures = is_html(path),
        .alignments = lw_pointer_map(arena),
    };
    if (!r.port || !lw_gather_testimony(&r, error))
        return false;
    LW_EACH(estimate, lw_outlook_of(r.plan)->ranking)
        LW_PUSH(arena, r.ported, (*estimate)->loop);
    r.leads = lw_find_leads(arena, r.plan);
    r.leads.count = MIN(r.leads.count, MOST_LEADS);
    g_autoptr(GString) text = g_string_new(NULL);
    (is_html(path) ? lw_render_html : lw_render_markdown)(compose(&r), text);
    if (g_file_set_contents(path, text->str, (gssize)text->len, error))
        return true;
    g_prefix_error(error, "the report was not written, and %s is as it was: ", path);
    return false;
}
