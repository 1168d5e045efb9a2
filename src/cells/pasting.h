/* A macro with ## makes names that stand nowhere in a cell's text. */
#ifndef LW_CELLS_PASTING_H
#define LW_CELLS_PASTING_H

#include "cells/scope.h"

/* Adds to the words of a new item those of the scope's names that its macros could paste together. */
void lw_add_pasted_words(const lw_scope *scope, lw_item *item);

#endif
