#include "ui/screen/state.h"

#include "ui/text.h"

void lw_tell(lw_screen *screen, lw_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    screen->message = lw_printable_line(screen->arena, message, -1);
    screen->message_style = style;
}

void lw_ask(lw_screen *screen, lw_prompt prompt, const char *initial_text)
{
    prompt.text = g_string_assign(screen->prompt.text, initial_text ? initial_text : "");
    screen->prompt = prompt;
}

static void edit(GString *text, int key)
{
    if (key == LW_KEY_BACKSPACE && text->len) {
        const char *last = g_utf8_find_prev_char(text->str, text->str + text->len);
        g_string_truncate(text, last ? last - text->str : 0);
    } else if (key == LW_CONTROL('u') || key == LW_KEY_ESCAPE) {
        g_string_truncate(text, 0);
    } else if (key >= ' ' && g_unichar_validate(key)) {
        g_string_append_unichar(text, key);
    }
}

void lw_key_to_prompt(lw_screen *screen, int key)
{
    lw_prompt prompt = screen->prompt;
    key = key == LW_CONTROL('c') ? LW_KEY_ESCAPE : key;
    edit(prompt.text, key);
    if (key == LW_KEY_ENTER || key == LW_KEY_ESCAPE)
        screen->prompt.label = NULL;
    if (key == LW_KEY_ENTER || prompt.is_live)
        prompt.answer(screen, lw_strdup(screen->arena, prompt.text->str));
}

lw_page *lw_open_overlay(lw_screen *screen, const char *title)
{
    screen->overlay_is_job = false;
    return lw_open_pager(&screen->overlay, title);
}

lw_pane lw_active_pane(const lw_screen *screen)
{
    return screen->overlay.title ? LW_PANE_OVERLAY : screen->focus;
}

lw_scroll *lw_scroll_of(lw_screen *screen, lw_pane pane)
{
    lw_scroll *scrolls[] = {&screen->loops.scroll, &screen->source.scroll, &screen->reason.scroll,
                            &screen->overlay.scroll};
    return scrolls[pane];
}
