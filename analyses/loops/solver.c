#include "analyses/loops/solver.h"

#include "analyses/loops/search.h"

#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/val.h>

#include <string.h>

enum { OPERATIONS = 100000, WORK_FOR_A_LOOP = 4 * LW_MOST_WORK, MOST_MEMOS = 20000 };
enum { MOST_PIECES = 4, MOST_CASES = 10, MOST_ALTERNATIVES = 8, LONGEST_QUANTIFIED = 6000 };

typedef struct {
    lw_answer answer;
    long work;
} memo;

struct lw_solver {
    isl_ctx *isl;
    GHashTable *answers; /* from a set's text to its memo */
    long spent;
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
    solver->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    isl_options_set_on_error(solver->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(solver->isl, OPERATIONS);
    return lw_arena_adopt(arena, solver, free_solver);
}

void lw_solver_renew(lw_solver *solver)
{
    solver->spent = 0;
}

static bool is_spent(const lw_solver *solver)
{
    return solver->spent > WORK_FOR_A_LOOP;
}

/* Each question has a budget of its own too. */
static lw_question start(lw_solver *solver, lw_arena *arena, const char *set)
{
    isl_ctx_reset_error(solver->isl);
    isl_ctx_reset_operations(solver->isl);
    return lw_read_question(arena, set);
}

/* isl multiplies out the alternatives as it reads, and its budget does not stop that in time. */
static isl_set *read_quantified(lw_solver *solver, long *work, const char *set)
{
    int alternatives = 0;
    for (const char *at = set; (at = strstr(at, " or ")); at++)
        alternatives++;
    if (alternatives > MOST_ALTERNATIVES || strlen(set) > LONGEST_QUANTIFIED)
        return NULL;
    *work += 10 * (long)strlen(set);
    isl_set *points = isl_set_read_from_str(solver->isl, set);
    *work += points ? 0 : LW_MOST_WORK;
    return points;
}

static lw_answer decide(lw_solver *solver, long *work, const char *set)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_question question = start(solver, arena, set);
    if (question.formula)
        return lw_search(solver->isl, work, question);
    isl_set *points = read_quantified(solver, work, set);
    isl_bool is_empty = isl_set_is_empty(points);
    isl_set_free(points);
    return is_empty == isl_bool_error ? LW_GAVE_UP : is_empty ? LW_NO : LW_YES;
}

/* A remembered answer costs what it did at first, so that no verdict depends on the loops before it. */
lw_answer lw_solver_has_point(lw_solver *solver, const char *set)
{
    if (is_spent(solver))
        return LW_GAVE_UP;
    memo *known = g_hash_table_lookup(solver->answers, set);
    if (!known) {
        if (g_hash_table_size(solver->answers) >= MOST_MEMOS)
            g_hash_table_remove_all(solver->answers);
        known = g_new0(memo, 1);
        known->answer = decide(solver, &known->work, set);
        if (known->answer == LW_GAVE_UP)
            known->work = MAX(known->work, LW_MOST_WORK / 2);
        g_debug("%s: %s",
                known->answer == LW_GAVE_UP ? "gave up"
                : known->answer == LW_NO    ? "empty"
                                            : "has points",
                set);
        g_hash_table_insert(solver->answers, g_strdup(set), known);
    }
    solver->spent += known->work;
    return known->answer;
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
    long work = 0;
    bool found = question.formula && lw_search_small_point(solver->isl, &work, question, point);
    solver->spent += work;
    return found;
}

/* The set, or a wider one without divisions. Null if that has too many pieces. */
static isl_set *cover_of(lw_solver *solver, const char *set)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_question question = start(solver, arena, set);
    long work = 0;
    isl_set *cover = NULL;
    if (!is_spent(solver))
        cover = question.formula ? lw_search_cover(solver->isl, &work, question, MOST_CASES)
                                 : isl_set_remove_divs(read_quantified(solver, &work, set));
    solver->spent += work;
    return isl_set_coalesce(cover);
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
