/* How tuning chooses. Nothing is run: every time here is made up, and so is the clock. */
#include "runtime/check/search.h"

#include "unit.h"

#include <string.h>

enum { LOOPS = 2, MOST_VARIANTS = 8, BUILD_SECONDS = 10 };

typedef struct {
    const char *name;
    size_t loop;
    unsigned kind;
    double seconds;    /* of its loop */
    double elsewhere;  /* that it adds to the run, outside the loop's own time */
    const char *after; /* the layout of a block; or null */
    bool is_wrong;
} made_up;

struct lw_built {
    double loops[LOOPS], elsewhere;
    int runs;
};

typedef struct {
    lw_search search;
    const made_up *table;
    lw_variant items[MOST_VARIANTS];
    lw_variants variants;
    lw_loop_survey loops[LOOPS];
    double left;
    double noise[4]; /* added to each port's runs in turn */
    char log[512];
} world;

static const double own_seconds[LOOPS] = {0.1, 1};

static lw_built *build(lw_search *search, lw_selection selection, lw_attempt *attempt)
{
    world *w = (world *)search;
    lw_built *built = lw_zeroed(sizeof *built);
    w->left -= BUILD_SECONDS;
    for (size_t loop = 0; loop < LOOPS; loop++) {
        const made_up *row = selection[loop] ? &w->table[selection[loop] - w->items] : NULL;
        if (row && row->is_wrong) {
            attempt->outcome = LW_VARIANT_DIFFERENT;
            return NULL;
        }
        built->loops[loop] = row ? row->seconds : own_seconds[loop];
        built->elsewhere += row ? row->elsewhere : 0;
    }
    return built;
}

static double time_once(lw_search *search, lw_built *built, lw_measure measure, size_t loop,
                        lw_attempt *attempt)
{
    (void)attempt;
    double noise = ((world *)search)->noise[built->runs++ % 4];
    return noise + (measure == LW_TIME_OF_LOOP ? built->loops[loop]
                                               : built->loops[0] + built->loops[1] + built->elsewhere);
}

static double seconds_left(lw_search *search)
{
    return ((world *)search)->left;
}

static void note(lw_search *search, const lw_attempt *attempt)
{
    world *w = (world *)search;
    size_t used = strlen(w->log);
    snprintf(w->log + used, sizeof w->log - used, "%s%s %s", used ? ", " : "",
             attempt->variant ? attempt->variant->settings : "all",
             lw_variant_outcome_name(attempt->outcome));
}

/* Each loop takes ten times as long on the host, and there is time for everything. */
static world *world_of(const made_up *table)
{
    static const lw_rig rig = {build, time_once, seconds_left, note};
    world *w = lw_zeroed(sizeof *w);
    w->table = table;
    w->variants = (lw_variants){.loops.count = LOOPS, .items = w->items};
    for (const made_up *row = table; row->name; row++) {
        lw_variant *variant = &w->items[w->variants.count++];
        *variant = (lw_variant){.loop = row->loop, .settings = row->name, .kind = row->kind};
        for (lw_variant *each = w->items; each <= variant; each++)
            if (each->kind == LW_LAYOUT && strcmp(each->settings, row->after ? row->after : row->name) == 0)
                variant->layout = each;
    }
    for (size_t loop = 0; loop < LOOPS; loop++)
        w->loops[loop] = (lw_loop_survey){true, own_seconds[loop], own_seconds[loop], 10 * own_seconds[loop]};
    w->search = (lw_search){&rig,
                            &w->variants,
                            true,
                            w->loops,
                            .run_seconds = 1.1,
                            .process_seconds = 1.1,
                            .original_seconds = 11};
    w->search.best = build(&w->search, (const lw_variant *[LOOPS]){0}, NULL);
    w->left = 1e6;
    return w;
}

static const char *log_of(world *w)
{
    lw_run_search(&w->search);
    return w->log;
}

LW_TEST(takes_the_hottest_loop_first_and_blocks_for_the_best_layout)
{
    world *w = world_of((made_up[]){{"cool", 0, LW_LAYOUT, .seconds = 0.05},
                                    {"own-block", 1, LW_BLOCK, .seconds = 0.9},
                                    {"slow", 1, LW_LAYOUT, .seconds = 3},
                                    {"slow-block", 1, LW_BLOCK, 0.1, .after = "slow"},
                                    {"fast", 1, LW_LAYOUT, .seconds = 0.5},
                                    {"fast-block", 1, LW_BLOCK, 0.4, .after = "fast"},
                                    {"drop", 1, LW_DROP, .seconds = 10},
                                    {0}});
    assert_string_equal(log_of(w), "slow lost, fast won, fast-block won, cool won");
    assert_string_equal(w->search.chosen[0]->settings, "cool");
    assert_string_equal(w->search.chosen[1]->settings, "fast-block");
}

