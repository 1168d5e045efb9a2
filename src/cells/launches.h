/* The two pieces of CUDA's syntax that no macro can turn into C++. */
#ifndef LW_CELLS_LAUNCHES_H
#define LW_CELLS_LAUNCHES_H

#include "base/arena.h"

/* Rewrites each <<<>>> and `extern __shared__` array for the emulation. Every line keeps its number. */
const char *lw_emulable(lw_arena *arena, const char *text);

#endif
