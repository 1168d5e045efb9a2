/* Size tests. They weigh the host's time for some statements against that of the launches and the copies
 * which the device would need. Both are rough, so no result may depend on the answer; but the test must be
 * safe to evaluate. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_THRESHOLDS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_THRESHOLDS_H

#include "advisors/writers/directives/tallies.h"

/* The port's variable that carries a data region's answer to the loops within it. */
#define LW_SIZE_FLAG "lw_offloads"

/* `bytes` would be copied for the statements, beside the updates that the holder knows of, if there is one.
 * Null if the plan wants no test of them, if their sizes are fixed, or if those cannot be written before the
 * first. */
const char *lw_size_test(lw_offload *offload, const lw_holder *holder, const lw_stmts *run,
                         const lw_sums *bytes);
/* Adds the bytes that a clause moves, if the text gives them. */
void lw_count_copies(lw_arena *arena, lw_sums *bytes, const lw_section *section, lw_copying way);
/* Returns the flag's name, and notes that the statement's file needs it. */
const char *lw_use_size_flag(lw_offload *offload, const lw_stmt *at);
void lw_declare_size_tests(lw_offload *offload);

#endif
