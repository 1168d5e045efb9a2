#include "ui/screen/terminal.h"

#include "ui/text.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

/* Tabs are narrow, for code that is indented with them would else start halfway across a pane. */
enum { TAB_WIDTH = 4, ESCAPE_DELAY_MS = 25, STYLE_MASK = 0xff };

static SCREEN *terminal;
static struct sigaction on_suspend; /* ncurses's */
static bool has_colour, has_unicode;
static volatile sig_atomic_t signalled_key, is_lent;

static void on_signal(int number)
{
    if (is_lent && (number == SIGINT || number == SIGQUIT))
        return;
    if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
        signalled_key = number == SIGINT ? LW_CONTROL('c') : LW_KEY_HANG_UP;
        return;
    }
    endwin();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGABRT,
                                  SIGSEGV, SIGBUS,  SIGFPE, SIGTRAP, SIGILL};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

/* A child that is forked to parse a file owns no terminal. */
static void disown_terminal(void)
{
    handle_signals(SIG_DFL);
    signal(SIGTSTP, SIG_DFL);
}

/* As a signal, control-C would also end such children, though it may only be closing a prompt. */
static void take_interrupt_as_key(void)
{
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return;
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    def_prog_mode();
}

static void choose_colours(void)
{
    has_colour = lw_colour_is_wanted() && has_colors() && start_color() == OK && use_default_colors() == OK;
    if (!has_colour)
        return;
    init_pair(LW_STYLE_GOOD, COLOR_GREEN, -1);
    init_pair(LW_STYLE_CAUTION, COLOR_YELLOW, -1);
    init_pair(LW_STYLE_BAD, COLOR_RED, -1);
    init_pair(LW_STYLE_DOUBT, COLOR_MAGENTA, -1);
    init_pair(LW_STYLE_CODE, COLOR_CYAN, -1);
    init_pair(LW_STYLE_ACCENT, COLORS >= 16 ? 8 + COLOR_BLUE : COLOR_BLUE, -1);
}

bool lw_open_terminal(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return false;
    terminal = newterm(NULL, stdout, stdin);
    if (!terminal)
        return false;
    pthread_atfork(NULL, NULL, disown_terminal);
    handle_signals(on_signal);
    has_unicode = lw_unicode_is_wanted();
    choose_colours();
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    nodelay(stdscr, true);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    take_interrupt_as_key();
    return true;
}

void lw_close_terminal(void)
{
    endwin();
    handle_signals(SIG_DFL);
    delscreen(terminal);
    terminal = NULL;
}

void lw_lend_terminal(void)
{
    is_lent = true;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &on_suspend);
    endwin();
}

void lw_take_back_terminal(void)
{
    is_lent = false;
    sigaction(SIGTSTP, &on_suspend, NULL);
    clearok(curscr, true);
    refresh();
}

/* ---- Input ---- */

static const struct {
    int key;
    wint_t code; /* ncurses's, or 0 for a character */
    const char *name;
} named_keys[] = {
    {LW_KEY_UP, KEY_UP, "Up"},
    {LW_KEY_DOWN, KEY_DOWN, "Down"},
    {LW_KEY_LEFT, KEY_LEFT, "Left"},
    {LW_KEY_RIGHT, KEY_RIGHT, "Right"},
    {LW_KEY_PAGE_UP, KEY_PPAGE, "PgUp"},
    {LW_KEY_PAGE_DOWN, KEY_NPAGE, "PgDn"},
    {LW_KEY_HOME, KEY_HOME, "Home"},
    {LW_KEY_END, KEY_END, "End"},
    {LW_KEY_BACKSPACE, KEY_BACKSPACE, "Backspace"},
    {LW_KEY_DELETE, KEY_DC, "Delete"},
    {LW_KEY_BACK_TAB, KEY_BTAB, "Shift-Tab"},
    {LW_KEY_ENTER, KEY_ENTER, "Enter"},
    {LW_KEY_RESIZE, KEY_RESIZE, ""},
    {LW_KEY_ESCAPE, 0, "Esc"},
    {'\t', 0, "Tab"},
    {' ', 0, "Space"},
};

static lw_event mouse_event(void)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (lw_event){LW_KEY_NONE};
    int key = mouse.bstate & BUTTON4_PRESSED   ? LW_KEY_WHEEL_UP
              : mouse.bstate & BUTTON5_PRESSED ? LW_KEY_WHEEL_DOWN
              : mouse.bstate & BUTTON1_PRESSED ? LW_KEY_CLICK
                                               : LW_KEY_NONE;
    return (lw_event){key, mouse.y, mouse.x};
}

lw_event lw_next_event(void)
{
    if (signalled_key) {
        lw_event event = {.key = signalled_key};
        signalled_key = 0;
        return event;
    }
    wint_t code;
    int kind = get_wch(&code);
    if (kind == ERR)
        return (lw_event){.key = isatty(STDIN_FILENO) ? LW_KEY_NONE : LW_KEY_HANG_UP};
    if (kind != KEY_CODE_YES)
        return (lw_event){.key = code == 0x7f || code == '\b' ? LW_KEY_BACKSPACE : (int)code};
    if (code == KEY_MOUSE)
        return mouse_event();
    for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
        if (named_keys[i].code == code)
            return (lw_event){.key = named_keys[i].key};
    return (lw_event){LW_KEY_NONE};
}

