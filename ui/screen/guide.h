/* The novice's path from a serial program to a verified port. In any state there is one next step. */
#ifndef LW_UI_SCREEN_GUIDE_H
#define LW_UI_SCREEN_GUIDE_H

#include "ui/screen/state.h"

typedef enum { LW_MEASURE, LW_PICK, LW_UNDERSTAND, LW_APPLY, LW_VERIFY, LW_ARRIVED } lw_leg;

typedef struct {
    lw_leg leg;
    int key;             /* 0 if the step is to wait */
    const char *purpose; /* what follows "press KEY to", or "wait while" */
} lw_step;

lw_step lw_next_step(const lw_screen *screen);
const char *lw_leg_name(lw_leg leg);

/* The loop that the path is about: the one that gains most, or else the most promising. Null if none. */
const lw_row *lw_foremost_loop(const lw_snapshot *snapshot);

#endif
