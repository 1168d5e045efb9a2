/* Colours for C source, by its tokens alone. */
#ifndef LW_UI_SCREEN_HIGHLIGHT_H
#define LW_UI_SCREEN_HIGHLIGHT_H

#include "ui/views/page.h"

/* An lw_style for each byte. The bytes of one UTF-8 character get the same one. */
const uint8_t *lw_highlight(lw_arena *arena, const char *text, size_t size);

#endif
