#include "compare.h"

#include "fields.h"

#include <math.h>
#include <string.h>

/* Two roundings of one computation give errors of the same order, not of the same size. */
static const double same_order = 16;

enum { SHOWN = 100 };

typedef struct {
    const lw_outputs *outputs;
    const lw_rules *rules;
    lw_comparison *result;
    bool is_binary, drops_zeros;
    size_t line_number;
    lw_bytes line, port_line;
} comparer;

/* One field as each run has it. A variant that cannot be lined up has LW_FIELD_END. */
typedef struct {
    lw_field original, port, variants[LW_MOST_VARIANTS];
    bool varies;
} field_set;

/* ---- Fields ---- */

static bool is_number(const lw_field *field)
{
    return field->kind >= LW_FIELD_INTEGER;
}

/* Infinite if they differ in a way that has no size. */
static double distance(const lw_field *a, const lw_field *b)
{
    if (lw_same_bytes(a->bytes, b->bytes))
        return 0;
    if (!is_number(a) || !is_number(b))
        return INFINITY;
    if (a->value == b->value) /* -0 is 0, but a double cannot tell long integers apart */
        return a->kind == LW_FIELD_INTEGER && b->kind == LW_FIELD_INTEGER && a->value != 0 ? 1 : 0;
    if (isnan(a->value) || isnan(b->value))
        return isnan(a->value) && isnan(b->value) ? 0 : INFINITY;
    return fabs(a->value - b->value);
}

static bool is_close(const comparer *self, const lw_field *a, const lw_field *b, double apart, double size)
{
    if (isinf(apart) || (a->kind == LW_FIELD_INTEGER && b->kind == LW_FIELD_INTEGER))
        return false;
    double unit = a->unit > 0 && b->unit > 0 ? fmin(a->unit, b->unit) : 0;
    if (a->decimals == b->decimals) /* 9.99e0 and 1.00e1 are neighbours */
        unit = fmax(a->unit, b->unit) <= 10.5 * unit ? unit : 0;
    else if (unit == 0) /* and so are 2.99999 and 3 */
        unit = fmax(a->unit, b->unit);
    if (self->drops_zeros || a->decimals != b->decimals)
        unit = fmin(unit, 1e-5 * size);
    return apart <= self->rules->tolerance * size || apart <= unit * (1 + 1e-3);
}

static void count_number(lw_comparison *result, const lw_field *field)
{
    result->numbers += is_number(field);
    result->reals += field->kind == LW_FIELD_REAL;
    result->not_numbers += field->kind == LW_FIELD_REAL && !isfinite(field->value);
}

static const char *quoted(lw_bytes bytes)
{
    while (bytes.size && bytes.start[bytes.size - 1] == '\n')
        bytes.size--;
    return lw_text("\"%s\"", lw_excerpt(bytes, SHOWN));
}

static const char *field_text(const comparer *self, const lw_field *field)
{
    if (!self->is_binary)
        return is_number(field) ? lw_excerpt(field->bytes, SHOWN) : quoted(field->bytes);
    if (is_number(field))
        return lw_text("%.*g", field->bytes.size == sizeof(float) ? 9 : 17, field->value);
    const char *text = "the bytes";
    for (size_t i = 0; i < field->bytes.size; i++)
        text = lw_text("%s %02x", text, (unsigned char)field->bytes.start[i]);
    return text;
}

static const char *place_of(const comparer *self, const char *at)
{
    const char *name = self->outputs->name;
    if (self->is_binary)
        return lw_text("%s, byte %td", name, at - self->outputs->original.start);
    return lw_text("%s, line %zu, column %td", name, self->line_number, at - self->line.start + 1);
}

static const char *line_around(const comparer *self, const char *at)
{
    size_t before = (size_t)(at - self->line.start), cut = before > SHOWN / 2 ? before - SHOWN / 2 : 0;
    return self->is_binary ? NULL : quoted((lw_bytes){self->line.start + cut, self->line.size - cut});
}

