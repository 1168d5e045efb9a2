/* A nest's access functions and dependence relations, for an expert. */
#ifndef LW_UI_VIEWS_DEPENDENCES_H
#define LW_UI_VIEWS_DEPENDENCES_H

#include "ui/views/page.h"

/* Each has a heading of its own. */
void lw_describe_access_functions(lw_page *page, const lw_loop *loop);
void lw_describe_dependences(lw_page *page, const lw_loop *loop);

#endif
