/* The bytecode's C interface: long loops, who owns the data, and what a failure leaves. */
#include "arrays/include/loopwright/bytecode.h"
#include "base/paths.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { COUNT = 100, BYTES = COUNT * sizeof(double) };

static lw_bc_operand view(lw_bc_base *base, int64_t offset, int64_t count)
{
    return (lw_bc_operand){base, 1, offset, .shape = {count}, .strides = {1}};
}

static lw_bc_operand fresh(lw_bc_engine *engine, int64_t count)
{
    return view(lw_bc_new_base(engine, LW_BC_FLOAT64, count), 0, count);
}

static lw_bc_operand number(double value)
{
    return (lw_bc_operand){.type = LW_BC_FLOAT64, .real = value};
}

static bool record(lw_bc_engine *engine, lw_bc_op op, const lw_bc_operand *out, const lw_bc_operand *first,
                   const lw_bc_operand *second)
{
    return lw_bc_record(engine, &(lw_bc_instruction){op, LW_BC_FLOAT64, 0, {out, first, second}});
}

static const double *values_of(lw_bc_engine *engine, const lw_bc_operand *whole)
{
    const double *values = lw_bc_share(engine, whole->base, LW_BC_HOST, LW_BC_READ);
    assert_non_null(values);
    return values;
}

/* Each step shifts the array by one, and adds its own number. */
static void take_steps(lw_bc_engine *engine, const lw_bc_operand *x, int steps)
{
    lw_bc_operand earlier = view(x->base, 0, COUNT - 1), later = view(x->base, 1, COUNT - 1);
    for (int step = 0; step < steps; step++) {
        lw_bc_operand sum = fresh(engine, COUNT - 1), added = number(step);
        assert_true(record(engine, LW_BC_ADD, &sum, &earlier, &added));
        assert_true(record(engine, LW_BC_COPY, &later, &sum, NULL));
        lw_bc_free(engine, sum.base);
    }
}

static void a_loop_that_never_reads_compiles_once_and_holds_no_more(G_GNUC_UNUSED void **state)
{
    enum { STEPS = 100000 };
    lw_bc_engine *engine = lw_bc_open("cpu");
    lw_bc_operand x = fresh(engine, COUNT), zero = number(0);
    assert_true(record(engine, LW_BC_COPY, &x, &zero, NULL));
    take_steps(engine, &x, 1000);
    lw_bc_counters early = lw_bc_counters_of(engine);
    take_steps(engine, &x, STEPS);
    assert_true(values_of(engine, &x)[2] == (STEPS - 1) + (STEPS - 2));
    lw_bc_counters late = lw_bc_counters_of(engine);
    assert_true(early.batches > 0 && late.batches > 50 * early.batches);
    assert_int_equal(late.compilations, early.compilations);
    assert_int_equal(late.most_bytes_held, early.most_bytes_held);
    lw_bc_close(engine);
}

static void a_long_batch_is_cut_where_its_large_temporaries_have_died(G_GNUC_UNUSED void **state)
{
    lw_bc_engine *engine = lw_bc_open("cpu");
    lw_bc_operand x = fresh(engine, COUNT), one = number(1);
    lw_bc_operand column = {x.base, 2, .shape = {COUNT, 1}, .strides = {1, 0}};
    assert_true(record(engine, LW_BC_COPY, &x, &one, NULL));
    for (int step = 0; step < 200; step++) {
        lw_bc_operand pairs = {lw_bc_new_base(engine, LW_BC_FLOAT64, (int64_t)COUNT * COUNT), 2,
                               .shape = {COUNT, COUNT}, .strides = {COUNT, 1}};
        lw_bc_operand least = fresh(engine, COUNT);
        assert_true(record(engine, LW_BC_MAXIMUM, &pairs, &column, &x));
        for (int k = 0; k < 4; k++)
            assert_true(record(engine, LW_BC_ADD, &pairs, &pairs, &one));
        assert_true(
            lw_bc_record(engine, &(lw_bc_instruction){LW_BC_MIN, LW_BC_FLOAT64, 2, {&least, &pairs}}));
        lw_bc_free(engine, pairs.base);
        assert_true(record(engine, LW_BC_COPY, &x, &least, NULL));
        lw_bc_free(engine, least.base);
    }
    assert_true(values_of(engine, &x)[7] == 801);
    assert_true(lw_bc_counters_of(engine).batches > 3);
    assert_true(lw_bc_counters_of(engine).most_bytes_held < 4 * (size_t)BYTES);
    lw_bc_close(engine);
}