LW_TEST(keeps_the_default_unless_a_variant_wins_clearly)
{
    const made_up table[] = {
        {"barely", 1, LW_BLOCK, .seconds = 0.97}, {"tenth", 1, LW_BLOCK, .seconds = 0.9}, {0}};
    assert_string_equal(log_of(world_of(table)), "barely level, tenth won");
    world *noisy = world_of(table);
    noisy->noise[1] = noisy->noise[3] = 0.2;
    log_of(noisy);
    assert_null(noisy->search.chosen[1]);
}

LW_TEST(a_wrong_variant_and_one_that_slows_the_program_never_win)
{
    world *w = world_of((made_up[]){{"wrong", 1, LW_LAYOUT, 0.1, .is_wrong = true},
                                    {"launches", 1, LW_LAYOUT, 0.5, .elsewhere = 2},
                                    {0}});
    assert_string_equal(log_of(w), "wrong different, launches lost");
    assert_null(w->search.chosen[1]);
}

LW_TEST(drops_a_kernel_only_if_the_program_gains)
{
    for (int copies = 0; copies < 2; copies++) {
        world *w = world_of((made_up[]){{"drop", 0, LW_DROP, 0.08, .elsewhere = copies}, {0}});
        w->loops[0].host_seconds = 0.08;
        assert_string_equal(log_of(w), copies ? "drop lost" : "drop won");
    }
}

LW_TEST(drops_them_all_if_the_port_loses_to_the_original)
{
    world *w =
        world_of((made_up[]){{"a", 0, LW_DROP, .seconds = 0.15}, {"b", 1, LW_DROP, .seconds = 1.5}, {0}});
    w->search.best->elsewhere = 1;
    w->search.original_seconds = 1.2;
    assert_string_equal(log_of(w), "all won");
    assert_true(w->search.chosen[0] && w->search.chosen[1]);
}

LW_TEST(stops_within_the_budget_and_saves_time_for_a_losing_kernel)
{
    const made_up table[] = {{"a", 1, LW_BLOCK, .seconds = 0.9},
                             {"b", 1, LW_BLOCK, .seconds = 0.5},
                             {"drop", 0, LW_DROP, .seconds = 0.01},
                             {0}};
    world *w = world_of(table);
    w->loops[0].host_seconds = 0.01;
    w->left = 2.5 * BUILD_SECONDS;
    assert_string_equal(log_of(w), "a won, b untried, drop won");
    assert_true(w->search.ran_out && w->left > 0);
    w = world_of(table);
    w->left = 0.5 * BUILD_SECONDS;
    assert_string_equal(log_of(w), "a untried, b untried");
    assert_null(w->search.chosen[1]);
}

LW_TEST(passes_over_loops_that_do_not_matter)
{
    world *w = world_of(
        (made_up[]){{"brief", 0, LW_BLOCK, .seconds = 0.01}, {"unused", 1, LW_BLOCK, .seconds = 0.1}, {0}});
    w->search.run_seconds = 20;
    w->loops[1].used_device = false;
    assert_string_equal(log_of(w), "unused untried, brief untried");
}

LW_TEST(chooses_nothing_without_times)
{
    world *w = world_of(
        (made_up[]){{"fast", 1, LW_LAYOUT, .seconds = 0.1}, {"drop", 1, LW_DROP, .seconds = 0.1}, {0}});
    w->search.is_timed = false;
    assert_string_equal(log_of(w), "fast verified");
    assert_null(w->search.chosen[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_hottest_loop_first_and_blocks_for_the_best_layout),
        cmocka_unit_test(keeps_the_default_unless_a_variant_wins_clearly),
        cmocka_unit_test(a_wrong_variant_and_one_that_slows_the_program_never_win),
        cmocka_unit_test(drops_a_kernel_only_if_the_program_gains),
        cmocka_unit_test(drops_them_all_if_the_port_loses_to_the_original),
        cmocka_unit_test(stops_within_the_budget_and_saves_time_for_a_losing_kernel),
        cmocka_unit_test(passes_over_loops_that_do_not_matter),
        cmocka_unit_test(chooses_nothing_without_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
