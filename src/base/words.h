/* Words that the user types: ids, commands and options. */
#ifndef LW_BASE_WORDS_H
#define LW_BASE_WORDS_H

#include "base/arena.h"

/* Whether any bytes are lower-case words joined by hyphens. */
bool lw_is_id(const char *word);

/* The one of `words`, which are in lower case, that `typed` is a slip for, or else one that holds it; or
 * null.
 */
const char *lw_nearest_word(const char *typed, const lw_strings *words);

#endif
