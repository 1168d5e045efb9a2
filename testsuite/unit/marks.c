/* The runtime's map of small blocks. It never touches the blocks, so their addresses are made up. */
#include "runtime/marks.h"

#include "unit.h"

#include <stdlib.h>

static const uintptr_t leaf_span = (uintptr_t)1 << LW_LEAF_BITS;

void lw_fatal(const char *format, ...)
{
    (void)format;
    abort();
}

static void mark(uintptr_t address, size_t size)
{
    assert_true(lw_prepare_mark(address, size) && lw_mark_block(address, size));
}

static uintptr_t start_of_block_at(uintptr_t address)
{
    lw_interval extent = {0};
    return lw_mark_around(address, &extent) ? extent.low : 0;
}

static void a_block_takes_the_place_of_stale_ones_and_spares_its_neighbours(void **state)
{
    (void)state;
    const uintptr_t starts[] = {7 * leaf_span + 4096, 8 * leaf_span - 64, 8 * leaf_span};
    for (size_t k = 0; k < sizeof starts / sizeof *starts; k++)
        for (size_t size = 1; size < 600; size++) {
            uintptr_t start = starts[k], next = start + LW_ROUND_UP(size, LW_GRAIN);
            for (uintptr_t stale = start - LW_GRAIN; stale <= next; stale += LW_GRAIN)
                mark(stale, LW_GRAIN);
            mark(start, size);
            for (uintptr_t byte = start; byte < next; byte++)
                assert_int_equal(start_of_block_at(byte), byte < start + size ? start : 0);
            assert_int_equal(start_of_block_at(start - 1), start - LW_GRAIN);
            assert_int_equal(start_of_block_at(next), next);
            assert_int_equal(lw_unmark_block(start), size);
            assert_int_equal(start_of_block_at(start + size - 1), 0);
            assert_true(lw_may_have_been_freed(start + size));
        }
}

static void a_block_may_reach_into_a_leaf_that_has_no_marks(void **state)
{
    (void)state;
    mark(20 * leaf_span - 32, 200);
    assert_int_equal(start_of_block_at(20 * leaf_span + 167), 20 * leaf_span - 32);
    assert_int_equal(start_of_block_at(20 * leaf_span + 168), 0);
}

static void other_blocks_are_left_to_the_tree(void **state)
{
    (void)state;
    mark(4096, 8);
    assert_false(lw_mark_block(0, 8) || lw_mark_block(4096 + 8, 8) || lw_mark_block(8192, LW_SMALL_LIMIT));
    assert_false(lw_prepare_mark(UINTPTR_MAX - 15, 8));
    assert_int_equal(start_of_block_at(100), 0);
    *lw_mark_of(4096) |= LW_IN_TREE;
    assert_int_equal(lw_unmark_block(4096), 0);
    assert_int_equal(start_of_block_at(4096 + 7), 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_takes_the_place_of_stale_ones_and_spares_its_neighbours),
        cmocka_unit_test(a_block_may_reach_into_a_leaf_that_has_no_marks),
        cmocka_unit_test(other_blocks_are_left_to_the_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
