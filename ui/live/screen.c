/* A live session on the screen: the attempts at the top, and under them the kernel and the last reply. Its
 * keys stand for the commands of orders.c. */
#include "ui/live/orders.h"

#include "ui/screen/highlight.h"
#include "ui/screen/prompt.h"
#include "ui/text.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    WIDE = 120,
    MOST_ATTEMPT_ROWS = 7,
    MOST_OUTPUT = 1 << 18,
    MAP_MARGIN = 8,
    LEAST_WIDTH = 40,
    LEAST_HEIGHT = 12
};

typedef enum { PANE_REPLY, PANE_KERNEL, PANE_OUTPUT, PANE_COUNT } pane;

typedef struct {
    lw_desk desk;
    const lw_live_kernel *kernel;
    lw_arena *arena; /* of the page */
    lw_page page;
    bool starts_page; /* the next reply does */
    char *watched;    /* a command that shows an array, which is repeated after each attempt; or null */
    bool has_attempt; /* since that was last done */
    GString *output;
    pane focus;
    int tops[PANE_COUNT], sideways;
    lw_prompt prompt;
    char *typed; /* its answer */
    bool is_lent, is_cancelled, has_hung_up;
    GArray *keys; /* that came during a wait */
} stage;

static const struct {
    int key;
    const char *label, *command; /* one that ends in a space is opened for its operands */
} keys[] = {
    {'e', "edit", "edit"},  {'b', "block", "block "}, {'u', "back", "back"}, {'m', "map", "map "},
    {'s', "show", "show "}, {'K', "keep", "keep"},    {'N', "next", "next"}, {'G', "go on", "go"},
    {'?', "help", "help"},  {'q', "quit", "quit"},    {'a', NULL, "arrays"}, {'r', NULL, "try"},
    {':', NULL, ""},
};

/* A prompt's answer goes to the main screen, and this one has no other way to it. */
static stage *answered;

/* ---- Drawing ---- */

static void draw_title(lw_box *box, const char *title, bool has_focus)
{
    lw_pen pen = lw_pen_at(lw_take_top(box, 1), 0);
    lw_put(&pen, LW_STYLE_FAINT, lw_glyph("─", "-"));
    lw_put(&pen, has_focus ? LW_STYLE_HEADING : LW_STYLE_FAINT, has_focus ? "[" : " ");
    lw_put(&pen, has_focus ? LW_STYLE_HEADING : LW_STYLE_FAINT, title);
    lw_put(&pen, has_focus ? LW_STYLE_HEADING : LW_STYLE_FAINT, has_focus ? "]" : " ");
    lw_pad(&pen, LW_STYLE_FAINT, lw_glyph("─", "-"), pen.width);
}

static void draw_lines(const lw_page *page, lw_box box, int *top, int sideways)
{
    *top = CLAMP(*top, 0, MAX((int)page->paragraphs.count - box.height, 0));
    for (int row = 0; row < box.height && *top + row < (int)page->paragraphs.count; row++) {
        lw_pen pen = lw_rest_of_row(lw_pen_at(box, row), sideways);
        lw_put_paragraph(&pen, &page->paragraphs.items[*top + row], 0, NULL);
        lw_mark_cut(&pen, LW_STYLE_FAINT);
    }
}

static void draw_kernel(lw_arena *arena, stage *s, lw_box box)
{
    const char *text = s->desk.live ? s->desk.live->current->draft : lw_kernel_draft(arena, s->kernel);
    const uint8_t *styles = lw_highlight(arena, text, strlen(text));
    int count = 0, *top = &s->tops[PANE_KERNEL];
    for (const char *c = text; *c; c++)
        count += *c == '\n' || !c[1];
    *top = CLAMP(*top, 0, MAX(count - box.height, 0));
    size_t at = 0;
    for (int line = 0; line < count && line < *top + box.height; line++) {
        size_t size = strcspn(text + at, "\n");
        lw_ink *inks = LW_NEW_ARRAY(arena, lw_ink, size + 1);
        for (size_t k = 0; k < size; k++)
            inks[k] = styles[at + k];
        if (line >= *top) {
            lw_pen pen = lw_pen_at(box, line - *top);
            lw_put(&pen, LW_STYLE_FAINT, lw_format(arena, "%3d ", line + 1));
            pen = lw_rest_of_row(pen, s->focus == PANE_KERNEL ? s->sideways : 0);
            lw_put_inked(&pen, text + at, size, inks, NULL);
            lw_mark_cut(&pen, LW_STYLE_FAINT);
        }
        at += size + 1;
    }
}