const char *lw_key_name(lw_arena *arena, int key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
        if (named_keys[i].key == key)
            return named_keys[i].name;
    return key < ' ' ? lw_format(arena, "Ctrl-%c", key + '@') : lw_format(arena, "%c", key);
}

/* ---- Output ---- */

lw_box lw_begin_frame(void)
{
    erase();
    return (lw_box){.height = LINES, .width = COLS};
}

void lw_end_frame(const lw_pen *cursor)
{
    if (cursor)
        move(cursor->row, cursor->left + MIN(cursor->column, cursor->width - 1));
    curs_set(cursor != NULL);
    refresh();
}

void lw_invalidate_terminal(void)
{
    clearok(curscr, true);
}

lw_box lw_take_top(lw_box *box, int rows)
{
    lw_box taken = {box->top, box->left, CLAMP(rows, 0, box->height), box->width};
    box->top += taken.height;
    box->height -= taken.height;
    return taken;
}

lw_box lw_take_bottom(lw_box *box, int rows)
{
    lw_box above = lw_take_top(box, box->height - rows), taken = *box;
    *box = above;
    return taken;
}

lw_pen lw_pen_at(lw_box box, int row)
{
    return (lw_pen){.row = box.top + row, .left = box.left, .width = box.width};
}

lw_pen lw_rest_of_row(lw_pen pen, int scrolled)
{
    return (lw_pen){
        .row = pen.row, .left = pen.left + pen.column, .width = pen.width - pen.column, .column = -scrolled};
}

static void use_ink(int ink)
{
    static const attr_t of_style[LW_STYLE_COUNT] = {[LW_STYLE_HEADING] = A_BOLD,
                                                    [LW_STYLE_STRONG] = A_BOLD,
                                                    [LW_STYLE_FAINT] = A_DIM,
                                                    [LW_STYLE_MARKED] = A_REVERSE};
    lw_style style = ink & STYLE_MASK;
    attr_t attributes = of_style[style] | (ink & LW_INK_BOLD ? A_BOLD : 0) |
                        (ink & LW_INK_REVERSE ? A_REVERSE : 0) | (ink & LW_INK_UNDERLINE ? A_UNDERLINE : 0);
    attr_set(attributes, has_colour && !of_style[style] ? style : 0, NULL);
}

void lw_put(lw_pen *pen, int ink, const char *text)
{
    use_ink(ink);
    for (const char *at = text; *at && pen->column <= pen->width; at = g_utf8_next_char(at)) {
        wchar_t c = (wchar_t)g_utf8_get_char(at);
        if (wcwidth(c) < 0 || (c > 0x7f && !has_unicode))
            c = L'?';
        int width = wcwidth(c);
        /* A mark of no width joins the cell before it, which must be the pen's own. */
        if (pen->column >= (width == 0) && pen->column + width <= pen->width) {
            mvaddnwstr(pen->row, pen->left + pen->column, &c, 1);
            pen->last_drawn = width ? pen->column : pen->last_drawn;
        }
        pen->column += width;
    }
}

void lw_put_inked(lw_pen *pen, const char *bytes, size_t size, lw_ink *inks, const char *sought)
{
    for (const char *at = bytes; (at = lw_find_text(at, bytes + size, sought)); at++)
        for (size_t i = 0; sought[i]; i++)
            inks[at - bytes + i] = LW_STYLE_CAUTION | LW_INK_REVERSE | LW_INK_UNDERLINE;
    g_autoptr(lw_arena) arena = lw_arena_new();
    int origin = pen->column;
    for (size_t at = 0, end; at < size && pen->column <= pen->width; at = end) {
        end = at + 1;
        if (bytes[at] == '\t') {
            pen->column += TAB_WIDTH - (pen->column - origin) % TAB_WIDTH;
            continue;
        }
        while (end < size && bytes[end] != '\t' && inks[end] == inks[at])
            end++;
        lw_put(pen, inks[at], lw_printable(arena, bytes + at, (gssize)(end - at)));
    }
}

void lw_put_paragraph(lw_pen *pen, const lw_paragraph *line, lw_ink ink, const char *sought)
{
    size_t size = strlen(line->text);
    g_autofree lw_ink *inks = g_new(lw_ink, size + 1);
    for (size_t i = 0; i < size; i++)
        inks[i] = ink ? ink : line->style;
    LW_EACH(span, line->spans)
        for (size_t i = span->start; i < span->end && !ink; i++)
            inks[i] = span->style;
    lw_put_inked(pen, line->text, size, inks, sought);
}

void lw_mark_cut(lw_pen *pen, int ink)
{
    if (pen->column <= pen->width)
        return;
    /* Half of a wide character cannot be overwritten. */
    pen->column = pen->last_drawn;
    lw_pad(pen, ink, " ", pen->width - 1);
    lw_put(pen, ink, lw_glyph("…", ">"));
}

void lw_pad(lw_pen *pen, int ink, const char *character, int column)
{
    while (pen->column < MIN(column, pen->width))
        lw_put(pen, ink, character);
}

void lw_put_right(lw_pen *pen, int ink, const char *padding, const char *text)
{
    int start = pen->width - lw_text_width(text);
    if (start >= pen->column) {
        lw_pad(pen, ink, padding, start);
        lw_put(pen, ink, text);
    }
    lw_pad(pen, ink, padding, pen->width);
}
