/* Integers that depend on a program's input, held as their values in a few sample runs. Sizes are
 * polynomials of the inputs, so what holds in every sample holds for all large inputs. */
#ifndef LW_ANALYSES_DIRECTIVES_SAMPLES_H
#define LW_ANALYSES_DIRECTIVES_SAMPLES_H

#include "ir/ir.h"

enum { LW_SAMPLES = 5, LW_MOST_SOURCES = 6 };

typedef struct lw_block lw_block;

typedef struct {
    int64_t in[LW_SAMPLES];
    uint32_t sources[LW_MOST_SOURCES]; /* the unknowns that it is made of, ascending; 0 after the last */
    bool from_data;                    /* some source is not an input, and so is not free to be any number */
    bool is_toss;                      /* a truth on which the samples say nothing, as `mode == 2` */
    const lw_block *block;             /* of a pointer, whose number is then its offset; null if not known */
} lw_value;

lw_value lw_known(int64_t number);
/* `*count` numbers the unknowns. */
lw_value lw_new_unknown(uint32_t *count, bool from_data);
bool lw_is_known(const lw_value *value);
bool lw_same_value(const lw_value *a, const lw_value *b);

/* A binary operator on the two numbers. The result has the block of `a`. */
lw_value lw_compute(uint32_t *count, lw_op op, lw_value a, lw_value b);
lw_value lw_select_value(uint32_t *count, const lw_value *test, lw_value yes, lw_value no);

typedef enum { LW_NEVER, LW_PERHAPS, LW_ALWAYS } lw_truth;

/* For large inputs. */
lw_truth lw_truth_of(const lw_value *test);
lw_truth lw_is_below(const lw_value *a, const lw_value *b);
/* Whether a < b follows from how the two are made, whatever the program may require of its inputs. */
bool lw_is_surely_below(const lw_value *a, const lw_value *b);

#endif
