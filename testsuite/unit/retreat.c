/* The runtime's retreat from the device, on a clock that the tests move. */
#include "runtime/residency.h"
#include "runtime/run.h"

#include "unit.h"

#include <stdlib.h>

lw_settings lw_set = {.retreats = true};
static double clock_seconds;
static int evacuations;

void lw_class_to_host(lw_class *class, bool is_written)
{
    evacuations += !class && is_written;
}

double lw_seconds_for_device(void)
{
    return clock_seconds;
}

double lw_seconds_on_host(const lw_run *run)
{
    return run->host_seconds;
}

void *lw_resized(void *block, size_t size)
{
    return realloc(block, size);
}

static bool goes_to_device(lw_history *loop, double on_host, double on_device)
{
    lw_run run = {.history = loop, .has_estimate = true, .host_seconds = on_host};
    if (lw_is_withdrawn(&run))
        return false;
    lw_note_device_run(&run);
    clock_seconds += on_device;
    return true;
}

static int runs_on_device(lw_history *loop, int runs, double on_host, double on_device)
{
    int count = 0;
    for (int k = 0; k < runs; k++)
        count += goes_to_device(loop, on_host, on_device);
    return count;
}

static void a_cost_that_is_paid_once_is_no_reason_to_retreat(void **state)
{
    (void)state;
    static lw_history loop;
    for (int k = 0; k < 5; k++) {
        assert_true(goes_to_device(&loop, 1e-4, 2));
        assert_int_equal(runs_on_device(&loop, 5000, 1e-4, 2e-5), 5000);
    }
}

static void a_small_loop_stays_beside_one_that_pays_for_both(void **state)
{
    (void)state;
    static lw_history small, large;
    for (int step = 0; step < 500; step++) {
        assert_int_equal(runs_on_device(&small, 20, 1e-6, 1e-4), 20);
        assert_true(goes_to_device(&large, 0.1, 0.05));
    }
}

static void a_run_with_no_estimate_is_taken_to_pay(void **state)
{
    (void)state;
    static lw_history small, forced;
    for (int step = 0; step < 500; step++) {
        lw_note_device_run(&(lw_run){.history = &forced});
        clock_seconds += 0.05;
        assert_int_equal(runs_on_device(&small, 20, 1e-6, 5e-6), 20);
    }
}

static void a_losing_loop_costs_little_and_returns_once_it_wins(void **state)
{
    (void)state;
    static lw_history loop;
    int tried = runs_on_device(&loop, 200000, 1e-4, 1e-3);
    assert_in_range(tried, 100, 500);            /* several tries, which lose under 3% of the host's 20 s */
    assert_in_range(evacuations, 2, tried / 48); /* one for each try */
    assert_true(goes_to_device(&loop, 1, 0.01));
    assert_false(goes_to_device(&loop, 1e-4, 1e-5));
    runs_on_device(&loop, 400000, 1e-4, 1e-5);
    assert_int_equal(runs_on_device(&loop, 1000, 1e-4, 1e-5), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cost_that_is_paid_once_is_no_reason_to_retreat),
        cmocka_unit_test(a_small_loop_stays_beside_one_that_pays_for_both),
        cmocka_unit_test(a_run_with_no_estimate_is_taken_to_pay),
        cmocka_unit_test(a_losing_loop_costs_little_and_returns_once_it_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