static void draw_pane(lw_arena *arena, stage *s, pane which, lw_box box)
{
    static const char *const titles[] = {"Result", "Kernel", "The program's output"};
    draw_title(&box, titles[which], s->focus == which);
    if (which == PANE_KERNEL) {
        draw_kernel(arena, s, box);
        return;
    }
    lw_page page = {.arena = arena};
    if (which == PANE_OUTPUT)
        lw_page_line(&page, s->output->len ? LW_STYLE_PLAIN : LW_STYLE_FAINT, "%s",
                     s->output->len ? s->output->str : "It has printed nothing yet.");
    else
        page = lw_wrap_page(arena, &s->page, box.width);
    draw_lines(&page, box, &s->tops[which], s->focus == which ? s->sideways : 0);
    s->desk.columns = box.width;
    s->desk.rows = box.height - MAP_MARGIN;
}

static void draw_attempts(lw_arena *arena, const lw_live *live, lw_box *box)
{
    lw_reply table = lw_new_reply(arena, "attempts");
    lw_describe_attempts(&table, live);
    int rows = MIN((int)live->attempts.count, MIN(MOST_ATTEMPT_ROWS, box->height / 5));
    int top = 0;
    draw_lines(&table.page, lw_take_top(box, 1), &top, 0);
    top = MAX(live->current->number + 2 - rows, 1);
    draw_lines(&table.page, lw_take_top(box, rows), &top, 0);
}

static void draw_key_bar(lw_arena *arena, const stage *s, lw_pen *pen)
{
    if (s->desk.is_over) {
        lw_put(pen, LW_STYLE_PLAIN, "The session is over. Tab changes the pane, and q leaves.");
        return;
    }
    for (size_t k = 0; k < G_N_ELEMENTS(keys) && keys[k].label; k++) {
        lw_put(pen, LW_STYLE_CODE | LW_INK_BOLD, lw_key_name(arena, keys[k].key));
        lw_put(pen, LW_STYLE_PLAIN, lw_format(arena, " %s  ", keys[k].label));
    }
}

static lw_box draw_heading(const char *text, const char *right)
{
    lw_box box = lw_begin_frame();
    lw_pen pen = lw_pen_at(lw_take_top(&box, 1), 0);
    lw_put(&pen, LW_INK_REVERSE | LW_INK_BOLD, " loopwright live  ");
    lw_put(&pen, LW_INK_REVERSE, text);
    lw_put_right(&pen, LW_INK_REVERSE, " ", right);
    return box;
}

/* `activity` is null unless something is waited for. */
static void draw(stage *s, const char *activity)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    const lw_live *live = s->desk.live;
    const char *launch = live && live->launch ? lw_format(arena, ", launch %ld", live->launch) : "";
    lw_box box =
        draw_heading(lw_printable_line(arena, lw_format(arena, "%s%s", s->kernel->name, launch), -1),
                     live ? lw_printable_line(arena, lw_format(arena, "%s ", live->device), -1) : "");
    if (box.width < LEAST_WIDTH || box.height < LEAST_HEIGHT) {
        lw_end_frame(NULL);
        return;
    }
    lw_pen bar = lw_pen_at(lw_take_bottom(&box, 1), 0);
    if (live)
        draw_attempts(arena, live, &box);
    if (box.width >= WIDE) {
        lw_box left = box;
        left.width = box.width / 2 - 1;
        draw_pane(arena, s, PANE_KERNEL, left);
        box.left += box.width / 2;
        box.width -= box.width / 2;
    }
    draw_pane(arena, s, s->focus == PANE_KERNEL && box.left ? PANE_REPLY : s->focus, box);
    if (activity)
        lw_put(&bar, LW_STYLE_CAUTION, lw_format(arena, "%s... (c cancels)", activity));
    else if (s->prompt.arena)
        lw_draw_prompt(&s->prompt, &bar);
    else
        draw_key_bar(arena, s, &bar);
    lw_end_frame(s->prompt.arena && !activity ? &bar : NULL);
}

/* ---- What the session calls ---- */

/* The workshop has replaced the terminal's handlers. */
static void take_signals(G_GNUC_UNUSED void *self)
{
    lw_close_terminal();
    lw_open_terminal();
}

