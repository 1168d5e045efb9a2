/* What the checker's other files share. The checker is copied into each port, so it uses only libc. It is a
 * short-lived process: memory lasts until it ends, and trouble that is not a finding ends it. */
#ifndef LW_CHECK_SUPPORT_H
#define LW_CHECK_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define LW_PRINTF(format, first) __attribute__((__format__(printf, format, first)))

enum { LW_STATUS_SAME, LW_STATUS_DIFFERENT, LW_STATUS_BAD_INPUT, LW_STATUS_NO_KERNEL };

typedef struct {
    const char *start;
    size_t size;
} lw_bytes;

typedef struct {
    const char **items; /* null while empty; otherwise a null follows the last */
    size_t count, capacity;
} lw_words;

/* Prints the message and exits with LW_STATUS_BAD_INPUT. */
_Noreturn void lw_give_up(const char *format, ...) LW_PRINTF(1, 2);
void lw_progress(const char *format, ...) LW_PRINTF(1, 2);

void *lw_zeroed(size_t size) __attribute__((returns_nonnull));
char *lw_text(const char *format, ...) LW_PRINTF(1, 2) __attribute__((nonnull(1), returns_nonnull));
void lw_append(lw_words *words, const char *word);
void lw_sort(lw_words *words);
const char *lw_plural(double count); /* "s" or "" */

/* The first `limit` bytes at most, with '?' for each control character but newline. */
const char *lw_excerpt(lw_bytes bytes, size_t limit);
const char *lw_shown(const char *text); /* the same of a whole string */

/* `start` is null if the file cannot be opened. */
lw_bytes lw_map_file(const char *path);
void lw_unmap_file(lw_bytes bytes);
/* The last whole lines of a file that fit in `limit` bytes, fit to be shown. */
const char *lw_file_tail(const char *path, size_t limit);

/* A line of tab-separated fields. Those that it lacks are empty strings. */
enum { LW_ROW_FIELDS = 16 };
typedef struct {
    const char *fields[LW_ROW_FIELDS];
} lw_row;

typedef struct {
    lw_row *items;
    size_t count;
} lw_rows;

lw_rows lw_read_rows(const char *path); /* none if there is no such file */
bool lw_row_is(const lw_row *row, const char *key);
double lw_row_number(const lw_row *row, int field);
const lw_row *lw_find_row(lw_rows rows, const char *key);
/* The second field of the first row with that key, or an empty string. */
const char *lw_row_value(lw_rows rows, const char *key);

#endif
