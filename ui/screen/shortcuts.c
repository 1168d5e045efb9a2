#include "ui/screen/shortcuts.h"

#include "ui/screen/actions.h"

#include <string.h>

static const char opening[] = "`loopwright ";

/* The action with the longest command that `words` begin with; or null. */
static const lw_action *action_for(const char *words, lw_tier tier)
{
    const lw_action *found = NULL;
    for (const lw_action *each = lw_actions; each->help; each++)
        if (each->command && g_str_has_prefix(words, each->command) &&
            (!found || strlen(each->command) > strlen(found->command)))
            found = each;
    /* A further option makes it another command. */
    bool is_whole = found && !g_str_has_prefix(words + strlen(found->command), " --");
    return is_whole && found->tier <= tier ? found : NULL;
}

static void insert(lw_arena *arena, lw_paragraph *paragraph, size_t at, const char *text)
{
    lw_paragraph longer = *paragraph;
    longer.text = lw_format(arena, "%.*s%s%s", (int)at, paragraph->text, text, paragraph->text + at);
    /* The spans may be another page's too. */
    memset(&longer.spans, 0, sizeof longer.spans);
    LW_EACH(span, paragraph->spans)
        LW_PUSH(arena, longer.spans,
                (lw_styled_span){span->start + (span->start >= at ? strlen(text) : 0),
                                 span->end + (span->end > at ? strlen(text) : 0), span->style});
    *paragraph = longer;
}

static void add_to(lw_arena *arena, lw_paragraph *paragraph, lw_tier tier)
{
    const char *start, *end;
    for (size_t at = 0; (start = strstr(paragraph->text + at, opening)) && (end = strchr(start + 1, '`'));) {
        const lw_action *action = action_for(start + strlen(opening), tier);
        at = (size_t)(end + 1 - paragraph->text);
        if (action && action->keys[0])
            insert(arena, paragraph, at,
                   lw_format(arena, " (here, %s)", lw_key_name(arena, action->keys[0])));
        else if (action)
            insert(arena, paragraph, at, lw_format(arena, " (here, :%s)", action->name));
    }
}

void lw_add_shortcuts(lw_page *page, lw_tier tier)
{
    LW_EACH(paragraph, page->paragraphs)
        if (!paragraph->is_verbatim)
            add_to(page->arena, paragraph, tier);
}
