/* What is left to do: first what the figures' trust needs, and then what would gain most. */
#include "ui/report/sections.h"

#include "advisors/advice.h"
#include "advisors/wording.h"
#include "ui/text.h"
#include "ui/views/leads.h"
#include "ui/views/plain.h"

enum { MOST_TASKS = 15 };
static const double least_share = 0.01;

/* ---- Steps that come first ---- */

/* Null if there is none. */
static const char *step_of_verifying(const lw_reporter *r)
{
    const lw_testimony *t = &r->testimony;
    if (!r->ported.count)
        return NULL;
    if (t->failed)
        return "Find the fault. Run the port with LW_CHECK=1, which names the first kernel that differs from "
               "its "
               "loop, and reject that loop or take back what was assumed of it.";
    if (!r->plan->program->main)
        return "Give loopwright the file that has main, and no other main, so that the port can be verified.";
    if (!t->timed && lw_is_for_threads(r->plan))
        return "Write the port with `loopwright port --target openmp-threads -o DIR INPUT`, and verify and "
               "time it with `loopwright verify DIR -- ARGS`.";
    if (!t->checks.count)
        return "Write the port with `loopwright port -o DIR INPUT`, and verify it with `loopwright verify "
               "DIR -- "
               "ARGS`. Where there is no GPU, add --emulated.";
    if (!t->verified)
        return "Verify the port again, as the checker advises under What was verified.";
    if (!t->timed)
        return "Time the port on a GPU with `loopwright verify DIR -- ARGS`, or with `make check` on another "
               "machine "
               "and then `loopwright import results.json`.";
    if (lw_count_unchecked(r))
        return "Verify the loops that no check has run. Give a larger input, or set LW_FORCE=1.";
    return NULL;
}

static lw_strings first_steps(const lw_reporter *r)
{
    lw_strings steps = {0};
    if (r->plan->program->errors.count)
        LW_PUSH(r->arena, steps, "Correct the errors in the input.");
    const char *verify = step_of_verifying(r);
    if (verify && r->testimony.failed)
        LW_PUSH(r->arena, steps, g_steal_pointer(&verify));
    if (r->plan->program->main && lw_all_loops(r->plan->loops)->count &&
        lw_original_seconds(r->plan).basis == LW_BASIS_GUESSED)
        LW_PUSH(
            r->arena, steps,
            "Measure the original with `loopwright profile --args 'ARGS' INPUT`, since some sizes are only "
            "assumed.");
    if (verify)
        LW_PUSH(r->arena, steps, verify);
    return steps;
}

/* ---- Gains ---- */

typedef struct {
    lw_figure at_stake;
    const lw_loop *loop;
    const char *site; /* if there is no loop: a line of the host's that forces copies */
    double count, bytes;
} task;
typedef LW_VEC(task) tasks;

static bool is_region_site(const lw_run *run, const char *site)
{
    LW_EACH(region, run->regions)
        if (g_str_equal(region->site, site))
            return true;
    return false;
}

static void add_forced_copies(const lw_reporter *r, const lw_run *run, tasks *all)
{
    LW_EACH(total, run->totals)
        if (g_str_equal(total->kind, "copy") && *total->site && !is_region_site(run, total->site) &&
            total->seconds >= least_share * run->port_seconds)
            LW_PUSH(r->arena, *all,
                    (task){lw_run_seconds(r, run, total->seconds), NULL, total->site, total->count,
                           total->bytes});
}

static int most_at_stake_first(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    double a = ((const task *)first)->at_stake.value, b = ((const task *)second)->at_stake.value;
    return (a < b) - (a > b);
}

static tasks find_tasks(const lw_reporter *r)
{
    tasks all = {0};
    LW_EACH(loop, r->leads)
        LW_PUSH(r->arena, all, (task){lw_figures_of(r->plan, *loop).host, .loop = *loop});
    if (r->testimony.charted)
        add_forced_copies(r, r->testimony.charted, &all);
    if (all.count)
        g_qsort_with_data(all.items, (int)all.count, sizeof(task), most_at_stake_first, NULL);
    all.count = MIN(all.count, MOST_TASKS);
    return all;
}

