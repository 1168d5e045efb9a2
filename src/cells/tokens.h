/* A cell's text as tokens. Only brackets and a few words are understood here: the compiler does the parsing.
 */
#ifndef LW_CELLS_TOKENS_H
#define LW_CELLS_TOKENS_H

#include "base/arena.h"

/* A whole directive is one token. A list ends with one whose spelling is empty, and nothing here passes it.
 */
typedef struct {
    const char *spelling;
    const char *begin, *end; /* in the text */
    int line, column;        /* from 1 and from 0 */
} lw_token;

/* With `opens_directives`, a directive is split like any other line. */
const lw_token *lw_tokenise(lw_arena *arena, const char *text, bool opens_directives);

bool lw_is_last(const lw_token *token);
bool lw_is_word(const lw_token *token);
/* `spellings` are separated by spaces. */
bool lw_spelled(const lw_token *token, const char *spellings);
/* Whether it is a directive with one of these names. */
bool lw_is_directive(lw_arena *arena, const lw_token *token, const char *names);
/* Of C's own types, and of those whose names end in _t. */
bool lw_is_basic_type(const lw_token *token);

/* Past one token, or a bracket and all up to its partner. */
const lw_token *lw_past(const lw_token *token);
/* Past a template's arguments, if they start here. */
const lw_token *lw_past_angles(const lw_token *token);
/* The first from `token` up to `end` with one of the spellings, outside brackets; or `end`. */
const lw_token *lw_seek(const lw_token *token, const lw_token *end, const char *spellings);

/* The text from one token up to another, as it was written. */
char *lw_text_between(lw_arena *arena, const lw_token *first, const lw_token *end);

#endif
