/* Stepping through C text that has not been preprocessed. No function goes past the final zero. */
#ifndef LW_FRONT_SCAN_H
#define LW_FRONT_SCAN_H

#include <stdbool.h>

/* Past blanks, comments and line splices. */
const char *lw_skip_blanks(const char *text);
/* Past one character, or a whole string or character literal. */
const char *lw_skip_quoted(const char *text);
/* The same, but past a whole word. */
const char *lw_skip_token(const char *text);
bool lw_token_is(const char *text, const char *word);
/* Past a parenthesis and all up to its partner. */
const char *lw_skip_arguments(const char *text);

#endif
