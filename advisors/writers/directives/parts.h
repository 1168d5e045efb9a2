/* Loops that are dealt out in parts by a loop of ours, because each thread needs something that no clause
 * gives: the place of an extreme, a last value that only some iterations set, or a work array of any length.
 * A part runs its iterations in order and hands out what it has found, and the host then picks among the
 * parts. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_PARTS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_PARTS_H

#include "advisors/writers/directives/offload.h"

/* Whether a lone loop has a scalar or an array that calls for parts. */
bool lw_wants_parts(const lw_construct *construct);
/* Each takes something into a construct that has parts, or refuses. */
bool lw_is_picked(const lw_loop *loop, const lw_scalar *scalar);
bool lw_read_picked(lw_construct *construct, const lw_scalar *scalar);
bool lw_read_work_array(lw_construct *construct, lw_datum *datum);

/* In the order of the text: before the directive, in it, after it, and after the user's loop. */
void lw_prepare_parts(const lw_construct *construct, lw_pragma_lines *before);
void lw_add_part_clauses(const lw_construct *construct, lw_data_clauses *clauses);
void lw_open_parts(const lw_construct *construct, lw_pragma_lines *before);
void lw_close_parts(const lw_construct *construct, lw_pragma_lines *after);

const char *lw_part_header(const lw_construct *construct); /* in place of the user's */
/* Puts a line before each assignment to a picked scalar, which notes the iteration. */
void lw_note_picks(lw_offload *offload, const lw_construct *construct);

#endif
