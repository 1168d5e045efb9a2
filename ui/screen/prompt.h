/* A question on the bottom line, and the editing of its answer. */
#ifndef LW_UI_SCREEN_PROMPT_H
#define LW_UI_SCREEN_PROMPT_H

#include "ui/screen/terminal.h"
#include "ui/screen/worker.h"

typedef enum {
    LW_ASK_TEXT,
    LW_ASK_LIVE, /* answered at each key, and with nothing on Esc */
    LW_ASK_YES,  /* answered by one key, and with null for no */
} lw_question_kind;

typedef struct {
    const char *label;
    void (*answer)(lw_screen *screen, const char *text);
    lw_question_kind kind;
    const char *hint; /* a sentence that stands above it; may be null */
    /* What Tab offers; may be null. */
    lw_strings (*completions)(lw_arena *arena, const lw_screen *screen);
} lw_question;

/* All zeros asks nothing. */
typedef struct {
    lw_arena *arena; /* null while nothing is asked */
    lw_question question;
    GString *text;
    size_t cursor; /* a byte offset */
} lw_prompt;

/* It copies the texts. `initial` may be null. */
void lw_open_prompt(lw_prompt *prompt, lw_question question, const char *initial);
void lw_close_prompt(lw_prompt *prompt);
/* False if the key is not the prompt's, as those that scroll are not while it asks for a yes. */
bool lw_key_to_prompt(lw_prompt *prompt, lw_screen *screen, int key);
/* Leaves the pen where the cursor belongs. */
void lw_draw_prompt(const lw_prompt *prompt, lw_pen *pen);

#endif
