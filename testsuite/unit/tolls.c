/* How many small runs the runtime finds beside each one that would gain. */
#include "runtime/run.h"

#include "unit.h"

#include <stdlib.h>

void *lw_resized(void *block, size_t size)
{
    return realloc(block, size);
}

typedef struct {
    lw_history history;
    lw_account account;
    lw_tiny_passes passes;
    lw_class_use use;
} loop;

static lw_history *using(loop *each, int class_number, bool is_written)
{
    each->use = (lw_class_use){class_number, is_written};
    each->history.uses.items = &each->use;
    each->history.uses.count = 1;
    each->history.account = &each->account;
    each->account.passes = &each->passes;
    return &each->history;
}

static void only_small_loops_that_would_move_its_data_count(void **state)
{
    (void)state;
    static loop large, writer, reader, stranger;
    assert_float_equal(lw_small_runs_beside(using(&large, 0, false), true), LW_MANY_SMALL_RUNS, 0);
    for (int step = 0; step < 300; step++) {
        assert_float_equal(lw_small_runs_beside(using(&writer, 0, true), false), 0, 0);
        writer.passes.lw_used++;
        lw_small_runs_beside(using(&reader, 0, false), false);
        lw_small_runs_beside(using(&stranger, 1, true), false);
        assert_float_equal(lw_small_runs_beside(&large.history, true), 2, 0);
    }
}

static void loops_that_gain_share_the_small_ones_and_forget_those_of_the_past(void **state)
{
    (void)state;
    static loop first, second, small;
    double beside = 0;
    for (int step = 0; step < 200; step++) {
        lw_small_runs_beside(using(&small, 2, true), false);
        lw_small_runs_beside(using(&second, 2, true), true);
        beside = lw_small_runs_beside(using(&first, 2, true), true);
    }
    assert_float_equal(beside, 0.5, 0);
    for (int step = 0; step < 200; step++)
        beside = lw_small_runs_beside(&first.history, true);
    assert_float_equal(beside, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_small_loops_that_would_move_its_data_count),
        cmocka_unit_test(loops_that_gain_share_the_small_ones_and_forget_those_of_the_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
