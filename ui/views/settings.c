#include "ui/views/settings.h"

#include "advisors/wording.h"

enum { VALUE_COLUMNS = 14 };

void lw_describe_knob(lw_page *page, const lw_knob *knob)
{
    lw_page_line(page, LW_STYLE_STRONG, "%s", knob->name);
    lw_page_span(page, LW_STYLE_PLAIN, " = %s", knob->value);
    if (knob->is_set)
        lw_page_span(page, LW_STYLE_CAUTION, knob->is_fact ? "  (your word)" : "  (set)");
    else if (!g_str_equal(knob->value, LW_AUTOMATIC))
        lw_page_span(page, LW_STYLE_FAINT, "  (%s)", LW_AUTOMATIC);
}

void lw_describe_knob_value(lw_page *page, const lw_knob_value *value)
{
    lw_page_line(page, value->is_current ? LW_STYLE_STRONG : LW_STYLE_PLAIN, "%c %-*s",
                 value->is_current ? '*' : ' ', VALUE_COLUMNS, value->value);
    if (value->refusal) {
        lw_page_span(page, LW_STYLE_BAD, " %8s", "refused");
        return;
    }
    lw_page_span(page, LW_STYLE_PLAIN, " %8s",
                 value->seconds > 0 ? lw_seconds_text(page->arena, value->seconds) : "");
    lw_page_span(page, LW_STYLE_FAINT, "  %s", value->meaning);
}

void lw_describe_knobs(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_knobs knobs = lw_knobs_of(page->arena, plan, loop);
    lw_page_heading(page, "Settings");
    lw_page_say(page, LW_STYLE_FAINT,
                "Times are estimates of the loop's kernels and transfers in a whole run; * is in force.");
    LW_EACH(knob, knobs) {
        lw_page_gap(page);
        lw_describe_knob(page, knob);
        lw_page_say(page, LW_STYLE_FAINT, "  %c%s. %s", g_ascii_toupper(knob->meaning[0]), knob->meaning + 1,
                    knob->why);
        LW_EACH(value, knob->values) {
            lw_describe_knob_value(page, value);
            if (value->refusal)
                lw_page_say(page, LW_STYLE_PLAIN, "      %s", value->refusal);
        }
        if (knob->form)
            lw_page_say(page, LW_STYLE_FAINT, "  It takes %s.", knob->form);
    }
}

void lw_describe_settings(lw_page *page, const lw_plan *plan)
{
    lw_setting_effects effects = lw_effects_of_settings(page->arena, plan);
    if (effects.count)
        lw_page_heading(page, "Your settings");
    LW_EACH(effect, effects) {
        const lw_setting *setting = &effect->setting;
        lw_page_line(page, LW_STYLE_PLAIN, "  %s  %s=%s", setting->loop->id, setting->name, setting->value);
        if (effect->is_in_force)
            lw_page_say(page, effect->is_fact ? LW_STYLE_CAUTION : LW_STYLE_FAINT, "    %s", effect->message);
        else
            lw_page_say(page, LW_STYLE_BAD, "    Not in force. %s", effect->message);
    }
}
