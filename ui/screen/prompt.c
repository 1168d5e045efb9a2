#include "ui/screen/prompt.h"

#include "ui/text.h"

#include <string.h>

void lw_open_prompt(lw_prompt *prompt, lw_question question, const char *initial)
{
    lw_arena *arena = lw_arena_new();
    question.label = lw_printable_line(arena, question.label, -1);
    question.hint = question.hint ? lw_printable_line(arena, question.hint, -1) : NULL;
    GString *text = g_string_new(initial);
    lw_close_prompt(prompt);
    *prompt = (lw_prompt){arena, question, text, text->len};
}

void lw_close_prompt(lw_prompt *prompt)
{
    if (!prompt->arena)
        return;
    g_string_free(prompt->text, true);
    lw_arena_free(prompt->arena);
    *prompt = (lw_prompt){0};
}

static size_t previous(const lw_prompt *prompt)
{
    const char *at = g_utf8_find_prev_char(prompt->text->str, prompt->text->str + prompt->cursor);
    return at ? (size_t)(at - prompt->text->str) : 0;
}

static size_t next(const lw_prompt *prompt)
{
    const char *text = prompt->text->str;
    return text[prompt->cursor] ? (size_t)(g_utf8_find_next_char(text + prompt->cursor, NULL) - text)
                                : prompt->cursor;
}

static size_t word_start(const lw_prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at && prompt->text->str[at - 1] == ' ')
        at--;
    while (at && prompt->text->str[at - 1] != ' ')
        at--;
    return at;
}

static void erase(lw_prompt *prompt, size_t from, size_t to)
{
    g_string_erase(prompt->text, (gssize)from, (gssize)(to - from));
    prompt->cursor = from;
}

/* Extends the text by as much as all the completions that begin with it share. */
static void complete(lw_prompt *prompt, const lw_screen *screen)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings words = prompt->question.completions(arena, screen);
    char *shared = NULL;
    LW_EACH(word, words) {
        if (!g_str_has_prefix(*word, prompt->text->str))
            continue;
        shared = shared ? shared : lw_strdup(arena, *word);
        size_t length = 0;
        while (shared[length] && shared[length] == (*word)[length])
            length++;
        shared[length] = '\0';
    }
    if (shared)
        prompt->cursor = g_string_assign(prompt->text, shared)->len;
}

static void edit(lw_prompt *prompt, const lw_screen *screen, int key)
{
    if (key == LW_KEY_LEFT || key == LW_KEY_RIGHT) {
        prompt->cursor = key == LW_KEY_LEFT ? previous(prompt) : next(prompt);
    } else if (key == LW_KEY_HOME || key == LW_CONTROL('a')) {
        prompt->cursor = 0;
    } else if (key == LW_KEY_END || key == LW_CONTROL('e')) {
        prompt->cursor = prompt->text->len;
    } else if (key == LW_KEY_BACKSPACE || key == LW_CONTROL('w')) {
        erase(prompt, key == LW_KEY_BACKSPACE ? previous(prompt) : word_start(prompt), prompt->cursor);
    } else if (key == LW_KEY_DELETE) {
        erase(prompt, prompt->cursor, next(prompt));
    } else if (key == LW_CONTROL('u') || key == LW_KEY_ESCAPE) {
        erase(prompt, 0, prompt->text->len);
    } else if (key == '\t' && prompt->question.completions) {
        complete(prompt, screen);
    } else if (key >= ' ' && g_unichar_validate(key)) {
        g_string_insert_unichar(prompt->text, (gssize)prompt->cursor, key);
        prompt->cursor += g_unichar_to_utf8(key, NULL);
    }
}

bool lw_key_to_prompt(lw_prompt *prompt, lw_screen *screen, int key)
{
    lw_question question = prompt->question;
    key = key == LW_CONTROL('c') ? LW_KEY_ESCAPE : key;
    if (question.kind == LW_ASK_YES) {
        if (key != 'y' && key != 'n' && key != 'q' && key != LW_KEY_ESCAPE)
            return false;
        lw_close_prompt(prompt);
        question.answer(screen, key == 'y' ? "yes" : NULL);
        return true;
    }
    edit(prompt, screen, key);
    g_autofree char *text = g_strdup(prompt->text->str);
    if (key == LW_KEY_ENTER || key == LW_KEY_ESCAPE)
        lw_close_prompt(prompt);
    if (key == LW_KEY_ENTER || question.kind == LW_ASK_LIVE)
        question.answer(screen, text);
    return true;
}

void lw_draw_prompt(const lw_prompt *prompt, lw_pen *pen)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const char *label = prompt->question.label;
    const char *before = lw_printable_line(arena, prompt->text->str, (gssize)prompt->cursor);
    pen->column = MIN(1, pen->width - 1 - lw_text_width(label) - lw_text_width(before));
    lw_put(pen, LW_STYLE_CODE | LW_INK_BOLD, label);
    if (prompt->question.kind == LW_ASK_YES)
        lw_put(pen, LW_STYLE_PLAIN, " (y/n) ");
    lw_put(pen, LW_STYLE_PLAIN, before);
    lw_pen rest = *pen;
    lw_put(&rest, LW_STYLE_PLAIN, lw_printable_line(arena, prompt->text->str + prompt->cursor, -1));
}
