#include "analyses/loops/search.h"

#include <isl/mat.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <string.h>

typedef struct {
    lw_arena *arena;
    isl_ctx *isl;
    long *work, most_work;
    int width;
    lw_wide *point;
    lw_formulas equalities, inequalities, choices; /* stacks of what the current case requires */
} search;

static void require(search *s, const lw_formula *formula)
{
    if (formula->kind == LW_FORMULA_ALL) {
        LW_EACH(part, formula->parts)
            require(s, *part);
        return;
    }
    lw_formulas *stack = formula->kind == LW_FORMULA_ANY    ? &s->choices
                         : formula->kind == LW_FORMULA_ZERO ? &s->equalities
                                                            : &s->inequalities;
    LW_PUSH(s->arena, *stack, formula);
}

static isl_mat *with_element(const search *s, isl_mat *matrix, int row, int column, lw_wide number)
{
    if (number == (int)number)
        return isl_mat_set_element_si(matrix, row, column, (int)number);
    lw_wide size = number < 0 ? -number : number;
    uint64_t chunks[] = {(uint64_t)size, (uint64_t)(size >> 64)};
    isl_val *value = isl_val_int_from_chunks(s->isl, 2, sizeof *chunks, chunks);
    return isl_mat_set_element_val(matrix, row, column, number < 0 ? isl_val_neg(value) : value);
}

static isl_mat *matrix_of(const search *s, const lw_formulas *constraints)
{
    isl_mat *matrix = isl_mat_alloc(s->isl, constraints->count, s->width);
    for (int row = 0; row < (int)constraints->count; row++)
        for (int column = 0; column < s->width; column++)
            matrix = with_element(s, matrix, row, column, constraints->items[row]->row[column]);
    return matrix;
}

static bool take_wide(isl_val *value, lw_wide *number)
{
    uint64_t chunks[2] = {0};
    bool fits = value && isl_val_n_abs_num_chunks(value, 4) <= 3;
    if (fits)
        isl_val_get_abs_num_chunks(value, sizeof *chunks, chunks);
    *number = ((lw_wide)chunks[1] << 64 | chunks[0]) * (fits ? isl_val_sgn(value) : 0);
    isl_val_free(value);
    return fits;
}

static isl_basic_set *current_case(const search *s)
{
    return isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(s->isl, 0, s->width - 1), matrix_of(s, &s->equalities),
        matrix_of(s, &s->inequalities), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
}

static lw_answer sample(search *s)
{
    if (*s->work > s->most_work)
        return LW_GAVE_UP;
    *s->work += 100 + (long)(s->equalities.count + s->inequalities.count) * s->width;
    isl_point *point = isl_basic_set_sample_point(current_case(s));
    isl_bool is_empty = isl_point_is_void(point);
    lw_answer answer = is_empty == isl_bool_error ? LW_GAVE_UP : is_empty ? LW_NO : LW_YES;
    s->point[0] = 1;
    for (int i = 1; answer == LW_YES && i < s->width; i++)
        if (!take_wide(isl_point_get_coordinate_val(point, isl_dim_set, i - 1), &s->point[i]))
            answer = LW_GAVE_UP;
    isl_point_free(point);
    return answer;
}

static lw_answer try_case(search *s, const lw_formula *formula);

/* A choice is off the stack while its options are tried, since an option may leave choices of its own. */
static lw_answer try_options(search *s, size_t index)
{
    const lw_formula *choice = s->choices.items[index];
    lw_answer answer = LW_NO;
    s->choices.items[index] = NULL;
    for (size_t i = 0; answer == LW_NO && i < choice->parts.count; i++)
        answer = try_case(s, choice->parts.items[i]);
    s->choices.items[index] = choice;
    return answer;
}

static lw_answer try_case(search *s, const lw_formula *formula)
{
    size_t equalities = s->equalities.count, inequalities = s->inequalities.count, choices = s->choices.count;
    require(s, formula);
    lw_answer answer = sample(s);
    for (size_t i = 0; answer == LW_YES && i < s->choices.count; i++)
        if (s->choices.items[i] && !lw_formula_holds(s->choices.items[i], s->point, s->width)) {
            answer = try_options(s, i);
            break;
        }
    s->equalities.count = equalities;
    s->inequalities.count = inequalities;
    s->choices.count = choices;
    return answer;
}

static search new_search(lw_arena *arena, isl_ctx *isl, long *work, int width)
{
    return (search){.arena = arena,
                    .isl = isl,
                    .work = work,
                    .most_work = LW_MOST_WORK,
                    .width = width,
                    .point = LW_NEW_ARRAY(arena, lw_wide, width)};
}

lw_answer lw_search(isl_ctx *isl, long *work, lw_question question)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = new_search(arena, isl, work, question.width);
    return try_case(&s, question.formula);
}

static lw_formula *new_constraint(const search *s, const lw_wide *row)
{
    lw_formula *constraint = LW_NEW(s->arena, lw_formula);
    *constraint = (lw_formula){.kind = LW_FORMULA_NONNEGATIVE, .row = row};
    return constraint;
}

