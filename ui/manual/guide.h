/* What --help and the man page say beyond the tables of commands and options. Text in `backquotes` is what
 * the user types. */
#ifndef LW_UI_MANUAL_GUIDE_H
#define LW_UI_MANUAL_GUIDE_H

#include "ui/command.h"

/* Lists of these end with one whose term is null. */
typedef struct {
    const char *term, *meaning;
} lw_definition;

enum { LW_MOST_EXAMPLES = 4 };

typedef struct {
    const char *command;
    const char *details;
    lw_definition examples[LW_MOST_EXAMPLES + 1]; /* each term is what follows "loopwright " */
} lw_guide;

const lw_guide *lw_guide_to(const lw_command *command); /* an empty one if it has none */

extern const char lw_tagline[], lw_introduction[], lw_input_meaning[];
extern const lw_definition lw_first_steps[]; /* as examples are */
extern const lw_definition lw_exit_statuses[], lw_environment[], lw_known_files[];

#endif