static bool goes_on(void *self, const char *activity)
{
    stage *s = self;
    if (s->is_lent)
        return true;
    for (lw_event event; !s->has_hung_up && (event = lw_next_event()).key != LW_KEY_NONE;) {
        s->has_hung_up = event.key == LW_KEY_HANG_UP || (event.key == 'q' && !s->desk.live);
        bool cancels =
            event.key == LW_CONTROL('c') || (event.key == 'c' && !s->keys->len && !s->prompt.arena);
        s->is_cancelled |= cancels;
        if (!cancels)
            g_array_append_val(s->keys, event.key);
    }
    draw(s, activity);
    return !s->is_cancelled && !s->has_hung_up;
}

static void note_output(void *self, const char *bytes, size_t size, G_GNUC_UNUSED bool is_error)
{
    stage *s = self;
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_string_append(s->output, lw_printable(arena, bytes, (gssize)size));
    if (s->output->len > MOST_OUTPUT)
        g_string_erase(s->output, 0, (gssize)s->output->len - MOST_OUTPUT);
    s->tops[PANE_OUTPUT] = G_MAXINT;
}

static void tell(void *self, const lw_reply *reply)
{
    stage *s = self;
    const char *event = json_string_value(json_object_get(reply->record, "event"));
    bool is_attempt = g_str_equal(event, "attempt");
    if (s->starts_page || (is_attempt && s->has_attempt)) {
        lw_arena_free(s->arena);
        s->arena = lw_arena_new();
        s->page = (lw_page){.arena = s->arena};
        s->tops[PANE_REPLY] = s->sideways = 0;
    }
    s->starts_page = false;
    s->has_attempt |= is_attempt;
    s->focus = PANE_REPLY;
    lw_page_gap(&s->page);
    LW_EACH(paragraph, reply->page.paragraphs) {
        lw_paragraph copy = {
            paragraph->style, paragraph->is_verbatim, lw_strdup(s->arena, paragraph->text), {0}};
        LW_EACH(span, paragraph->spans)
            LW_PUSH(s->arena, copy.spans, *span);
        LW_PUSH(s->arena, s->page.paragraphs, copy);
    }
    if (g_str_equal(event, "help"))
        lw_page_say(
            &s->page, LW_STYLE_PLAIN,
            "\n: takes any of these. a lists the arrays, and r tries again. Tab shows the kernel and the "
            "program's output, and the arrows scroll. To see each save's result beside your editor, open "
            "%s in another window.",
            s->desk.live->draft_path);
    if (g_str_equal(event, "ended") && s->output->len)
        lw_page_line(&s->page, LW_STYLE_PLAIN, "\n%s", s->output->str);
}

static void lend_terminal(void *self, bool lends)
{
    stage *s = self;
    s->is_lent = lends;
    if (lends)
        lw_lend_terminal();
    else
        lw_take_back_terminal();
}

/* ---- Keys ---- */

/* Does a command, or with null what a save asks for. */
static void act(stage *s, const char *command)
{
    s->starts_page = true;
    s->has_attempt = s->is_cancelled = false;
    bool is_done = command ? lw_obey(&s->desk, command) : lw_try_saved(&s->desk);
    if (is_done && command && (g_str_has_prefix(command, "map") || g_str_has_prefix(command, "show"))) {
        g_free(s->watched);
        s->watched = g_strdup(command);
    } else if (s->has_attempt && s->watched && s->desk.live->has_results) {
        lw_obey(&s->desk, s->watched);
    }
}

static void take_answer(G_GNUC_UNUSED lw_screen *screen, const char *text)
{
    answered->typed = g_strdup(text);
}

static bool scroll(stage *s, int key)
{
    int rows = key == LW_KEY_DOWN || key == 'j' || key == LW_KEY_WHEEL_DOWN ? 1
               : key == LW_KEY_UP || key == 'k' || key == LW_KEY_WHEEL_UP   ? -1
               : key == LW_KEY_PAGE_DOWN || key == ' '                      ? s->desk.rows
               : key == LW_KEY_PAGE_UP                                      ? -s->desk.rows
                                                                            : 0;
    int columns = key == LW_KEY_RIGHT || key == 'l' ? 8 : key == LW_KEY_LEFT || key == 'h' ? -8 : 0;
    s->tops[s->focus] = MIN(s->tops[s->focus], G_MAXINT / 2) + rows;
    s->sideways = key == '\t' ? 0 : MAX(s->sideways + columns, 0);
    s->focus = key == '\t' ? (s->focus + 1) % PANE_COUNT : s->focus;
    return rows || columns || key == '\t';
}

