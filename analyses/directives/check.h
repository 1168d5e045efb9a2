/* Whether a program's directives keep the meaning of its serial text. docs/check.md has the rules. */
#ifndef LW_ANALYSES_DIRECTIVES_CHECK_H
#define LW_ANALYSES_DIRECTIVES_CHECK_H

#include "analyses/loops/loops.h"
#include "ir/directives.h"

/* An error is certain. What is only likely is a warning. */
typedef enum { LW_ERROR, LW_WARNING, LW_NOTE } lw_severity;
const char *lw_severity_name(lw_severity severity);

/* One step of a witness. */
typedef struct {
    lw_range at;
    const char *text;
} lw_clue;

typedef struct {
    const char *summary; /* "add private(t)"; null if there is no fix */
    lw_range replaces;
    const char *replacement; /* null if it must be made by hand, as in a macro */
} lw_fix;

typedef struct {
    const char *id;
    lw_severity severity;
    lw_range at;
    const char *message;
    LW_VEC(lw_clue) witness;
    lw_fix fix;
    const lw_directive *directive;
    const void *subject; /* the variable or the data that it is about; may be null */
} lw_finding;
typedef LW_VEC(lw_finding *) lw_findings;

typedef struct {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *whole;
    const lw_loop_facts *loops;
    const lw_directives *directives;
} lw_check_input;

/* In source order. The second looks only at how loops are shared out, and not at where data are. */
lw_findings lw_check_directives(const lw_check_input *input);
lw_findings lw_check_sharing(const lw_check_input *input);

/* The loops whose iterations a directive declares free to run in any order: its own and those collapsed with
 * it. None if it leaves that to the compiler, or keeps some order, as simd, ordered and critical do. */
lw_loops lw_loops_vouched_for(const lw_check_input *input, const lw_directive *directive);

#endif