static const lw_advice *best_advice(const lw_reporter *r, const lw_loop *loop)
{
    lw_advices advices = lw_advise(r->arena, r->plan, loop);
    LW_EACH(advice, advices)
        if (r->tier != LW_NOVICE || lw_is_safe_advice(advice))
            return advice;
    return NULL;
}

static void put_way_forward(const lw_reporter *r, lw_line *line, const lw_loop *loop)
{
    const lw_advice *advice = best_advice(r, loop);
    lw_obstacle obstacle = lw_obstacle_to(r->plan, loop);
    if (r->tier != LW_NOVICE) {
        lw_ink(line, "%s [%s]%s", advice ? advice->message : obstacle.message,
               advice ? advice->id : obstacle.id,
               advice && advice->changes_results ? " This changes the results." : "");
        return;
    }
    lw_page page = {.arena = r->arena};
    if (advice)
        lw_say_advice_plainly(&page, loop, advice);
    else if (obstacle.reason)
        lw_say_reason_plainly(&page, loop, obstacle.reason);
    else
        lw_say_decision_plainly(&page, r->plan, loop);
    lw_ink(line, "%s", g_strchug(lw_strdup(r->arena, page.paragraphs.items[0].text)));
}

static void add_task_row(const lw_reporter *r, lw_block *table, const task *each)
{
    lw_ink_figure(lw_next_line(table), each->at_stake);
    if (each->loop) {
        lw_ink_loop(lw_next_line(table), each->loop);
        put_way_forward(r, lw_next_line(table), each->loop);
        return;
    }
    lw_ink_code(lw_next_line(table), each->site, NULL);
    lw_ink(lw_next_line(table),
           "This line uses data that are on the GPU, which took %s %s of %s in all. Do it less often, or "
           "within a "
           "ported loop. [transfers]",
           lw_count_text(r->arena, each->count), each->count == 1 ? "copy" : "copies",
           lw_bytes_text(r->arena, each->bytes));
}

bool lw_ink_next_step(const lw_reporter *r, lw_line *line)
{
    lw_strings steps = first_steps(r);
    if (steps.count) {
        lw_ink(line, "%s", steps.items[0]);
        return true;
    }
    if (!r->leads.count)
        return false;
    lw_ink_loop(lw_ink(line, "Look at "), r->leads.items[0]);
    lw_ink_figure(lw_ink(line, ", the longest loop left on the CPU, which takes "),
                  lw_figures_of(r->plan, r->leads.items[0]).host);
    lw_ink(line, ".");
    return true;
}

static void report_tasks(lw_reporter *r, lw_block *section)
{
    tasks all = find_tasks(r);
    if (!all.count) {
        lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN),
               "No loop that is left on the CPU %s 1%% of the original's time.",
               lw_original_seconds(r->plan).basis == LW_BASIS_MEASURED ? "takes" : "is estimated to take");
        return;
    }
    lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "These still cost time, the most first. The time at "
                                                      "stake is all that one takes now, so no change to it "
                                                      "can gain more.");
    lw_block *table = lw_add_table(section, "rll", "At stake|Where|The way forward, or what is in the way");
    LW_EACH(each, all)
        add_task_row(r, table, each);
}

void lw_report_remaining(lw_reporter *r, lw_block *section)
{
    lw_strings steps = first_steps(r);
    lw_block *list = steps.count ? lw_add_block(section, LW_BLOCK_LIST) : NULL;
    LW_EACH(step, steps)
        lw_ink(lw_next_line(list), "%s", *step);
    report_tasks(r, section);
    lw_figure rest = lw_share_beyond_leads(r->plan, &r->leads);
    if (rest.value > 0)
        lw_ink(lw_ink_figure(lw_ink(lw_add_paragraph(section, LW_STYLE_PLAIN), "Another "), rest),
               " of the original's time is spent outside loops, or in many small ones.");
}
