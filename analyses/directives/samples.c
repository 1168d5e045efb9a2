#include "analyses/directives/samples.h"

#include <string.h>

lw_value lw_known(int64_t number)
{
    lw_value value = {0};
    for (int i = 0; i < LW_SAMPLES; i++)
        value.in[i] = number;
    return value;
}

/* Any two unknowns that are made close in time stand in both orders. The first sample is shown to people. */
lw_value lw_new_unknown(uint32_t *count, bool from_data)
{
    int64_t id = ++*count;
    return (lw_value){{100 * (1 + (id - 1) % 29), 3001 - 7 * (id % 389), 211 + id * 613 % 1777,
                       257 + id * id * 331 % 2039, 1024 + 64 * (id * 11 % 31)},
                      {*count},
                      .from_data = from_data};
}

bool lw_is_known(const lw_value *value)
{
    return !value->sources[0];
}

bool lw_same_value(const lw_value *a, const lw_value *b)
{
    return a->block == b->block && memcmp(a->in, b->in, sizeof a->in) == 0 &&
           memcmp(a->sources, b->sources, sizeof a->sources) == 0;
}

static size_t count_sources(const lw_value *value)
{
    size_t count = 0;
    while (count < LW_MOST_SOURCES && value->sources[count])
        count++;
    return count;
}

/* False if there are too many. */
static bool add_sources(lw_value *to, const lw_value *from)
{
    to->from_data |= from->from_data;
    to->is_toss |= from->is_toss;
    for (size_t i = 0; i < count_sources(from); i++) {
        size_t count = count_sources(to), at = 0;
        while (at < count && to->sources[at] < from->sources[i])
            at++;
        if (at < count && to->sources[at] == from->sources[i])
            continue;
        if (count == LW_MOST_SOURCES)
            return false;
        memmove(to->sources + at + 1, to->sources + at, (count - at) * sizeof *to->sources);
        to->sources[at] = from->sources[i];
    }
    return true;
}

static int64_t apply(lw_op op, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    bool divides = b != 0 && b != -1;
    const int64_t results[] = {
        [LW_OP_ADD] = (int64_t)(x + y),
        [LW_OP_SUB] = (int64_t)(x - y),
        [LW_OP_MUL] = (int64_t)(x * y),
        [LW_OP_DIV] = divides ? a / b : (int64_t)(x * y),
        [LW_OP_MOD] = divides ? a % b : 0,
        [LW_OP_SHL] = (int64_t)(x << (y % 64)),
        [LW_OP_SHR] = a >> (y % 64),
        [LW_OP_BIT_AND] = a & b,
        [LW_OP_BIT_OR] = a | b,
        [LW_OP_BIT_XOR] = a ^ b,
        [LW_OP_LT] = a<b, [LW_OP_LE] = a <= b, [LW_OP_GT] = a> b,
        [LW_OP_GE] = a >= b,
        [LW_OP_EQ] = a == b,
        [LW_OP_NE] = a != b,
        [LW_OP_AND] = a && b,
        [LW_OP_OR] = a || b,
        [LW_OP_COMMA] = b,
    };
    return results[op];
}

lw_value lw_compute(uint32_t *count, lw_op op, lw_value a, lw_value b)
{
    lw_value result = a;
    /* No input is large enough to be a shift's count. */
    bool is_shift = (op == LW_OP_SHL || op == LW_OP_SHR) && !lw_is_known(&b);
    if (is_shift || !add_sources(&result, &b)) {
        result = lw_new_unknown(count, true);
        result.block = a.block;
        return result;
    }
    for (int i = 0; i < LW_SAMPLES; i++)
        result.in[i] = apply(op, a.in[i], b.in[i]);
    if ((op == LW_OP_EQ || op == LW_OP_NE) && !lw_is_known(&result))
        result.is_toss |= !lw_same_value(&a, &b);
    return result;
}

lw_value lw_select_value(uint32_t *count, const lw_value *test, lw_value yes, lw_value no)
{
    lw_value result = yes;
    if (lw_same_value(&yes, &no))
        return yes;
    if (test->is_toss || yes.block != no.block || !add_sources(&result, &no) || !add_sources(&result, test)) {
        result = lw_new_unknown(count, true);
        result.block = yes.block == no.block ? yes.block : NULL;
        return result;
    }
    for (int i = 0; i < LW_SAMPLES; i++)
        result.in[i] = test->in[i] ? yes.in[i] : no.in[i];
    return result;
}

static lw_truth verdict_of(int holds)
{
    return holds == LW_SAMPLES ? LW_ALWAYS : holds ? LW_PERHAPS : LW_NEVER;
}

lw_truth lw_truth_of(const lw_value *test)
{
    int holds = 0;
    for (int i = 0; i < LW_SAMPLES; i++)
        holds += test->in[i] != 0;
    return test->is_toss || test->from_data ? LW_PERHAPS : verdict_of(holds);
}

static bool are_alike(const lw_value *a, const lw_value *b)
{
    return memcmp(a->sources, b->sources, sizeof a->sources) == 0;
}

static bool is_zero(const lw_value *value)
{
    return lw_is_known(value) && value->in[0] == 0;
}

lw_truth lw_is_below(const lw_value *a, const lw_value *b)
{
    int holds = 0;
    for (int i = 0; i < LW_SAMPLES; i++)
        holds += a->in[i] < b->in[i];
    bool has_data = a->from_data || b->from_data;
    return has_data && !are_alike(a, b) && !is_zero(a) && !is_zero(b) ? LW_PERHAPS : verdict_of(holds);
}

bool lw_is_surely_below(const lw_value *a, const lw_value *b)
{
    lw_value both = *a;
    bool is_nested = add_sources(&both, b) && (are_alike(&both, a) || are_alike(&both, b)) &&
                     !both.from_data && (is_zero(a) || (!lw_is_known(a) && !lw_is_known(b)));
    return (are_alike(a, b) || is_nested) && lw_is_below(a, b) == LW_ALWAYS;
}
