/* A page in a box. */
#ifndef LW_UI_SCREEN_PAGER_H
#define LW_UI_SCREEN_PAGER_H

#include "ui/screen/scroll.h"

typedef struct {
    const char *title;
    lw_page page; /* the pager owns its arena; null while the pager is closed */
    lw_scroll scroll;
} lw_pager;

/* Empties the pager, and returns the page to write. */
lw_page *lw_open_pager(lw_pager *pager, const char *title);
void lw_close_pager(lw_pager *pager);
void lw_draw_pager(lw_pager *pager, lw_box box);

#endif
