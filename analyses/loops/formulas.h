/* The solver's questions as trees. isl's own reader multiplies out every `or` as it goes and tests each
 * product for points, which takes many times longer than a search that splits only where it must. */
#ifndef LW_ANALYSES_LOOPS_FORMULAS_H
#define LW_ANALYSES_LOOPS_FORMULAS_H

#include "base/arena.h"

__extension__ typedef __int128 lw_wide;

typedef struct lw_formula lw_formula;
typedef LW_VEC(const lw_formula *) lw_formulas;

/* A row has a constant and then a coefficient for each variable. A point has a 1 and then their values. */
struct lw_formula {
    enum { LW_FORMULA_ALL, LW_FORMULA_ANY, LW_FORMULA_ZERO, LW_FORMULA_NONNEGATIVE } kind;
    lw_formulas parts;  /* ALL and ANY */
    const lw_wide *row; /* the others */
};

typedef struct {
    const lw_formula *formula; /* null if the text has a quantifier inside, which only isl can read */
    int coordinates;           /* the first variables; the others are quantified, or stand for quotients */
    int width;                 /* of a row */
} lw_question;

/* Reads "{ [v0, v1] : ... }" or "{ [v0] : exists (v1 : ...) }". */
lw_question lw_read_question(lw_arena *arena, const char *set);
/* Also false where the arithmetic would overflow. */
bool lw_formula_holds(const lw_formula *formula, const lw_wide *point, int width);

#endif
