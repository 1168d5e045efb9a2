/* The terminal, and the only door to ncurses. However the process ends, short of SIGKILL, the terminal is put
 * back as it was. */
#ifndef LW_UI_SCREEN_TERMINAL_H
#define LW_UI_SCREEN_TERMINAL_H

#include "ui/views/page.h"

/* False if there is no terminal that can move its cursor. */
bool lw_open_terminal(void);
void lw_close_terminal(void);
/* Between these two calls the terminal is another program's, and so are the signals that its keys send. */
void lw_lend_terminal(void);
void lw_take_back_terminal(void);

/* ---- Input ---- */

#define LW_CONTROL(letter) ((letter)&0x1f)

/* A key is a Unicode character, or one of these. */
enum {
    LW_KEY_NONE = 0,
    LW_KEY_ENTER = '\n',
    LW_KEY_ESCAPE = 0x1b,
    LW_KEY_UP = 0x110000,
    LW_KEY_DOWN,
    LW_KEY_LEFT,
    LW_KEY_RIGHT,
    LW_KEY_PAGE_UP,
    LW_KEY_PAGE_DOWN,
    LW_KEY_HOME,
    LW_KEY_END,
    LW_KEY_BACKSPACE,
    LW_KEY_DELETE,
    LW_KEY_BACK_TAB,
    LW_KEY_WHEEL_UP,
    LW_KEY_WHEEL_DOWN,
    LW_KEY_CLICK,
    LW_KEY_RESIZE,
    LW_KEY_HANG_UP, /* the terminal has gone, or the process was asked to end */
};

typedef struct {
    int key;
    int row, column; /* of the mouse */
} lw_event;

/* Never waits, and gives LW_KEY_NONE if nothing has come. SIGINT comes as control-C. */
lw_event lw_next_event(void);
const char *lw_key_name(lw_arena *arena, int key);

/* ---- Output ---- */

typedef struct {
    int top, left, height, width;
} lw_box;

/* An ink is an lw_style, with any of these added. */
typedef uint16_t lw_ink;
enum { LW_INK_BOLD = 0x100, LW_INK_REVERSE = 0x200, LW_INK_UNDERLINE = 0x400 };

/* Writes along one row. `column` counts from `left`, and starts below zero if the text is scrolled sideways.
 */
typedef struct {
    int row, left, width, column;
    int last_drawn; /* the column where the last character that fitted starts */
} lw_pen;

/* Clears the picture, and returns the whole terminal's box. */
lw_box lw_begin_frame(void);
/* Shows the picture, with the cursor at a pen, or hidden if that is null. */
void lw_end_frame(const lw_pen *cursor);
/* Makes the next frame repaint every cell. */
void lw_invalidate_terminal(void);

/* Each cuts rows off a box, and returns them. */
lw_box lw_take_top(lw_box *box, int rows);
lw_box lw_take_bottom(lw_box *box, int rows);

lw_pen lw_pen_at(lw_box box, int row);
/* A pen for what is left of a row, on text that is scrolled sideways by so many columns. */
lw_pen lw_rest_of_row(lw_pen pen, int scrolled);
/* Writes printable text, and drops what falls outside the pen's row. */
void lw_put(lw_pen *pen, int ink, const char *text);
/* Writes any bytes of one line, each in its ink. `sought`, which may be null, is marked wherever it stands.
 */
void lw_put_inked(lw_pen *pen, const char *bytes, size_t size, lw_ink *inks, const char *sought);
/* The same for a line of a page. An `ink` other than 0 stands in for all its styles. */
void lw_put_paragraph(lw_pen *pen, const lw_paragraph *line, lw_ink ink, const char *sought);
/* If text has run past the pen's row, ends the row with a mark that says so. */
void lw_mark_cut(lw_pen *pen, int ink);
/* Repeats a character that is one column wide, up to a column. */
void lw_pad(lw_pen *pen, int ink, const char *character, int column);
/* Writes text so that it ends where the row does, after padding; nothing but padding if it does not fit. */
void lw_put_right(lw_pen *pen, int ink, const char *padding, const char *text);

#endif
