/* Symbolic values. A term is a polynomial with integer coefficients over atoms, and stands for the exact
 * mathematical value of an integer or an address. A value of any other type is a single atom, and a condition
 * is a term that is 0 or 1. Terms are interned in a table, so equal terms are the same pointer.
 *
 * Every term has a depth: that of the innermost loop from one iteration of which to the next it may change.
 * Depth 0 is invariant. A term that grows too large turns into an unknown of the same depth. */
#ifndef LW_ANALYSES_LOOPS_TERMS_H
#define LW_ANALYSES_LOOPS_TERMS_H

#include "ir/ir.h"

typedef struct lw_terms lw_terms;
typedef struct lw_term lw_term;

typedef enum {
    LW_ATOM_VAR,     /* the value that the variable `key` has on entry */
    LW_ATOM_ADDRESS, /* of the variable `key` */
    LW_ATOM_COUNTER, /* the number of the iteration of the level `key` */
    LW_ATOM_LOAD,    /* from the address operands[0], which the loop never writes */
    LW_ATOM_UNKNOWN, /* told from others by `key` and its operands */
    LW_ATOM_APPLY,   /* the pure operation `source` on the operands, or `source` itself if there are none */
    LW_ATOM_DIV,     /* as in C */
    LW_ATOM_MOD,
    LW_ATOM_MIN,
    LW_ATOM_MAX,
    LW_ATOM_SELECT, /* operands[0] ? operands[1] : operands[2] */
    LW_ATOM_WRAP,   /* operands[0] converted to the integer `type` */
    LW_ATOM_NONNEGATIVE,
    LW_ATOM_ZERO,
    LW_ATOM_NOT,
    LW_ATOM_AND,
    LW_ATOM_OR,
} lw_atom_kind;

enum { LW_MAX_OPERANDS = 3, LW_MAX_DEGREE = 5, LW_MOST_MONOMIALS = 48 };

typedef struct {
    lw_atom_kind kind;
    const lw_type *type;
    const void *key;
    const lw_term *operands[LW_MAX_OPERANDS];
    int depth;
    const lw_expr *source; /* also, of a LOAD or an UNKNOWN, the first expression that had this value */
    /* Of a VAR or an UNKNOWN: what the code before the loop says that it equals, in another table. */
    const lw_term *definition;
    /* Set by the table. */
    uint32_t id;
    const lw_term *term;
} lw_atom;

typedef struct {
    int64_t coefficient;
    int degree;
    const lw_atom *atoms[LW_MAX_DEGREE]; /* ordered by id */
} lw_monomial;

struct lw_term {
    lw_terms *table;
    int64_t constant;
    size_t count;
    const lw_monomial *items; /* highest degree first */
    int depth;
    int size;           /* its atoms, counted as in a tree */
    bool from_data;     /* it varies with something other than the counters */
    double least, most; /* by types and signs alone; they may be infinite */
};

typedef LW_VEC(const lw_term *) lw_term_list;

/* One loop of a nest. */
typedef struct lw_level {
    const lw_stmt *stmt; /* null for the bytes that a library call goes through */
    const struct lw_level *parent;
    int depth;
    const lw_term *counter;
    const lw_term *trips; /* the counter stays below it; null if nothing bounds it */
    const lw_term *runs;  /* the same as a condition, in the form that suits the solver */
    bool is_exact;        /* it makes all those trips */
    const lw_var *index;  /* the variable that its test reads, and its value at the start of an iteration */
    const lw_term *index_value;
} lw_level;

/* ---- Polynomials: terms.c ---- */

lw_terms *lw_terms_new(lw_arena *arena);
const lw_term *lw_term_constant(lw_terms *table, int64_t value);
const lw_term *lw_term_of(lw_terms *table, lw_atom atom);
/* A value that equals no other. */
const lw_term *lw_term_unknown(lw_terms *table, const lw_type *type, int depth, const lw_expr *source);
/* The monomial's atoms alone, without its coefficient. */
const lw_term *lw_term_factors(const lw_term *term, const lw_monomial *monomial);

const lw_term *lw_term_add(const lw_term *a, const lw_term *b);
const lw_term *lw_term_sub(const lw_term *a, const lw_term *b);
const lw_term *lw_term_mul(const lw_term *a, const lw_term *b);
const lw_term *lw_term_plus(const lw_term *a, int64_t amount);
const lw_term *lw_term_times(const lw_term *a, int64_t factor);

