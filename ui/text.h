/* Showing bytes that came from the user's files, names and programs. */
#ifndef LW_UI_TEXT_H
#define LW_UI_TEXT_H

#include "base/arena.h"

#include <stdio.h>

/* Valid UTF-8 in which every control character but newline and tab is spelled out, as ^[ is for an escape, so
 * that a terminal obeys none of it. `size` is -1 if the bytes end at a NUL. */
const char *lw_printable(lw_arena *arena, const char *bytes, gssize size);

/* The same for one line: a carriage return at its end is dropped, and tabs become spaces. */
const char *lw_printable_line(lw_arena *arena, const char *bytes, gssize size);
enum { LW_TAB_WIDTH = 8 };

const char *lw_copy_or_null(lw_arena *arena, const char *text);
/* "1 loop", "2 loops" */
const char *lw_counted(lw_arena *arena, size_t count, const char *noun);

/* A word of a command that the user may paste into a shell, quoted only if it must be. */
const char *lw_shell_word(lw_arena *arena, const char *word);
/* "loopwright" and then such words. */
const char *lw_loopwright_command(lw_arena *arena, const lw_strings *arguments);

/* printf through lw_printable. */
void lw_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where to cut valid UTF-8 so that it fits: at its last space that does, or else in the middle of a word. */
const char *lw_break_point(const char *text, int width);
/* Splits valid UTF-8 at newlines and then at spaces, into lines of at most `width` columns. The pieces of a
 * line keep its indent. */
lw_strings lw_wrap(lw_arena *arena, const char *text, int width);

/* The columns that a character, or valid UTF-8 with no tabs, takes on a terminal. */
int lw_char_width(gunichar c);
int lw_text_width(const char *text);

/* Where `sought` stands in the bytes from `at` up to `end`, whatever its case; or null. */
const char *lw_find_text(const char *at, const char *end, const char *sought);

#endif
