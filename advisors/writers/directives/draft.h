/* A construct while it is being written: conditions.c finds its sections and tests, and clauses.c the rest.
 */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_DRAFT_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_DRAFT_H

#include "advisors/writers/directives/offload.h"

typedef struct {
    const lw_datum *datum;
    const lw_section *section;
    const char *text; /* of the section; null while nothing names it */
    bool is_held;     /* a data region may hold it */
    bool is_present;  /* one surely does */
    bool is_declared; /* it may be a global that is on the device for good */
    bool may_alias;
} lw_mapped;

typedef struct {
    lw_offload *offload;
    lw_arena *arena;
    const lw_construct *construct;
    const lw_loop *loop;
    LW_VEC(lw_mapped) data;
    lw_sums positives;
    lw_strings tests, test_meanings; /* beyond those */
    const char *size_test;           /* null if there is none. When it fails, no region holds the data. */
    lw_sums bytes;                   /* that its own clauses copy */
    lw_pragma_lines before, after;
    size_t memos;         /* that its tests of indices keep */
    bool has_costly_test; /* which must be made only once for a launch */
    bool has_paths;       /* those of its deep copies have been declared */
} lw_draft;

void lw_choose_sections(lw_draft *d);
void lw_find_tests(lw_draft *d);
/* Notes that the datum's section is named, and so that the sizes which it rests on must be tested. */
const lw_section *lw_name_section(lw_draft *d, lw_mapped *each);
/* Variables in the sizes of its arrays are taken not to be. */
bool lw_may_be_negative(const lw_draft *d, lw_sum sum);
lw_geometry lw_geometry_of(const lw_draft *d);
/* Null if there is nothing to test. It leaves out the sizes that follow from `given`, which may be null. */
const char *lw_tests_text(lw_arena *arena, const lw_sums *positives, const lw_sums *given,
                          const lw_strings *tests);

#endif
