#include "ui/views/decisions.h"

#include "ui/views/figure.h"

#include "base/paths.h"
#include "rewrite/diff.h"
#include "ui/text.h"

enum { MOST_WARNINGS = 6 };

static size_t count_set_aside(const lw_choices *choices)
{
    size_t count = 0;
    LW_EACH(each, *lw_list_decisions(choices))
        count += each->why_aside != NULL;
    return count;
}

void lw_describe_decisions(lw_page *page, const lw_choices *choices)
{
    const lw_stored_decisions *decisions = lw_list_decisions(choices);
    const lw_strings *warnings = lw_choices_warnings(choices);
    for (size_t i = 0; i < warnings->count - count_set_aside(choices); i++)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", warnings->items[i]);
    if (lw_unsaved_reason(choices))
        lw_page_say(page, LW_STYLE_CAUTION, "The latest are not saved: %s", lw_unsaved_reason(choices));
    if (!decisions->count)
        lw_page_say(page, LW_STYLE_PLAIN, "There are no decisions on this program.");
    LW_EACH(each, *decisions) {
        lw_page_line(page, each->why_aside ? LW_STYLE_CAUTION : LW_STYLE_PLAIN, "%s: %s%s", each->place,
                     each->text, each->is_in_source ? ", by a directive" : "");
        if (each->why_aside)
            lw_page_say(page, LW_STYLE_CAUTION, "    set aside: %s", each->why_aside);
    }
    if (lw_next_undo(choices) || lw_next_redo(choices))
        lw_page_gap(page);
    if (lw_next_undo(choices))
        lw_page_line(page, LW_STYLE_FAINT, "To undo: %s", lw_next_undo(choices));
    if (lw_next_redo(choices))
        lw_page_line(page, LW_STYLE_FAINT, "To redo: %s", lw_next_redo(choices));
}

void lw_describe_provenance(lw_page *page, const lw_session *session)
{
    if (session->applied_port)
        lw_page_line(page, LW_STYLE_PLAIN,
                     "These files hold the port in %s%s. `loopwright apply --undo` takes it back.",
                     session->applied_port,
                     session->has_originals ? ", so they are read as they were before it" : "");
    if (session->advised && lw_has_older_profile(session->advised))
        lw_page_line(page, LW_STYLE_PLAIN, "%s", lw_older_profile_note);
}

void lw_describe_decisions_in_force(lw_page *page, const lw_choices *choices)
{
    const lw_strings *warnings = lw_choices_warnings(choices);
    size_t aside = count_set_aside(choices), applied = 0, steered = 0;
    LW_EACH(each, *lw_list_decisions(choices))
        *(each->is_in_source ? &steered : &applied) += !each->why_aside;
    for (size_t i = 0; i < MIN(warnings->count, MOST_WARNINGS); i++)
        lw_page_line(page, LW_STYLE_CAUTION, "warning: %s", warnings->items[i]);
    if (aside && lw_awaits_originals(choices))
        lw_page_line(page, LW_STYLE_PLAIN, "Kept for when it is taken back: %s.",
                     lw_counted(page->arena, aside, "decision"));
    else if (aside)
        lw_page_line(page, LW_STYLE_PLAIN,
                     "%s set aside, and kept until `loopwright decisions forget INPUT`.",
                     lw_counted(page->arena, aside, "decision"));
    if (steered)
        lw_page_line(page, LW_STYLE_PLAIN, "Following %s from directives in the source.",
                     lw_counted(page->arena, steered, "decision"));
    if (applied)
        lw_page_line(page, LW_STYLE_PLAIN,
                     "Applying %s. `loopwright decisions INPUT` lists them, and --no-decisions ignores them.",
                     lw_counted(page->arena, applied, "stored decision"));
}

void lw_describe_file_changes(lw_page *page, const lw_changes *changes)
{
    lw_arena *arena = page->arena;
    const char *folder = changes->folder;
    size_t within = 0;
    LW_EACH(file, changes->files) {
        const char *verb = !file->after                        ? "remove"
                           : changes->undoes && file->is_users ? "restore"
                           : file->before                      ? "edit"
                                                               : "add";
        if (folder && g_str_has_prefix(file->path, lw_format(arena, "%s/", folder)) &&
            (!changes->undoes || !file->after))
            within += file->before || file->after;
        else if (file->before || file->after)
            lw_page_line(page, LW_STYLE_PLAIN, "  %-7s %s", verb, file->shown);
    }
    if (within)
        lw_page_line(page, LW_STYLE_PLAIN, "  %-7s %s/ (%s%s)", changes->undoes ? "remove" : "add",
                     lw_short_path(arena, folder), lw_counted(arena, within, "file"),
                     changes->undoes ? ", and what was built there" : "");
}

const char *lw_diff_of_changes(lw_arena *arena, const lw_changes *changes, GError **error)
{
    const char *whole = "";
    LW_EACH(file, changes->files) {
        if (!file->is_users || !file->before || !file->after)
            continue;
        const char *diff = lw_unified_diff(arena, file->shown, file->before, file->before_size, file->after,
                                           file->after_size, error);
        if (!diff)
            return NULL;
        whole = lw_format(arena, "%s%s", whole, diff);
    }
    return whole;
}