static void ignore(comparer *self, const char *at)
{
    if (self->result->ignored++ == 0)
        self->result->first_ignored =
            self->is_binary ? place_of(self, at)
                            : lw_text("%s, for the port %s", quoted(self->line), quoted(self->port_line));
}

static void add_field_difference(comparer *self, const field_set *fields, double apart, double size)
{
    const lw_field *original = &fields->original;
    int variant = -1;
    double moved = 0;
    for (size_t i = 0; i < self->outputs->variant_count; i++)
        if (fields->variants[i].kind != LW_FIELD_END && distance(original, &fields->variants[i]) > moved) {
            moved = distance(original, &fields->variants[i]);
            variant = (int)i;
        }
    bool is_real = original->kind == LW_FIELD_REAL || fields->port.kind == LW_FIELD_REAL;
    bool is_explained = variant >= 0 && apart <= same_order * moved;
    self->result->explained += is_explained;
    double *worst = is_explained ? &self->result->worst_explained : &self->result->worst_unexplained;
    *worst = fmax(*worst, apart / fmax(size, 1));
    self->result->large += !is_real || isinf(apart) || apart > self->rules->small * fmax(size, 1);
    if (self->result->differences++ == 0)
        self->result->first = (lw_difference){
            .place = place_of(self, original->bytes.start),
            .original = field_text(self, original),
            .port = field_text(self, &fields->port),
            .line = line_around(self, original->bytes.start),
            .relative = isinf(apart) ? NAN : apart / size,
            .original_is_zero = is_number(original) && original->value == 0,
            .is_explained = is_explained,
            .variant = variant,
            .moved = variant < 0 ? NULL : field_text(self, &fields->variants[variant]),
        };
}

static void compare_field(comparer *self, const field_set *fields)
{
    if (fields->varies) {
        ignore(self, fields->original.bytes.start);
        return;
    }
    count_number(self->result, &fields->original);
    double apart = distance(&fields->original, &fields->port);
    double size = fmax(fabs(fields->original.value), fabs(fields->port.value));
    if (apart == 0)
        return;
    if (is_close(self, &fields->original, &fields->port, apart, size)) {
        self->result->inexact++;
        self->result->largest_relative = fmax(self->result->largest_relative, apart / size);
    } else {
        add_field_difference(self, fields, apart, size);
    }
}

void lw_add_difference(lw_comparison *result, const char *place, const char *original, const char *port)
{
    result->large++;
    if (result->differences++ == 0)
        result->first = (lw_difference){place, original, port, .relative = NAN, .variant = -1};
}

/* ---- Lines ---- */

/* Whether a witness has the same fields as the original, so that they can be paired. */
static bool lines_up(lw_bytes line, size_t fields)
{
    return line.start && lw_count_fields(line) == fields;
}

/* The part of a line that a witness of another shape leaves in doubt: all but what they begin and end with.
 */
static lw_bytes doubtful_part(lw_bytes line, lw_bytes witness)
{
    size_t shortest = line.size < witness.size ? line.size : witness.size, head = 0, tail = 0;
    while (head < shortest && line.start[head] == witness.start[head])
        head++;
    while (head + tail < shortest &&
           line.start[line.size - 1 - tail] == witness.start[witness.size - 1 - tail])
        tail++;
    while (head > 0 && line.start[head - 1] != ' ')
        head--;
    while (tail > 0 && !strchr(" \n", line.start[line.size - tail]))
        tail--;
    return (lw_bytes){line.start + head, line.size - head - tail};
}

static bool differs_only_within(lw_bytes line, lw_bytes part, lw_bytes other)
{
    size_t head = (size_t)(part.start - line.start), tail = line.size - head - part.size;
    return other.size >= head + tail && memcmp(line.start, other.start, head) == 0 &&
           memcmp(part.start + part.size, other.start + other.size - tail, tail) == 0;
}

static void add_line_difference(comparer *self, const lw_outputs *lines)
{
    lw_add_difference(self->result, lw_text("%s, line %zu", lines->name, self->line_number),
                      lines->original.size ? quoted(lines->original) : "no such line",
                      lines->port.size ? quoted(lines->port) : "no such line");
}

