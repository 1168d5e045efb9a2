/* The checker's comparison of one output. Each case that passes stands beside a near miss that must not. */
#include "runtime/check/compare.h"
#include "unit.h"

#include <math.h>
#include <string.h>

static const lw_rules rules = {.tolerance = 1e-10, .small = 1e-6};

static lw_bytes text(const char *string)
{
    return (lw_bytes){string, string ? strlen(string) : 0};
}

static lw_comparison compare_bytes(lw_bytes original, lw_bytes port, lw_bytes witness, lw_bytes variant)
{
    lw_outputs outputs = {
        "out", original, port, original, {witness}, {variant}, witness.start != NULL, variant.start != NULL};
    lw_comparison result = {0};
    lw_compare(&outputs, &rules, &result);
    return result;
}

static lw_comparison compare(const char *original, const char *port, const char *witness, const char *variant)
{
    return compare_bytes(text(original), text(port), text(witness), text(variant));
}

#define SAME(original, port) assert_int_equal(compare(original, port, NULL, NULL).differences, 0)
#define DIFFERENT(original, port) assert_int_not_equal(compare(original, port, NULL, NULL).differences, 0)

LW_TEST(text_and_integers_are_exact)
{
    SAME("", "");
    SAME("n = 12, caf\xe9\r\n", "n = 12, caf\xe9\r\n");
    DIFFERENT("n = 12\n", "m = 12\n");
    DIFFERENT("a b\n", "a  b\n");
    DIFFERENT("a\n", "a");
    DIFFERENT("a\n", "a\nb\n");
    DIFFERENT("a\n", "");
    DIFFERENT("100000000000000\n", "100000000000001\n");
    DIFFERENT("9007199254740992\n", "9007199254740993\n");
    DIFFERENT("0x1e5\n", "0x1e6\n");
    DIFFERENT("ab3e999\n", "ab4e999\n");
}

LW_TEST(reals_are_within_the_tolerance_or_the_last_digit)
{
    SAME("1.00000000000000 x", "1.00000000000900 x");
    DIFFERENT("1.00000000000000", "1.00000000100000");
    SAME("0.25 0.10", "0.26 0.10");
    DIFFERENT("0.25 0.10", "0.27 0.10");
    SAME("9.99e+00", "1.00e+01");
    DIFFERENT("9.98e+00", "1.00e+01");
    SAME("2.99999", "3");
    DIFFERENT("2.9", "3");
    DIFFERENT("1e+06", "2e+06");
    DIFFERENT("1.5e-20", "2.5e-20");
    DIFFERENT("0.000000e+00", "1.000000e-07");
    SAME("0x1.0000000000000p+0", "0x1.0000000000001p+0");
    DIFFERENT("0x1.0p+0", "0x1.1p+0");
}

LW_TEST(digits_that_g_dropped_still_count)
{
    DIFFERENT("0.5 0.333333", "0.6 0.333333");
    SAME("0.5 0.333333", "0.5 0.333334");
    SAME("0.5 0.333333", "0.499999 0.333333");
}

LW_TEST(zeros_nans_and_infinities)
{
    SAME("  0.00|  0|", " -0.00| -0|");
    SAME("nan inf", "-nan inf");
    DIFFERENT("nan", "1.0");
    DIFFERENT("1.0", "nan");
    DIFFERENT("inf", "-inf");
    DIFFERENT("inf", "1e308");
    assert_int_equal(compare("nan inf info", "nan inf info", NULL, NULL).not_numbers, 2);
}

LW_TEST(the_first_difference_is_named)
{
    lw_comparison result = compare("a 1.50\nb 2.50 3.50\n", "a 1.50\nb 2.50 7.00\n", NULL, NULL);
    assert_string_equal(result.first.place, "out, line 2, column 8");
    assert_string_equal(result.first.original, "3.50");
    assert_string_equal(result.first.port, "7.00");
    assert_int_equal(result.numbers, 3);
}

