/* The user's files, cut into lines and coloured, ready to be drawn. */
#ifndef LW_UI_SCREEN_LISTING_H
#define LW_UI_SCREEN_LISTING_H

#include "ir/ir.h"

typedef struct {
    uint32_t begin, end; /* without the line's ending */
} lw_source_line;

typedef struct {
    const char *path;
    const char *name; /* the path's last part, printable */
    const char *text;
    const uint8_t *styles; /* an lw_style for each byte */
    LW_VEC(lw_source_line) lines;
} lw_listing;

/* The listings of one program. They hold copies, and are counted, so that snapshots share them and may
 * outlive the program. */
typedef struct lw_listings lw_listings;
lw_listings *lw_new_listings(void);
lw_listings *lw_hold_listings(lw_listings *listings);
void lw_release_listings(void *listings);

/* Made when first asked for, which only the worker may do. */
const lw_listing *lw_listing_of(lw_listings *listings, const lw_file *file);

#endif