static void fresh_data_do_not_pile_up(G_GNUC_UNUSED void **state)
{
    enum { LARGE = 4 << 20, STEPS = 40 };
    lw_bc_engine *engine = lw_bc_open("cpu");
    lw_bc_operand total = fresh(engine, 1), zero = number(0);
    assert_true(record(engine, LW_BC_COPY, &total, &zero, NULL));
    for (int step = 0; step < STEPS; step++) {
        lw_bc_operand first = view(fresh(engine, LARGE).base, 0, 1);
        *(double *)lw_bc_share(engine, first.base, LW_BC_HOST, LW_BC_UPDATE) = 2;
        assert_true(record(engine, LW_BC_ADD, &total, &total, &first));
        lw_bc_free(engine, first.base);
    }
    assert_true(*values_of(engine, &total) == 2 * STEPS);
    assert_true(lw_bc_counters_of(engine).most_bytes_held < 12 * sizeof(double) * LARGE);
    lw_bc_close(engine);
}

static void data_move_only_when_the_other_side_needs_them(G_GNUC_UNUSED void **state)
{
    lw_bc_engine *engine = lw_bc_open("emulated");
    lw_bc_operand x = fresh(engine, COUNT), half = view(x.base, 0, COUNT / 2), two = number(2);
    double *host = lw_bc_share(engine, x.base, LW_BC_HOST, LW_BC_OVERWRITE);
    for (int k = 0; k < COUNT; k++)
        host[k] = k;
    for (int round = 0; round < 3; round++)
        assert_true(record(engine, LW_BC_MULTIPLY, &half, &half, &two) && lw_bc_flush(engine));
    assert_false(lw_bc_is_valid_on(x.base, LW_BC_HOST));
    assert_ptr_equal(values_of(engine, &x), host);
    assert_true(values_of(engine, &x)[3] == 24 && host[COUNT - 1] == COUNT - 1);
    assert_int_equal(lw_bc_counters_of(engine).bytes_to_device, BYTES);
    assert_int_equal(lw_bc_counters_of(engine).bytes_to_host, BYTES);

    lw_bc_loan loan;
    assert_true(lw_bc_lend(engine, x.base, &loan) && loan.is_valid_on_host && loan.is_valid_on_device);
    ((double *)loan.device)[3] = -1;
    lw_bc_take_back(x.base, false, true);
    assert_true(values_of(engine, &x)[3] == -1);

    assert_non_null(lw_bc_share(engine, x.base, LW_BC_HOST, LW_BC_UPDATE));
    assert_true(record(engine, LW_BC_DISCARD, &x, NULL, NULL));
    assert_true(record(engine, LW_BC_MULTIPLY, &half, &half, &two) && lw_bc_flush(engine));
    assert_int_equal(lw_bc_counters_of(engine).bytes_to_device, BYTES);
    lw_bc_close(engine);
}