static void compare_unlike_lines(comparer *self, const lw_outputs *lines)
{
    for (size_t i = 0; i < lines->witness_count; i++) {
        if (!lines->witnesses[i].start || lw_same_bytes(lines->reference, lines->witnesses[i]))
            continue;
        lw_bytes part = doubtful_part(lines->reference, lines->witnesses[i]);
        if (differs_only_within(lines->reference, part, lines->original) &&
            differs_only_within(lines->reference, part, lines->port)) {
            ignore(self, lines->original.start);
            return;
        }
    }
    add_line_difference(self, lines);
}

static void compare_fields_of(comparer *self, const lw_outputs *lines, size_t count)
{
    lw_outputs rest = *lines;
    if (!lines_up(rest.reference, count))
        rest.witness_count = 0;
    lw_bytes doubtful = {lines->reference.start, 0};
    for (size_t i = 0; i < rest.witness_count; i++)
        if (rest.witnesses[i].start && !lines_up(rest.witnesses[i], count)) {
            doubtful = doubtful_part(lines->reference, rest.witnesses[i]);
            rest.witnesses[i] = (lw_bytes){0};
        }
    for (size_t i = 0; i < rest.variant_count; i++)
        if (!lines_up(rest.variants[i], count))
            rest.variants[i] = (lw_bytes){0};

    bool was_equal = true, spacing_differs = false;
    for (size_t n = 0; n <= count; n++) {
        field_set fields = {.original = lw_take_field(&rest.original), .port = lw_take_field(&rest.port)};
        lw_bytes repeated = lw_take_field(&rest.reference).bytes;
        fields.varies = doubtful.size && repeated.start >= doubtful.start &&
                        repeated.start < doubtful.start + doubtful.size;
        for (size_t i = 0; i < rest.witness_count; i++)
            if (rest.witnesses[i].start)
                fields.varies |= !lw_same_bytes(lw_take_field(&rest.witnesses[i]).bytes, repeated);
        for (size_t i = 0; i < rest.variant_count; i++)
            fields.variants[i] = lw_take_field(&rest.variants[i]);
        /* A number of another width moves the padding on either side of it. */
        bool is_equal = lw_same_bytes(fields.original.bytes, fields.port.bytes);
        spacing_differs |= is_equal && was_equal && !lw_same_bytes(fields.original.gap, fields.port.gap);
        was_equal = is_equal;
        if (n < count)
            compare_field(self, &fields);
    }
    if (spacing_differs)
        add_line_difference(self, lines);
}

static void compare_lines(comparer *self, const lw_outputs *lines)
{
    bool all_equal = lw_same_bytes(lines->original, lines->port);
    for (size_t i = 0; i < lines->witness_count; i++)
        all_equal &= !lines->witnesses[i].start || lw_same_bytes(lines->reference, lines->witnesses[i]);
    if (all_equal) {
        lw_bytes rest = lines->original;
        for (lw_field field; (field = lw_take_field(&rest)).kind != LW_FIELD_END;)
            count_number(self->result, &field);
        return;
    }
    size_t count = lw_count_fields(lines->original);
    if (lines_up(lines->port, count))
        compare_fields_of(self, lines, count);
    else
        compare_unlike_lines(self, lines);
}

/* ---- Whole outputs ---- */

static bool is_ignored(const lw_rules *rules, lw_bytes line)
{
    if (!rules->ignored_lines || !line.size)
        return false;
    char text[1024];
    snprintf(text, sizeof text, "%.*s", (int)(line.size < sizeof text ? line.size : sizeof text), line.start);
    return regexec(rules->ignored_lines, text, 0, NULL, 0) == 0;
}

static lw_bytes next_line(const lw_rules *rules, lw_bytes *text, size_t *number)
{
    lw_bytes line;
    do {
        line = lw_take_line(text);
        ++*number;
    } while (is_ignored(rules, line));
    return line;
}

