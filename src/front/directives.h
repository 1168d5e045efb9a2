/* Reading a program's directives, which libclang does not show. */
#ifndef LW_FRONT_DIRECTIVES_H
#define LW_FRONT_DIRECTIVES_H

#include "ir/directives.h"

/* Runs the C preprocessor on each unit whose files may hold a directive. Headers are read from the disk. */
const lw_directives *lw_read_directives(lw_arena *arena, const lw_program *program);
/* The same for `#pragma lw` and `#pragma mint`, whose names those are. Every other word is a clause, with
 * only its name and its argument. */
const lw_directives *lw_read_steering_directives(lw_arena *arena, const lw_program *program);
/* Past a `#pragma lw` that starts there; or else `text`. */
const char *lw_skip_steering(const char *text);

#endif