static void a_small_batch_stays_with_its_data(G_GNUC_UNUSED void **state)
{
    g_setenv("LW_GPU_FROM", "1000", true);
    lw_bc_engine *engine = lw_bc_open("emulated");
    g_unsetenv("LW_GPU_FROM");
    lw_bc_operand x = fresh(engine, COUNT), two = number(2);
    assert_true(record(engine, LW_BC_COPY, &x, &two, NULL) && lw_bc_flush(engine));
    assert_false(lw_bc_is_valid_on(x.base, LW_BC_DEVICE));
    assert_non_null(lw_bc_share(engine, x.base, LW_BC_DEVICE, LW_BC_UPDATE));
    assert_true(record(engine, LW_BC_MULTIPLY, &x, &x, &two) && lw_bc_flush(engine));
    assert_false(lw_bc_is_valid_on(x.base, LW_BC_HOST));
    assert_true(values_of(engine, &x)[0] == 4);
    lw_bc_close(engine);
}

static void what_a_failed_batch_was_to_write_cannot_be_read(G_GNUC_UNUSED void **state)
{
    lw_bc_engine *engine = lw_bc_open("cpu");
    lw_bc_operand x = fresh(engine, COUNT), kept = fresh(engine, COUNT), two = number(2);
    assert_true(record(engine, LW_BC_COPY, &kept, &two, NULL) && lw_bc_flush(engine));
    g_setenv("LW_CC", "false", true);
    assert_true(record(engine, LW_BC_TANH, &x, &kept, NULL));
    assert_false(lw_bc_flush(engine));
    g_unsetenv("LW_CC");
    assert_string_equal(lw_bc_last_error().id, "cannot-compile");
    assert_null(lw_bc_share(engine, x.base, LW_BC_HOST, LW_BC_READ));
    assert_string_equal(lw_bc_last_error().id, "lost-values");
    assert_false(record(engine, LW_BC_COPY, &kept, &x, NULL));
    assert_true(record(engine, LW_BC_COPY, &x, &kept, NULL));
    assert_true(values_of(engine, &x)[0] == 2);
    lw_bc_close(engine);
}

static void what_only_c_can_get_wrong_is_refused(G_GNUC_UNUSED void **state)
{
    lw_bc_engine *engine = lw_bc_open("cpu"), *other = lw_bc_open("cpu");
    lw_bc_operand x = fresh(engine, COUNT), foreign = fresh(other, COUNT), deep = x,
                  typeless = {.type = LW_BC_TYPE_COUNT};
    deep.rank = LW_BC_MAX_RANK + 1;
    const struct {
        lw_bc_instruction instruction;
        const char *id;
    } cases[] = {{{LW_BC_OP_COUNT, .operands = {&x, &x}}, "unknown-operation"},
                 {{LW_BC_COPY, LW_BC_TYPE_COUNT, 0, {&x, &x}}, "unknown-type"},
                 {{LW_BC_COPY, .operands = {&x, &typeless}}, "unknown-type"},
                 {{LW_BC_COPY, .operands = {&x, &foreign}}, "unknown-base"},
                 {{LW_BC_COPY, .operands = {&x, &deep}}, "bad-rank"},
                 {{LW_BC_COPY, .operands = {&x, NULL, &x}}, "operand-count"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(lw_bc_record(engine, &cases[i].instruction));
        assert_string_equal(lw_bc_last_error().id, cases[i].id);
    }
    assert_null(lw_bc_new_base(engine, LW_BC_INT8, -1));
    assert_true(lw_bc_flush(engine));
    assert_int_equal(lw_bc_counters_of(engine).batches, 0);
    lw_bc_close(other);
    lw_bc_close(engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_that_never_reads_compiles_once_and_holds_no_more),
        cmocka_unit_test(a_long_batch_is_cut_where_its_large_temporaries_have_died),
        cmocka_unit_test(fresh_data_do_not_pile_up),
        cmocka_unit_test(data_move_only_when_the_other_side_needs_them),
        cmocka_unit_test(a_small_batch_stays_with_its_data),
        cmocka_unit_test(what_a_failed_batch_was_to_write_cannot_be_read),
        cmocka_unit_test(what_only_c_can_get_wrong_is_refused),
    };
    g_autofree char *cache = g_dir_make_tmp("loopwright-XXXXXX", NULL);
    g_setenv("LW_CACHE", cache, true);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lw_remove_tree(cache);
    return failures;
}
