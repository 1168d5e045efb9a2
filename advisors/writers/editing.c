/* What every writer minds as it adds text to the user's files. */
#include "advisors/writers/sources.h"

#include <string.h>

bool lw_shares_its_text(const lw_plan *plan, const lw_loop *loop)
{
    const lw_range *at = &loop->stmt->origin.range;
    bool is_plain = at->file == loop->stmt->function->unit->file && !loop->stmt->origin.from_macro;
    const lw_loops *all = lw_all_loops(plan->loops);
    for (size_t i = 0; !is_plain && i < all->count; i++) {
        const lw_stmt *stmt = all->items[i]->stmt;
        if (stmt->origin.range.file == at->file && stmt->origin.range.begin == at->begin &&
            stmt->function != loop->stmt->function)
            return true;
    }
    size_t readers = 0;
    LW_EACH(unit, plan->program->units) {
        readers += (*unit)->file == at->file;
        LW_EACH(header, (*unit)->headers)
            readers += *header == at->file;
    }
    return readers > 1;
}

const char *lw_why_not_editable(const lw_plan *plan, const lw_loop *loop)
{
    if (lw_shares_its_text(plan, loop))
        return "the loop's text is compiled more than once, so one edit cannot serve; move it to a .c file";
    if (!loop->stmt->origin.exact)
        return "the loop is entangled with a macro or an #include, so nothing can be put around it; write "
               "the loop out where it is used";
    if (loop->sets_live_errno)
        return "a maths call in it may set errno, which later code reads, and the GPU has no errno; test the "
               "results with isnan or isinf instead";
    return NULL;
}

void lw_append_comment(GString *out, int depth, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) safe = g_string_new(valid);
    for (char *c = safe->str; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == '\\')
            *c = '?';
    g_string_replace(safe, "*/", "* /", 0);
    g_string_replace(safe, "/*", "/ *", 0);
    g_string_append(safe, " */");

    g_auto(GStrv) words = g_strsplit(safe->str, " ", 0);
    size_t start = out->len;
    g_string_append_printf(out, "%*s/*", depth * LW_INDENT, "");
    for (char **word = words; *word; word++) {
        if (word[1] && out->len - start + strlen(*word) + strlen(" */") >= LW_WIDTH) {
            start = out->len + 1;
            g_string_append_printf(out, "\n%*s *", depth * LW_INDENT, "");
        }
        g_string_append_printf(out, " %s", *word);
    }
    g_string_append_c(out, '\n');
}
