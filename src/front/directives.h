/* Reading a program's OpenMP and OpenACC directives, which libclang does not show. */
#ifndef LW_FRONT_DIRECTIVES_H
#define LW_FRONT_DIRECTIVES_H

#include "ir/directives.h"

/* Runs the C preprocessor on each unit whose files, as they are on disk, may hold a directive. */
const lw_directives *lw_read_directives(lw_arena *arena, const lw_program *program);

#endif
