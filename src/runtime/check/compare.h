/* Comparing one output of the port with the original's.
 *
 * Text and integers must be equal, and reals close. Further runs of the original are evidence of two kinds. A
 * witness is the same binary with other clocks: a field that it changes is no result, and is not compared. A
 * variant was built to round differently: a difference is explained if a variant moves that field as far. */
#ifndef LW_CHECK_COMPARE_H
#define LW_CHECK_COMPARE_H

#include "support.h"

#include <regex.h>

enum { LW_MOST_WITNESSES = 3, LW_MOST_VARIANTS = 5 };

typedef struct {
    double tolerance;             /* relative; reals this close are the same */
    double small;                 /* relative or absolute; a difference beyond this is large */
    const regex_t *ignored_lines; /* may be null */
} lw_rules;

/* One output, such as stdout, as each run left it. `start` is null for a run that did not write it. */
typedef struct {
    const char *name;
    lw_bytes original, port;
    lw_bytes reference; /* the run that the witnesses repeat; usually `original` */
    lw_bytes witnesses[LW_MOST_WITNESSES], variants[LW_MOST_VARIANTS];
    size_t witness_count, variant_count;
} lw_outputs;

typedef struct {
    const char *place;           /* "stdout, line 3, column 7"; null if nothing differs */
    const char *original, *port; /* the two values, fit to be shown */
    const char *line;            /* the original's, around the value; may be null */
    double relative;             /* NaN unless both are finite numbers */
    bool original_is_zero;
    bool is_explained;
    int variant;       /* that moves it furthest; -1 if none moves it */
    const char *moved; /* that variant's value */
} lw_difference;

/* Counts of fields. */
typedef struct {
    size_t numbers, reals, not_numbers; /* compared: all numbers, the reals among them, and NaN or infinity */
    size_t inexact;                     /* the same within the tolerance or the last digit, but not equal */
    size_t ignored;
    size_t differences, large, explained;
    /* The greatest differences of each kind: relative, or for values under 1 absolute. */
    double worst_explained, worst_unexplained;
    double largest_relative;   /* of the inexact */
    const char *first_ignored; /* a line, or a place */
    const char *unsteady;      /* an output that a witness wrote at another length, and so says nothing of */
    lw_difference first;
} lw_comparison;

/* Adds what it finds to `result`. */
void lw_compare(const lw_outputs *outputs, const lw_rules *rules, lw_comparison *result);
/* Adds a large difference that is no field's, such as one of exit status. */
void lw_add_difference(lw_comparison *result, const char *place, const char *original, const char *port);

#endif
