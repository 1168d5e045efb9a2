#include "fields.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 400, SAMPLED_ELEMENTS = 4096 };

bool lw_same_bytes(lw_bytes a, lw_bytes b)
{
    return a.size == b.size && (!a.size || memcmp(a.start, b.start, a.size) == 0);
}

bool lw_is_binary(lw_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if ((unsigned char)bytes.start[i] < '\a')
            return true;
    return false;
}

static lw_bytes take(lw_bytes *from, size_t size)
{
    lw_bytes taken = {from->start, size};
    if (size)
        *from = (lw_bytes){from->start + size, from->size - size};
    return taken;
}

lw_bytes lw_take_line(lw_bytes *text)
{
    const char *newline = text->size ? memchr(text->start, '\n', text->size) : NULL;
    return take(text, newline ? (size_t)(newline + 1 - text->start) : text->size);
}

/* ---- Text ---- */

static int at(lw_bytes text, size_t index)
{
    return index < text.size ? (unsigned char)text.start[index] : 0;
}

static size_t skip(lw_bytes text, size_t index, int (*belongs)(int))
{
    while (belongs(at(text, index)))
        index++;
    return index;
}

static size_t skip_sign(lw_bytes text, size_t index)
{
    return index + (at(text, index) == '-' || at(text, index) == '+');
}

static size_t skip_exponent(lw_bytes text, size_t index, int letter)
{
    size_t digits = skip_sign(text, index + 1);
    return tolower(at(text, index)) == letter && isdigit(at(text, digits)) ? skip(text, digits, isdigit)
                                                                           : index;
}

static bool names_real(lw_bytes text, size_t start, size_t end)
{
    size_t size = end - start;
    return (size == 3 && strncasecmp(text.start + start, "nan", size) == 0) ||
           ((size == 3 || size == 8) && strncasecmp(text.start + start, "infinity", size) == 0);
}

/* An address or a checksum is text, and what %a prints is a real. */
static size_t measure_hexadecimal(lw_bytes text, size_t start, lw_field *field)
{
    size_t whole = skip(text, start + 2, isxdigit);
    size_t fraction = at(text, whole) == '.' ? skip(text, whole + 1, isxdigit) : whole;
    size_t end = skip_exponent(text, fraction, 'p');
    field->kind = end > fraction ? LW_FIELD_REAL : LW_FIELD_TEXT;
    return end > fraction ? end : whole;
}

/* Sets the kind of the field at the front of the text, and returns its size. */
static size_t measure(lw_bytes text, lw_field *field)
{
    size_t start = skip_sign(text, 0), whole = skip(text, start, isdigit);
    if (at(text, start) == '0' && tolower(at(text, start + 1)) == 'x' && isxdigit(at(text, start + 2)))
        return measure_hexadecimal(text, start, field);
    bool has_fraction = at(text, whole) == '.' && isdigit(at(text, whole + 1));
    if (whole > start || has_fraction) {
        size_t fraction = has_fraction ? skip(text, whole + 1, isdigit) : whole;
        size_t end = skip_exponent(text, fraction, 'e');
        field->kind = end > whole ? LW_FIELD_REAL : LW_FIELD_INTEGER;
        field->decimals = has_fraction ? (int)(fraction - whole - 1) : 0;
        field->ends_in_zero = has_fraction && at(text, fraction - 1) == '0';
        return end;
    }
    size_t word = skip(text, start, isalpha);
    field->kind = names_real(text, start, word) ? LW_FIELD_REAL : LW_FIELD_TEXT;
    return field->kind == LW_FIELD_REAL || (start == 0 && word > 0) ? word : 1;
}

static lw_field cut_field(lw_bytes *line)
{
    lw_field field = {.gap = take(line, skip(*line, 0, isspace))};
    field.bytes = take(line, line->size ? measure(*line, &field) : 0);
    if (field.bytes.size > LONGEST_NUMBER)
        field.kind = LW_FIELD_TEXT;
    return field;
}

