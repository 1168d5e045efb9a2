#include "base/arena.h"
#include "unit.h"

LW_TEST(vectors_keep_their_items_as_they_grow)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    LW_VEC(int) numbers = {0};
    for (int i = 1; i <= 100000; i++)
        LW_PUSH(arena, numbers, i);
    long sum = 0;
    LW_EACH(number, numbers)
        sum += *number;
    assert_int_equal(sum, 5000050000);
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

LW_TEST(adopted_objects_die_with_the_arena)
{
    int calls = 0;
    lw_arena *arena = lw_arena_new();
    lw_arena_adopt(arena, &calls, count_call);
    assert_int_equal(calls, 0);
    lw_arena_free(arena);
    assert_int_equal(calls, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_keep_their_items_as_they_grow),
        cmocka_unit_test(adopted_objects_die_with_the_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