LW_TEST(a_witness_excuses_only_the_fields_that_it_changes)
{
    const char *original = "sum 5.00 in  0.10 s\n", *slow = "sum 5.00 in 90067.45 s\n";
    assert_int_equal(compare(original, "sum 5.00 in 12.30 s\n", slow, NULL).differences, 0);
    assert_int_equal(compare(original, "sum 6.00 in 12.30 s\n", slow, NULL).differences, 1);

    original = "took 5 ms for sum 1.00\n";
    slow = "took 1 day 3 s for sum 1.00\n";
    assert_int_equal(compare(original, "took 2 min 1 s for sum 1.00\n", slow, NULL).differences, 0);
    assert_int_equal(compare(original, "took 2 min 1 s for sum 3.00\n", slow, NULL).differences, 1);
    assert_int_equal(compare(original, "took 9 ms for sum 3.00\n", slow, NULL).differences, 1);

    lw_comparison cut_short = compare("1.00\n2.00\n", "1.00\n5.00\n", "out of time\n", NULL);
    assert_int_equal(cut_short.differences, 1);
    assert_string_equal(cut_short.unsteady, "out");
}

LW_TEST(a_variant_explains_only_as_far_as_it_moves)
{
    assert_int_equal(compare("1.000", "1.200", NULL, "0.900").explained, 1);
    assert_int_equal(compare("1.000", "1.200", NULL, "1.001").explained, 0);
    lw_comparison mixed = compare("0.100 0.200", "0.110 0.250", NULL, "0.090 0.200");
    assert_float_equal(mixed.worst_explained, 0.01, 1e-6);
    assert_float_equal(mixed.worst_unexplained, 0.05, 1e-6);
    assert_int_equal(compare("1.000 2.000", "1.200 2.000", NULL, "1.000 9.000").explained, 0);
    assert_int_equal(compare("2.2e-16", "4.4e-16", NULL, NULL).large, 0);
    assert_int_equal(compare("2.2e-01", "4.4e-01", NULL, NULL).large, 1);
}

enum { COUNT = 200 };

#define DIFFERENCES(original, port)                                                                          \
    compare_bytes((lw_bytes){(char *)&original, sizeof original}, (lw_bytes){(char *)&port, sizeof port},    \
                  text(NULL), text(NULL))                                                                    \
        .differences

LW_TEST(binary_reals_are_close_and_their_header_exact)
{
    struct __attribute__((packed)) {
        int count;
        double values[COUNT];
    } original = {.count = COUNT}, port = original;
    for (int i = 0; i < COUNT; i++)
        port.values[i] = nextafter(original.values[i] = sin(i + 1), 2);
    assert_int_equal(DIFFERENCES(original, port), 0);
    port.values[7] *= 1 + 1e-8;
    assert_int_equal(DIFFERENCES(original, port), 1);
    port.count++;
    assert_int_equal(DIFFERENCES(original, port), 2);
}

LW_TEST(binary_floats_are_not_taken_for_doubles)
{
    float original[COUNT], port[COUNT];
    for (int i = 0; i < COUNT; i++)
        port[i] = nextafterf(original[i] = sinf(i + 1), 2);
    assert_int_equal(DIFFERENCES(original, port), 0);
    port[6] *= 1.001F;
    assert_int_equal(DIFFERENCES(original, port), 1);
}

LW_TEST(a_field_that_has_decayed_is_still_floats)
{
    float original[COUNT], port[COUNT];
    for (int i = 0; i < COUNT; i++)
        port[i] = nextafterf(original[i] = 1e-22F * (2 + sinf(i + 1)), 1);
    assert_int_equal(DIFFERENCES(original, port), 0);
}

LW_TEST(binary_integers_and_pixels_are_exact)
{
    int counts[COUNT], other_counts[COUNT];
    unsigned char pixels[4 * COUNT] = {0}, other_pixels[4 * COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        counts[i] = other_counts[i] = 20000000 + 977 * i;
    for (int i = 1; i < 4 * COUNT; i++)
        pixels[i] = other_pixels[i] = 0x3a + i % 11;
    other_counts[8]++;
    other_pixels[16]++;
    assert_int_equal(DIFFERENCES(counts, other_counts), 1);
    assert_int_equal(DIFFERENCES(pixels, other_pixels), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_and_integers_are_exact),
        cmocka_unit_test(reals_are_within_the_tolerance_or_the_last_digit),
        cmocka_unit_test(digits_that_g_dropped_still_count),
        cmocka_unit_test(zeros_nans_and_infinities),
        cmocka_unit_test(the_first_difference_is_named),
        cmocka_unit_test(a_witness_excuses_only_the_fields_that_it_changes),
        cmocka_unit_test(a_variant_explains_only_as_far_as_it_moves),
        cmocka_unit_test(binary_reals_are_close_and_their_header_exact),
        cmocka_unit_test(binary_floats_are_not_taken_for_doubles),
        cmocka_unit_test(a_field_that_has_decayed_is_still_floats),
        cmocka_unit_test(binary_integers_and_pixels_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