bool lw_term_is(const lw_term *term, int64_t value);
const lw_atom *lw_term_atom(const lw_term *term);                  /* null unless it is just one atom */
const lw_atom *lw_term_as(const lw_term *term, lw_atom_kind kind); /* the same, if it is of that kind */
const lw_atom *lw_term_base(const lw_term *address);               /* its pointer atom, or null */
const lw_term *lw_slot_of(const lw_atom *load);                    /* how far past its base a LOAD reads */
int64_t lw_term_content(const lw_term *term); /* the coefficients' greatest common divisor; 0 if none */
int64_t lw_gcd(int64_t a, int64_t b);

/* Writes `term` as quotient * divisor + remainder, with as much as goes in the quotient. */
void lw_term_divide(const lw_term *term, const lw_term *divisor, const lw_term **quotient,
                    const lw_term **remainder);
/* Writes `term` as slope * atom + rest. Fails if either would still mention the atom. */
bool lw_term_linear(const lw_term *term, const lw_atom *atom, const lw_term **slope, const lw_term **rest);

/* The first atom, at any depth of nesting, that passes `test`. */
const lw_atom *lw_term_find(const lw_term *term, bool (*test)(const lw_atom *atom, const void *data),
                            const void *data);
bool lw_term_mentions(const lw_term *term, const lw_atom *atom);

/* ---- Operations that make atoms, and simplify where they can: operations.c ---- */

extern const lw_type lw_type_condition;

void lw_type_range(const lw_type *type, double *least, double *most);

const lw_term *lw_term_div(const lw_term *a, const lw_term *b, const lw_type *type);
const lw_term *lw_term_mod(const lw_term *a, const lw_term *b, const lw_type *type);
const lw_term *lw_term_min(const lw_term *a, const lw_term *b);
const lw_term *lw_term_max(const lw_term *a, const lw_term *b);
const lw_term *lw_term_select(const lw_term *test, const lw_term *yes, const lw_term *no,
                              const lw_type *type);
const lw_term *lw_term_wrap(const lw_term *term, const lw_type *type);
/* Drops the conversions, to types of at least `size` bytes, of the term's atoms that are deeper than `depth`.
 * The result is the same modulo that width. */
const lw_term *lw_term_unwrap(const lw_term *term, int64_t size, int depth);
const lw_term *lw_term_as_integer(const lw_term *address);
/* Whether a conversion in it may give more than a long holds, which is what entry expressions compute in. */
bool lw_term_may_be_huge(const lw_term *term);

const lw_term *lw_term_at_least(const lw_term *a, const lw_term *b);
const lw_term *lw_term_less(const lw_term *a, const lw_term *b);
const lw_term *lw_term_equal(const lw_term *a, const lw_term *b);
const lw_term *lw_term_truth(const lw_term *term); /* term != 0 */
const lw_term *lw_term_not(const lw_term *a);
const lw_term *lw_term_and(const lw_term *a, const lw_term *b);
const lw_term *lw_term_or(const lw_term *a, const lw_term *b);

/* Replaces each atom for which `replace` returns a term, at any depth of nesting. */
const lw_term *lw_term_rewrite(const lw_term *term,
                               const lw_term *(*replace)(const lw_atom *atom, void *data), void *data);
const lw_term *lw_term_substitute(const lw_term *term, const lw_term *atom, const lw_term *value);

/* ---- Bounds: bounds.c ---- */

/* A term no deeper than `depth` that is at least (`upper`) or at most `term`, in every iteration of `level`
 * and of the levels around it. Null if there is none. `level` may be null. */
const lw_term *lw_term_bound(const lw_term *term, bool upper, int depth, const lw_level *level);
/* A term that is at least (`upper`) or at most `term` wherever the condition holds, and whose bound is
 * tighter if the condition cuts off an edge: `i - 1` is at least 0 under `i > 0`. */
const lw_term *lw_term_within(const lw_term *term, bool upper, const lw_term *condition,
                              const lw_level *level);
/* A bound over all the loops, where `cut` is what lw_term_within has made of `term`. */
const lw_term *lw_term_bound_as_cut(const lw_term *term, const lw_term *cut, bool upper,
                                    const lw_level *level);
/* Whether the term is never negative while `level` runs, by cheap reasoning. */
bool lw_term_is_nonnegative(const lw_term *term, const lw_level *level);
/* The term with the constants that its variables are known to hold in their place. */
const lw_term *lw_term_resolve(const lw_term *term);

#endif