/* That sign * variable >= least. */
static lw_formula *bound(const search *s, int column, int sign, lw_wide least)
{
    lw_wide *row = LW_NEW_ARRAY(s->arena, lw_wide, s->width);
    row[0] = -least;
    row[column] = sign;
    return new_constraint(s, row);
}

/* Takes the point that the search finds into `best`, if there is one. */
static bool improves(search *s, const lw_formula *formula, lw_wide *best)
{
    isl_ctx_reset_operations(s->isl);
    bool found = try_case(s, formula) == LW_YES;
    if (found)
        memcpy(best, s->point, s->width * sizeof *best);
    return found;
}

/* Moves one variable of `best` as near to 0 as it can go, from above if it can be there, and keeps it so. */
static void minimize(search *s, int column, lw_wide *best)
{
    int sign = best[column] >= 0 || improves(s, bound(s, column, 1, 0), best) ? 1 : -1;
    require(s, bound(s, column, sign, 0));
    for (lw_wide least = 0; least < sign * best[column];) {
        lw_wide probe = MIN(2 * least, (least + sign * best[column] - 1) / 2);
        if (!improves(s, bound(s, column, -sign, -probe), best))
            least = probe + 1;
    }
    lw_formula *fixed = bound(s, column, 1, best[column]);
    fixed->kind = LW_FORMULA_ZERO;
    require(s, fixed);
}

bool lw_search_small_point(isl_ctx *isl, long *work, lw_question question, int64_t *point)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = new_search(arena, isl, work, question.width);
    lw_wide *best = LW_NEW_ARRAY(arena, lw_wide, s.width);
    if (!improves(&s, question.formula, best))
        return false;
    require(&s, question.formula);
    for (int i = 0; i < question.coordinates; i++) {
        if (*work <= LW_MOST_WORK)
            minimize(&s, i + 1, best);
        if (best[i + 1] < -(lw_wide)UINT32_MAX || best[i + 1] > UINT32_MAX)
            return false;
        point[i] = (int64_t)best[i + 1];
    }
    return true;
}

/* The convex part of a formula that has the point which was just found. */
static isl_basic_set *case_around(const search *found, const lw_formula *formula)
{
    search s = new_search(found->arena, found->isl, found->work, found->width);
    require(&s, formula);
    for (size_t i = 0; i < s.choices.count; i++) {
        const lw_formulas *options = &s.choices.items[i]->parts;
        size_t met = 0;
        while (met < options->count && !lw_formula_holds(options->items[met], found->point, s.width))
            met++;
        if (met < options->count)
            require(&s, options->items[met]);
    }
    return current_case(&s);
}

/* Adds, for each row of the matrix, the option that sign * row < 0. */
static bool add_violations(const search *s, lw_formula *any, isl_mat *matrix, int sign)
{
    bool fits = matrix != NULL;
    for (int i = 0; fits && i < isl_mat_rows(matrix); i++) {
        lw_wide *row = LW_NEW_ARRAY(s->arena, lw_wide, s->width);
        for (int column = 0; column < isl_mat_cols(matrix); column++) {
            fits &= take_wide(isl_mat_get_element_val(matrix, i, column), &row[column]);
            row[column] *= -sign;
        }
        row[0]--;
        LW_PUSH(s->arena, any->parts, new_constraint(s, row));
    }
    return fits;
}

static bool exclude(search *s, isl_basic_set *piece)
{
    lw_formula *outside = LW_NEW(s->arena, lw_formula);
    outside->kind = LW_FORMULA_ANY;
    isl_mat *equalities =
        isl_basic_set_equalities_matrix(piece, isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
    isl_mat *inequalities =
        isl_basic_set_inequalities_matrix(piece, isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
    bool fits = add_violations(s, outside, inequalities, 1) && add_violations(s, outside, equalities, 1) &&
                add_violations(s, outside, equalities, -1);
    isl_mat_free(equalities);
    isl_mat_free(inequalities);
    require(s, outside);
    return fits;
}

isl_set *lw_search_cover(isl_ctx *isl, long *work, lw_question question, int most)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = new_search(arena, isl, work, question.width);
    s.most_work /= 6; /* a cover makes a guard, which is of no use unless it is simple */
    isl_set *cover = isl_set_empty(isl_space_set_alloc(isl, 0, question.coordinates));
    lw_answer answer = LW_YES;
    while (cover && (answer = try_case(&s, question.formula)) == LW_YES && most-- > 0) {
        isl_basic_set *piece =
            isl_basic_set_project_out(case_around(&s, question.formula), isl_dim_set, question.coordinates,
                                      s.width - 1 - question.coordinates);
        piece = isl_basic_set_remove_redundancies(isl_basic_set_remove_divs(piece));
        if (!exclude(&s, piece))
            piece = isl_basic_set_free(piece);
        cover = isl_set_union(cover, isl_set_from_basic_set(piece));
    }
    return answer == LW_NO ? cover : isl_set_free(cover);
}
