#include "analyses/loops/solver.h"

#include "analyses/loops/search.h"

#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/val.h>

enum { OPERATIONS = 400000, MOST_PIECES = 4, MOST_CASES = 10 };

struct lw_solver {
    isl_ctx *isl;
    GHashTable *answers; /* from a set's text to its lw_answer, plus one */
};

static void free_solver(void *data)
{
    lw_solver *solver = data;
    g_hash_table_unref(solver->answers);
    isl_ctx_free(solver->isl);
}

lw_solver *lw_solver_new(lw_arena *arena)
{
    lw_solver *solver = LW_NEW(arena, lw_solver);
    solver->isl = isl_ctx_alloc();
    solver->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    isl_options_set_on_error(solver->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(solver->isl, OPERATIONS);
    return lw_arena_adopt(arena, solver, free_solver);
}

/* Each question has its own budget. */
static lw_question start(lw_solver *solver, lw_arena *arena, const char *set)
{
    isl_ctx_reset_error(solver->isl);
    isl_ctx_reset_operations(solver->isl);
    return lw_read_question(arena, set);
}

static lw_answer decide(lw_solver *solver, const char *set)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_question question = start(solver, arena, set);
    if (question.formula)
        return lw_search(solver->isl, question);
    isl_set *points = isl_set_read_from_str(solver->isl, set);
    isl_bool is_empty = isl_set_is_empty(points);
    isl_set_free(points);
    return is_empty == isl_bool_error ? LW_GAVE_UP : is_empty ? LW_NO : LW_YES;
}

lw_answer lw_solver_has_point(lw_solver *solver, const char *set)
{
    int known = GPOINTER_TO_INT(g_hash_table_lookup(solver->answers, set));
    if (known)
        return (lw_answer)(known - 1);
    lw_answer answer = decide(solver, set);
    g_debug("%s: %s", answer == LW_GAVE_UP ? "gave up" : answer == LW_NO ? "empty" : "has points", set);
    g_hash_table_insert(solver->answers, g_strdup(set), GINT_TO_POINTER(answer + 1));
    return answer;
}

static bool take_integer(isl_val *value, int64_t *number)
{
    bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_n_abs_num_chunks(value, 4) <= 1;
    *number = fits ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return fits;
}

bool lw_solver_small_point(lw_solver *solver, const char *set, int64_t *point)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_question question = start(solver, arena, set);
    return question.formula && lw_search_small_point(solver->isl, question, point);
}

/* The set, or a wider one without divisions. Null if that has too many pieces. */
static isl_set *cover_of(lw_solver *solver, const char *set)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_question question = start(solver, arena, set);
    return isl_set_coalesce(question.formula ? lw_search_cover(solver->isl, question, MOST_CASES)
                                             : isl_set_remove_divs(isl_set_read_from_str(solver->isl, set)));
}

typedef struct {
    const lw_term *const *coordinates;
    const lw_term *outside_all, *outside_piece;
} complement;

static isl_stat negate_constraint(isl_constraint *constraint, void *data)
{
    complement *c = data;
    lw_terms *table = c->coordinates[0]->table;
    int64_t number = 0;
    bool fits = take_integer(isl_constraint_get_constant_val(constraint), &number);
    const lw_term *total = lw_term_constant(table, number), *zero = lw_term_constant(table, 0);
    for (int i = 0; i < isl_constraint_dim(constraint, isl_dim_set); i++) {
        fits &= take_integer(isl_constraint_get_coefficient_val(constraint, isl_dim_set, i), &number);
        total = lw_term_add(total, lw_term_times(c->coordinates[i], number));
    }
    const lw_term *holds =
        isl_constraint_is_equality(constraint) ? lw_term_equal(total, zero) : lw_term_at_least(total, zero);
    if (fits)
        c->outside_piece = lw_term_or(c->outside_piece, lw_term_not(holds));
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat negate_piece(isl_basic_set *piece, void *data)
{
    complement *c = data;
    c->outside_piece = lw_term_constant(c->coordinates[0]->table, 0);
    isl_stat status = isl_basic_set_foreach_constraint(piece, negate_constraint, c);
    c->outside_all = lw_term_and(c->outside_all, c->outside_piece);
    isl_basic_set_free(piece);
    return status;
}

const lw_term *lw_solver_outside(lw_solver *solver, const char *set, const char *known,
                                 const lw_term *const *coordinates)
{
    isl_set *points = cover_of(solver, set), *given = points ? cover_of(solver, known) : NULL;
    if (given)
        points = isl_set_coalesce(isl_set_remove_divs(isl_set_gist(points, given)));
    complement c = {coordinates, lw_term_constant(coordinates[0]->table, 1), NULL};
    bool is_short = points && isl_set_n_basic_set(points) <= MOST_PIECES &&
                    isl_set_foreach_basic_set(points, negate_piece, &c) == isl_stat_ok;
    isl_set_free(points);
    return is_short ? c.outside_all : NULL;
}
