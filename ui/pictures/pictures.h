/* Pictures of a loop's first iterations, worked out from its real accesses. Each fits `width` columns, and
 * draws with ASCII where the locale has nothing more. */
#ifndef LW_UI_PICTURES_PICTURES_H
#define LW_UI_PICTURES_PICTURES_H

#include "ui/views/page.h"

/* The iterations and the element that they share. Where the subscripts cannot be worked out, it shows only
 * the two iterations of the reason's witness. */
void lw_picture_dependence(lw_page *page, lw_program_facts *whole, const lw_loop *loop,
                           const lw_reason *reason, int width);

/* For a loop that is independent: what each iteration writes, or how their values come together. It draws
 * nothing if the loop leaves no result. */
void lw_picture_independence(lw_page *page, lw_program_facts *whole, const lw_loop *loop, int width);

#endif
