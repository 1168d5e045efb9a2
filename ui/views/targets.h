/* One loop in every target: the times, the code side by side, and what each directive is in CUDA. */
#ifndef LW_UI_VIEWS_TARGETS_H
#define LW_UI_VIEWS_TARGETS_H

#include "session/rivals.h"
#include "ui/views/page.h"

/* `how_to_measure` is a sentence, which is shown while a target has no measured time. It may be null. */
void lw_describe_rivals(lw_page *page, const lw_rivals *rivals, int width, const char *how_to_measure);

#endif
