/* A sheet: a page, some of whose paragraphs are items that the cursor stops at. */
#ifndef LW_UI_SCREEN_SHEET_H
#define LW_UI_SCREEN_SHEET_H

#include "ui/views/page.h"

/* What the texts mean, and which of them are set, is for the sheet's view to say. */
typedef struct {
    int first, end;   /* its paragraphs, the end excluded */
    const char *name; /* what choosing it acts on */
    const char *value;
    const char *lesson; /* the id of one that is about it */
    const char *note;   /* shown under the page while the cursor is on it */
    const char *path;   /* with `line`, where the editor opens for it */
    int line;
} lw_item;

typedef struct {
    lw_page page; /* its arena holds the sheet, and all that the items point at */
    LW_VEC(lw_item) items;
    int start; /* the item that the cursor starts on */
} lw_sheet;

lw_sheet *lw_new_sheet(void);
/* Takes null too. */
void lw_free_sheet(lw_sheet *sheet);

/* The paragraphs written between these two calls are one item. It copies the item's texts. */
void lw_begin_item(lw_sheet *sheet, lw_item item);
void lw_end_item(lw_sheet *sheet);

/* Breaks the paragraphs into lines, and keeps each item on its own. */
void lw_wrap_sheet(lw_sheet *sheet, int width);

#endif