/* False to leave. */
static bool take_key(stage *s, int key)
{
    if (s->prompt.arena) {
        answered = s;
        lw_key_to_prompt(&s->prompt, NULL, key);
        answered = NULL;
        g_autofree char *line = g_steal_pointer(&s->typed);
        if (line)
            act(s, line);
        return !(line && s->desk.is_over && s->desk.live->launch);
    }
    if (key == 'q')
        return false;
    for (size_t k = 0; k < G_N_ELEMENTS(keys) && !s->desk.is_over; k++) {
        const char *command = keys[k].command;
        if (keys[k].key == key && (!*command || g_str_has_suffix(command, " ")))
            lw_open_prompt(&s->prompt, (lw_question){.label = ":", .answer = take_answer}, command);
        else if (keys[k].key == key)
            act(s, command);
    }
    scroll(s, key);
    return true;
}

static int next_key(stage *s)
{
    int key = s->keys->len ? g_array_index(s->keys, int, 0) : lw_next_event().key;
    if (s->keys->len)
        g_array_remove_index(s->keys, 0);
    return key;
}

static void converse(stage *s)
{
    for (bool stays = true; stays && !s->has_hung_up;) {
        draw(s, NULL);
        struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                                   {.fd = s->desk.is_over ? -1 : s->desk.live->watch, .events = POLLIN}};
        int key = LW_KEY_NONE;
        while (!watched[1].revents && (key = next_key(s)) == LW_KEY_NONE)
            poll(watched, G_N_ELEMENTS(watched), TICK_MS);
        if (watched[1].revents)
            act(s, NULL);
        else
            stays = key != LW_KEY_HANG_UP && take_key(s, key);
    }
}

/* Null if the user leaves. */
static const lw_live_kernel *ask_for_kernel(const lw_live_kernels *kernels)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_reply list = lw_new_reply(arena, "kernels");
    lw_describe_kernels(&list, kernels);
    for (int cursor = 0;;) {
        lw_box box = draw_heading("Which kernel is the program to be held at?", "");
        lw_pen pen = lw_pen_at(lw_take_bottom(&box, 1), 0);
        lw_put(&pen, LW_STYLE_PLAIN, "The arrows move, Enter chooses, and q leaves.");
        int top = MAX(cursor - box.height + 1, 0);
        for (int row = 0; row < box.height && top + row < (int)kernels->count; row++) {
            pen = lw_pen_at(box, row);
            lw_put(&pen, LW_STYLE_STRONG, top + row == cursor ? "> " : "  ");
            lw_put_paragraph(&pen, &list.page.paragraphs.items[top + row], 0, NULL);
        }
        lw_end_frame(NULL);
        int key;
        while ((key = lw_next_event().key) == LW_KEY_NONE)
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, TICK_MS);
        if (key == 'q' || key == LW_KEY_HANG_UP || key == LW_CONTROL('c'))
            return NULL;
        if (key == LW_KEY_ENTER && !kernels->items[cursor].obstacle)
            return &kernels->items[cursor];
        cursor += (key == LW_KEY_DOWN || key == 'j') - (key == LW_KEY_UP || key == 'k');
        cursor = CLAMP(cursor, 0, (int)kernels->count - 1);
    }
}

lw_exit lw_hold_on_screen(lw_live_request request, const lw_live_kernels *kernels, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) output = g_string_new("");
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(int));
    request.kernel = request.kernel ? request.kernel : ask_for_kernel(kernels);
    stage s = {.kernel = request.kernel, .arena = lw_arena_new(), .output = output, .keys = pending};
    s.page.arena = s.arena;
    s.desk = (lw_desk){.tell = tell, .lend_terminal = lend_terminal, .self = &s};
    s.focus = PANE_OUTPUT;
    if (request.kernel)
        s.desk.live =
            lw_open_live(arena, &request, (lw_live_listener){take_signals, goes_on, note_output, &s}, error);
    if (s.desk.live) {
        lw_tell_hold(&s.desk);
        converse(&s);
    }
    lw_close_terminal();
    /* What the program printed outlasts the screen. */
    if (!s.desk.live || !s.desk.live->launch)
        fputs(output->str, s.desk.live ? stdout : stderr);
    lw_close_prompt(&s.prompt);
    lw_arena_free(s.arena);
    g_free(s.watched);
    return request.kernel && !s.desk.live ? LW_EXIT_BAD_INPUT : s.desk.status;
}