/* In lines, or for a binary file in bytes. */
static size_t length_of(const comparer *self, lw_bytes output)
{
    if (self->is_binary)
        return output.size;
    size_t count = 0, number = 0;
    while (next_line(self->rules, &output, &number).size)
        count++;
    return count;
}

static lw_outputs without_misaligned_evidence(const comparer *self)
{
    lw_outputs kept = *self->outputs;
    size_t length = kept.witness_count + kept.variant_count ? length_of(self, kept.original) : 0;
    if (kept.witness_count && length_of(self, kept.reference) != length)
        kept.witness_count = 0;
    for (size_t i = 0; i < kept.witness_count; i++)
        if (length_of(self, kept.witnesses[i]) != length) {
            kept.witnesses[i] = (lw_bytes){0};
            self->result->unsteady = kept.name;
        }
    for (size_t i = 0; i < kept.variant_count; i++)
        if (self->is_binary && kept.variants[i].size != length)
            kept.variants[i] = (lw_bytes){0};
    return kept;
}

static void compare_text(comparer *self, lw_outputs rest)
{
    self->drops_zeros = !lw_same_bytes(rest.original, rest.port) && lw_drops_zeros(rest.original);
    for (size_t unused = 0;;) {
        lw_outputs lines = rest;
        self->line = lines.original = next_line(self->rules, &rest.original, &self->line_number);
        self->port_line = lines.port = next_line(self->rules, &rest.port, &unused);
        lines.reference = next_line(self->rules, &rest.reference, &unused);
        for (size_t i = 0; i < rest.witness_count; i++)
            lines.witnesses[i] = next_line(self->rules, &rest.witnesses[i], &unused);
        for (size_t i = 0; i < rest.variant_count; i++)
            lines.variants[i] = next_line(self->rules, &rest.variants[i], &unused);
        if (!lines.original.size || !lines.port.size) {
            if (lines.original.size || lines.port.size)
                add_line_difference(self, &lines);
            return;
        }
        compare_lines(self, &lines);
    }
}

static void compare_binary(comparer *self, lw_outputs files)
{
    if (files.original.size != files.port.size) {
        lw_add_difference(self->result, lw_text("the size of %s", files.name),
                          lw_text("%zu bytes", files.original.size), lw_text("%zu bytes", files.port.size));
        return;
    }
    lw_layout layout = lw_guess_layout(files.original);
    lw_rules rules = *self->rules;
    /* Storing a double as a float rounds it, as printing does. */
    if (layout.width == sizeof(float))
        rules.tolerance = fmax(rules.tolerance, 1.2e-7);
    comparer elements = *self;
    elements.rules = &rules;
    for (size_t offset = 0; offset < files.original.size;) {
        field_set fields = {.original = lw_element_at(files.original, layout, offset),
                            .port = lw_element_at(files.port, layout, offset)};
        for (size_t i = 0; i < files.witness_count; i++)
            if (files.witnesses[i].start)
                fields.varies |= memcmp(files.witnesses[i].start + offset, files.reference.start + offset,
                                        fields.original.bytes.size) != 0;
        for (size_t i = 0; i < files.variant_count; i++)
            if (files.variants[i].start)
                fields.variants[i] = lw_element_at(files.variants[i], layout, offset);
        compare_field(&elements, &fields);
        offset += fields.original.bytes.size;
    }
}

void lw_compare(const lw_outputs *outputs, const lw_rules *rules, lw_comparison *result)
{
    if (!outputs->original.start || !outputs->port.start) {
        lw_add_difference(result, outputs->name, outputs->original.start ? "writes it" : "does not write it",
                          outputs->port.start ? "writes it" : "does not write it");
        return;
    }
    comparer self = {outputs, rules, result, .is_binary = lw_is_binary(outputs->original)};
    if (self.is_binary)
        compare_binary(&self, without_misaligned_evidence(&self));
    else
        compare_text(&self, without_misaligned_evidence(&self));
}
