#include "base/words.h"

#include <string.h>

enum { SHORTEST_COMPARED = 3, LONGEST_COMPARED = 64 };

bool lw_is_id(const char *word)
{
    return g_regex_match_simple("^[a-z][a-z0-9]*(-[a-z0-9]+)*$", word, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW,
                                0);
}

/* The fewest letters to insert, delete or replace, and pairs to swap. `b` is shorter than LONGEST_COMPARED.
 */
static size_t edits_between(const char *a, const char *b)
{
    size_t rows[3][LONGEST_COMPARED] = {0}, height = strlen(a), width = strlen(b);
    for (size_t i = 0; i <= height; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= width; j++) {
            row[j] =
                i && j ? MIN(above[j - 1] + (a[i - 1] != b[j - 1]), MIN(above[j], row[j - 1]) + 1) : i + j;
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[height % 3][width];
}

const char *lw_nearest_word(const char *typed, const lw_strings *words)
{
    size_t length = strlen(typed), fewest = length / 3 + 1;
    if (length < SHORTEST_COMPARED || length >= LONGEST_COMPARED)
        return NULL;
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    const char *nearest = NULL, *holder = NULL;
    LW_EACH(word, *words) {
        size_t edits = edits_between(*word, lower);
        if (edits < fewest) {
            fewest = edits;
            nearest = *word;
        }
        if (!holder && strstr(*word, lower))
            holder = *word;
    }
    return nearest ? nearest : holder;
}
