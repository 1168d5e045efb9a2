#include "analyses/loops/search.h"

#include <isl/mat.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

typedef struct {
    lw_arena *arena;
    isl_ctx *isl;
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

static lw_answer sample(search *s)
{
    isl_point *point = isl_basic_set_sample_point(isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(s->isl, 0, s->width - 1), matrix_of(s, &s->equalities),
        matrix_of(s, &s->inequalities), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div));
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

lw_answer lw_search(isl_ctx *isl, const lw_formula *formula, int width, lw_wide *point)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = {.arena = arena, .isl = isl, .width = width, .point = point};
    return try_case(&s, formula);
}
