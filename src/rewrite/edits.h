/* Edits on a source file. They are placed by the offsets of the text that was parsed, so they may be added in
 * any order. Bytes that no edit touches stay as they are, whatever their encoding. */
#ifndef LW_REWRITE_EDITS_H
#define LW_REWRITE_EDITS_H

#include "ir/ir.h"

typedef struct {
    uint32_t begin, end; /* the bytes to replace; equal for an insertion */
    const char *text;    /* its newlines become the file's own */
    int order;           /* of edits at one offset the lowest comes first, and then the one added first */
} lw_edit;
typedef LW_VEC(lw_edit) lw_edits;

/* The edited text, with a NUL after it. Null if two edits overlap, or one lies outside the file. */
const char *lw_apply_edits(lw_arena *arena, const lw_file *file, const lw_edits *edits, size_t *size);

/* Where the text starts: after the byte-order mark, if there is one. */
uint32_t lw_text_start(const lw_file *file);
/* The blanks that start the line which holds `offset`. */
const char *lw_indentation_at(lw_arena *arena, const lw_file *file, uint32_t offset);
/* Whether only blanks stand before `offset` on its line. */
bool lw_starts_line(const lw_file *file, uint32_t offset);
/* The offset of the line end that follows `offset` if only blanks and comments lie between; else `offset`. */
uint32_t lw_skip_line_tail(const lw_file *file, uint32_t offset);
/* The start of the first of the #pragma lines that stand directly before `offset` and apply to what is there,
 * or `offset` if there are none. */
uint32_t lw_include_loop_pragmas(const lw_file *file, uint32_t offset);

#endif
