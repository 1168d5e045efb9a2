#include "ui/views/alternatives.h"

#include "advisors/wording.h"
#include "ui/text.h"

#include <math.h>

enum { TIME_COLUMNS = 9, SPEEDUP_COLUMNS = 9, LIMIT_COLUMNS = 30, WIDEST_NAME = 36 };

static int name_columns(int width)
{
    return MIN(width - TIME_COLUMNS - SPEEDUP_COLUMNS - LIMIT_COLUMNS - 4, WIDEST_NAME);
}

/* The text in exactly so many columns. */
static const char *fitted(lw_arena *arena, const char *text, int columns)
{
    char *shown = lw_strdup(arena, lw_printable_line(arena, text, -1));
    while (lw_text_width(shown) > columns)
        *g_utf8_prev_char(shown + strlen(shown)) = '\0';
    return lw_format(arena, "%s%*s", shown, columns - lw_text_width(shown), "");
}

void lw_describe_crossroads(lw_page *page, const lw_crossroads *question, int width)
{
    lw_page_gap(page);
    lw_page_line(page, LW_STYLE_HEADING, "%s",
                 fitted(page->arena, question->question, name_columns(width) + 2));
    lw_page_span(page, LW_STYLE_FAINT, "%*s%*s  %s", TIME_COLUMNS, "estimate", SPEEDUP_COLUMNS, "speed-up",
                 "limited by");
}

void lw_describe_alternative(lw_page *page, const lw_alternative *alternative, int width)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, alternative->is_current ? LW_STYLE_STRONG : LW_STYLE_PLAIN, "%c %s",
                 alternative->is_current ? '*' : ' ', fitted(arena, alternative->name, name_columns(width)));
    if (alternative->seconds == 0) {
        lw_page_span(page, alternative->is_refused ? LW_STYLE_BAD : LW_STYLE_FAINT, "%*s", TIME_COLUMNS,
                     alternative->is_refused ? "refused" : "none");
        return;
    }
    double speedup = alternative->speedup;
    lw_page_span(page, LW_STYLE_PLAIN, "%*s", TIME_COLUMNS, lw_seconds_text(arena, alternative->seconds));
    lw_page_span(page,
                 speedup > 1.05   ? LW_STYLE_GOOD
                 : speedup < 0.95 ? LW_STYLE_BAD
                                  : LW_STYLE_PLAIN,
                 "%*s", SPEEDUP_COLUMNS,
                 speedup < 0.01 ? "<0.01x"
                                : lw_format(arena, "%.*fx", speedup < 0.95 ? 2 : speedup < 99.5, speedup));
    lw_page_span(page, LW_STYLE_PLAIN, "  %.*s", LIMIT_COLUMNS, alternative->limit);
}

/* The table stays in one piece, and what its rows have to say comes after it. */
static void describe_question(lw_page *page, const lw_crossroads *question, GHashTable *said, int width)
{
    lw_describe_crossroads(page, question, width);
    LW_EACH(alternative, question->alternatives)
        lw_describe_alternative(page, alternative, width);
    LW_EACH(alternative, question->alternatives) {
        bool is_plain = !alternative->is_refused && !alternative->accept.count && !alternative->advice &&
                        (alternative->is_current || alternative->reject.count) &&
                        fabs(alternative->speedup - 1) < 0.01;
        if (!is_plain && g_hash_table_add(said, (void *)alternative->note))
            lw_page_say(page, LW_STYLE_FAINT, "    %s: %s", alternative->name, alternative->note);
    }
}

void lw_describe_alternatives(lw_page *page, const lw_alternatives *alternatives, int width)
{
    static const char *const bases[] = {[LW_SIZE_MEASURED] = "measured sizes",
                                        [LW_SIZE_CONSTANT] = "the source's sizes",
                                        [LW_SIZE_ASSUMED] = "assumed sizes"};
    lw_page_heading(page, "Alternatives");
    lw_page_say(page, LW_STYLE_PLAIN,
                "For the nest at line %u over a whole run, at %s and without starting the GPU. The plan has "
                "those marked *.",
                lw_line_of(alternatives->nest.items[0]), bases[alternatives->basis]);
    GHashTable *said = lw_string_map(page->arena);
    LW_EACH(question, alternatives->questions)
        describe_question(page, question, said, width);
}

static const lw_plan *plan_rewritten(lw_arena *arena, const lw_advice *advice, const void *data)
{
    const lw_session *session = data;
    const lw_session *edited =
        lw_session_with_edit(arena, session, advice->replaces, advice->replacement, NULL);
    return edited && edited->program->errors.count <= session->program->errors.count ? edited->advised : NULL;
}

const lw_alternatives *lw_weigh_alternatives(lw_arena *arena, const lw_session *session, const lw_plan *plan,
                                             const lw_loop *loop)
{
    return lw_alternatives_of(arena, plan, loop, &(lw_replanner){plan_rewritten, session});
}
