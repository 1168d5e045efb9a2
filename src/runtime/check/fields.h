/* Cutting a program's output into the fields that are compared: the words and numbers of a line of text, and
 * the elements of a binary file. */
#ifndef LW_CHECK_FIELDS_H
#define LW_CHECK_FIELDS_H

#include "support.h"

typedef enum { LW_FIELD_END, LW_FIELD_TEXT, LW_FIELD_INTEGER, LW_FIELD_REAL } lw_field_kind;

typedef struct {
    lw_field_kind kind;
    lw_bytes gap; /* the white space before it */
    lw_bytes bytes;
    double value; /* of a number; NaN and the infinities are reals */
    double unit;  /* of the last digit after the point; 0 if there is no such digit */
    int decimals;
    bool ends_in_zero;
} lw_field;

bool lw_same_bytes(lw_bytes a, lw_bytes b);
bool lw_is_binary(lw_bytes bytes);

/* Each takes from the front of its argument. A line keeps its newline, so only the end is empty. */
lw_bytes lw_take_line(lw_bytes *text);
lw_field lw_take_field(lw_bytes *line);
size_t lw_count_fields(lw_bytes line);

/* Whether the reals in a text look printed by %g, which drops trailing zeros. Then 0.5 stands for 0.500000,
 * and 0.6 is not within a unit of its last digit. */
bool lw_drops_zeros(lw_bytes text);

/* How a binary file is read: as reals of `width` bytes from `offset` on, or with a width of 1 as bytes. */
typedef struct {
    size_t width, offset;
} lw_layout;

lw_layout lw_guess_layout(lw_bytes file);
/* The element that starts at `offset`. It is a real only if the layout and its own bits both say so. */
lw_field lw_element_at(lw_bytes file, lw_layout layout, size_t offset);

#endif
