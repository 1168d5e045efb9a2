/* What a value in a pair loop means, and what arithmetic makes of that.
 *
 * No form of the minimum-image rule is checked for being right. It is enough that a program moves a gap only
 * by whole periods, for whichever image it then has is no nearer than the nearest. */
#ifndef LW_ANALYSES_PAIRS_MEANINGS_H
#define LW_ANALYSES_PAIRS_MEANINGS_H

#include "analyses/pairs/reach.h"

enum { LW_BY_OWN = 1, LW_BY_OTHER = 2, LW_MOST_CHOICES = 16 };

/* Under the terms of its reach, no value of a kind from GAP to SHORTFALL is a NaN. */
typedef enum {
    LW_MEANS_NOTHING,
    LW_MEANS_GAP,       /* plus or minus the difference along one coordinate, and some whole periods */
    LW_MEANS_NUMBER,    /* such as a gap over a period */
    LW_MEANS_MULTIPLE,  /* a whole number of times `unit`, or of times 1 if that is null */
    LW_MEANS_SQUARE,    /* at least the square of the distance */
    LW_MEANS_LENGTH,    /* at least the distance */
    LW_MEANS_BIN,       /* a LENGTH that has been rounded down to a whole number */
    LW_MEANS_EXCESS,    /* not positive only within the reach, as `r - h` */
    LW_MEANS_SHORTFALL, /* not negative only within it, as `h - r` */
    LW_MEANS_LOCAL,     /* zero beyond it */
    LW_MEANS_NEAR,      /* a test that is true only within the reach */
    LW_MEANS_FAR,       /* a test that is false only within it */
    LW_MEANS_ADDRESS, /* `offset` bytes into `var`, one of the nest's own variables; negative if not known */
    LW_MEANS_PARTS,   /* a struct or an array */
} lw_meaning_kind;

typedef struct lw_meaning lw_meaning;

typedef struct {
    const lw_var *var; /* null within a value */
    int64_t offset;
    const lw_type *type; /* a scalar */
    const lw_meaning *meaning;
} lw_slot;
typedef LW_VEC(lw_slot) lw_slots;

struct lw_meaning {
    const lw_expr *formula; /* may be null */
    unsigned varies;        /* with which indices the formula does */
    int nodes;              /* in the formula */
    /* Of a real that is not fixed: formulas, one of which it equals. Empty if there are none. */
    lw_exprs choices;

    lw_meaning_kind kind;
    lw_reach reach;
    bool is_absolute; /* GAP: it is not negative */
    /* GAP: how far it has been moved, which bounds its rounding. MULTIPLE: what moving by it adds to that. */
    int moves;
    const lw_expr *unit;               /* a NUMBER that has one and a scale is a gap over that */
    const lw_meaning *measure, *limit; /* EXCESS, SHORTFALL: the two whose difference it is */
    /* If not null, the square of the length in which a SQUARE or a LENGTH measures the distance. A NUMBER
     * that has one is a gap over that length. */
    const lw_expr *squared_scale;
    const lw_var *var;
    int64_t offset;
    lw_slots parts;
};

extern const lw_meaning lw_no_meaning;

const lw_meaning *lw_index_meaning(lw_arena *arena, const lw_var *stand_in, unsigned varies);
unsigned lw_indices_in(const lw_expr *formula);
bool lw_is_fixed(const lw_meaning *value); /* it has a formula in neither index */
bool lw_is_whole_constant(const lw_meaning *value, int64_t *number);
double lw_real_constant(const lw_expr *expr); /* NaN if it is no constant */
const lw_meaning *lw_whole_constant(lw_arena *arena, const lw_type *type, int64_t number);

/* The formula alone of a node like `expr` that has these operands. */
lw_meaning *lw_formula_like(lw_arena *arena, const lw_expr *expr, const lw_meaning *const *operands,
                            size_t count);
/* The whole meaning of a CAST, UNARY or BINARY node, or of the CALL of a maths function, likewise. */
const lw_meaning *lw_meaning_of(lw_arena *arena, const lw_expr *expr, const lw_meaning *const *operands,
                                size_t count);
/* What holds of a value that is one of these two, each of which comes with the reach of its path. */
const lw_meaning *lw_either_meaning(lw_arena *arena, const lw_meaning *a, const lw_reach *around_a,
                                    const lw_meaning *b, const lw_reach *around_b);
/* A gap after a loop that moves it until it has passed `threshold`, from the gap after one turn. */
const lw_meaning *lw_moved_until(lw_arena *arena, const lw_meaning *once, const lw_meaning *threshold);

#endif