lw_field lw_take_field(lw_bytes *line)
{
    lw_field field = cut_field(line);
    if (field.kind < LW_FIELD_INTEGER)
        return field;
    char number[LONGEST_NUMBER + 1];
    memcpy(number, field.bytes.start, field.bytes.size);
    number[field.bytes.size] = '\0';
    field.value = strtod(number, NULL);
    const char *exponent = strpbrk(number, "eE");
    if (field.decimals)
        field.unit = pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - field.decimals);
    /* A run of a checksum, such as 3e999, can be out of range. */
    if (isinf(field.value) && !strpbrk(number, "iI"))
        field.kind = LW_FIELD_TEXT;
    return field;
}

size_t lw_count_fields(lw_bytes line)
{
    size_t count = 0;
    while (cut_field(&line).kind != LW_FIELD_END)
        count++;
    return count;
}

bool lw_drops_zeros(lw_bytes text)
{
    int fewest = LONGEST_NUMBER, most = 0;
    for (lw_field field; (field = cut_field(&text)).kind != LW_FIELD_END;) {
        if (field.ends_in_zero)
            return false;
        if (field.decimals && field.decimals < fewest)
            fewest = field.decimals;
        if (field.decimals > most)
            most = field.decimals;
    }
    return most > fewest;
}

/* ---- Binary files ---- */

static double real_at(lw_bytes file, size_t offset, size_t width)
{
    float narrow;
    double wide;
    if (width == sizeof narrow)
        return memcpy(&narrow, file.start + offset, sizeof narrow), narrow;
    return memcpy(&wide, file.start + offset, sizeof wide), wide;
}

/* The share of a sample of the elements, zeros aside, whose size is that of an everyday quantity, or, as in a
 * field that has decayed, close to their neighbour's. */
static double plausible_share(lw_bytes file, lw_layout layout)
{
    size_t count = file.size > layout.offset ? (file.size - layout.offset) / layout.width : 0;
    size_t step = (count / SAMPLED_ELEMENTS) | 1, plausible = 0, nonzero = 0;
    double limit = layout.width == sizeof(float) ? 1e15 : 1e40;
    for (size_t i = 0; i < count; i += step) {
        double size = fabs(real_at(file, layout.offset + i * layout.width, layout.width));
        nonzero += size != 0;
        double before = i > 0 ? fabs(real_at(file, layout.offset + (i - 1) * layout.width, layout.width)) : 0;
        bool is_smooth = size > 1e-35 && size < 16 * before && before < 16 * size;
        plausible += is_smooth || (size > 1 / limit && size < limit);
    }
    return nonzero ? (double)plausible / (double)nonzero : 0;
}

/* Reals stop looking like reals when read a byte late. The pixels of an image look the same either way. */
lw_layout lw_guess_layout(lw_bytes file)
{
    lw_layout best = {1, 0};
    double best_share = 0.8;
    for (size_t width = sizeof(float); width <= sizeof(double); width *= 2)
        for (size_t offset = 0; offset < width; offset++) {
            /* Pairs of floats pass for doubles too, so doubles must do clearly better. */
            double share =
                plausible_share(file, (lw_layout){width, offset}) - (width == sizeof(float) ? 0 : 0.1);
            if (share > best_share && plausible_share(file, (lw_layout){width, offset + 1}) < 0.7) {
                best = (lw_layout){width, offset};
                best_share = share;
            }
        }
    return best;
}

lw_field lw_element_at(lw_bytes file, lw_layout layout, size_t offset)
{
    if (layout.width == 1 || offset < layout.offset || offset + layout.width > file.size)
        return (lw_field){LW_FIELD_INTEGER, .bytes = {file.start + offset, 1},
                          .value = (unsigned char)file.start[offset]};
    double value = real_at(file, offset, layout.width), size = fabs(value);
    /* An integer in a header reads as a tiny real, or if it is negative as a NaN with a payload. */
    bool is_integer = (size > 0 && size < (layout.width == sizeof(float) ? 1e-35 : 1e-290)) ||
                      (isnan(value) && file.start[offset + layout.width - 3] != 0);
    return (lw_field){is_integer ? LW_FIELD_TEXT : LW_FIELD_REAL,
                      .bytes = {file.start + offset, layout.width}, .value = value};
}
