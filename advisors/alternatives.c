/* Each alternative is priced by making the plan that choosing it would give. */
#include "advisors/alternatives.h"

#include "advisors/limits.h"
#include "advisors/settings/knobs.h"
#include "advisors/writers/port.h"
#include "ir/tree.h"

#include <math.h>

typedef struct {
    lw_arena *arena;
    lw_arena *scratch; /* of the trial plans */
    const lw_plan *plan;
    const lw_loop *root;
    lw_alternatives *result;
    double host_seconds;
} weighing_up;

/* ---- The nest ---- */

/* A time loop around several nests is no part of any of them. */
static const lw_loop *root_of(const lw_plan *plan, const lw_loop *loop)
{
    while (loop->parent && (loop->parent->children.count == 1 || lw_is_independent(loop->parent) ||
                            lw_decision_on(plan, loop->parent)->region))
        loop = loop->parent;
    return loop;
}

static void gather(lw_arena *arena, const lw_loop *loop, lw_loops *all)
{
    LW_PUSH(arena, *all, loop);
    LW_EACH(child, loop->children)
        gather(arena, *child, all);
}

/* The loops so many levels down, and the innermost of each branch that ends sooner. False if all do. */
static bool gather_level(lw_arena *arena, const lw_loop *loop, int depth, lw_loops *level)
{
    if (depth == 0 || !loop->children.count) {
        LW_PUSH(arena, *level, loop);
        return depth == 0;
    }
    bool is_reached = false;
    LW_EACH(child, loop->children)
        is_reached |= gather_level(arena, *child, depth - 1, level);
    return is_reached;
}

static lw_loops regions_of(lw_arena *arena, const lw_plan *plan, const lw_loops *nest)
{
    lw_loops regions = {0};
    LW_EACH(loop, *nest)
        if (lw_weighing_of(plan->planner, *loop)->choice.region)
            LW_PUSH(arena, regions, *loop);
    return regions;
}

/* ---- What a plan makes of a nest ---- */

typedef struct {
    double seconds, worst;
    const char *limit;
} tally;

static void add_time(tally *sum, double seconds, const char *limit)
{
    sum->seconds += seconds;
    if (seconds > sum->worst)
        *sum = (tally){sum->seconds, seconds, limit};
}

/* The longest of any of its kernels' limits, but for the transfers. */
static const char *kernel_limit(const lw_plan *plan, const lw_loop *loop)
{
    static const char *const names[] = {[LW_LIMIT_MEMORY] = "memory",
                                        [LW_LIMIT_ARITHMETIC] = "arithmetic",
                                        [LW_LIMIT_LAUNCH] = "launches",
                                        [LW_LIMIT_FEW_THREADS] = "too few threads",
                                        [LW_LIMIT_LATENCY] = "waiting for loads",
                                        [LW_LIMIT_SCATTER] = "scattered accesses",
                                        [LW_LIMIT_CACHE] = "the cache",
                                        [LW_LIMIT_ATOMICS] = "atomics"};
    g_autoptr(lw_arena) scratch = lw_arena_new();
    tally sum = {0};
    const lw_limits *limits = lw_limits_of(scratch, plan, loop);
    LW_EACH(kernel, limits->kernels)
        LW_EACH(limit, kernel->limits)
            if (limit->kind != LW_LIMIT_TRANSFERS)
                add_time(&sum, limit->seconds, names[limit->kind]);
    return sum.limit;
}

static void add_loop(tally *sum, const lw_plan *plan, const lw_loop *loop)
{
    const lw_choice *choice = &lw_weighing_of(plan->planner, loop)->choice;
    const lw_estimate *estimate = lw_estimate_of(plan, loop);
    const char *host_limit = lw_host_cost_of(plan->planner->costs, loop)->limit;
    if (lw_decision_on(plan, loop)->region) {
        add_time(sum, estimate->kernel_seconds,
                 choice->region ? kernel_limit(plan, loop) : "its caller's kernel");
        add_time(sum, estimate->transfer_seconds,
                 estimate->is_measured ? "copies and launches" : "transfers");
        return;
    }
    double left = estimate->host_seconds;
    LW_EACH(child, loop->children) {
        left -= lw_estimate_of(plan, *child)->host_seconds;
        add_loop(sum, plan, *child);
    }
    /* What the functions that it calls gain is not among the children's. */
    LW_EACH(inner, *lw_loops_within(plan->planner->costs, loop)) {
        const lw_estimate *called = inner->loop->parent == loop ? NULL : lw_estimate_of(plan, inner->loop);
        const lw_choice *made = &lw_weighing_of(plan->planner, inner->loop)->choice;
        double runs = estimate->runs * lw_mean_trips(plan->planner->costs, loop).value * inner->runs;
        if (called && called->runs > 0 && (made->region || made->holds_taken))
            left -= fmin(runs / called->runs, 1) * called->gain_seconds;
    }
    add_time(sum, fmax(left, 0), host_limit ? host_limit : "arithmetic");
    add_time(sum, estimate->runs * choice->moving_seconds, "transfers");
}

static void set_estimate(const weighing_up *w, lw_alternative *alternative, tally sum)
{
    if (sum.seconds <= 0)
        return;
    alternative->seconds = sum.seconds;
    alternative->speedup = w->host_seconds / sum.seconds;
    alternative->limit = sum.limit;
}

static tally tally_of(const lw_plan *plan, const lw_loop *loop)
{
    tally sum = {0};
    add_loop(&sum, plan, loop);
    return sum;
}

/* ---- Deciding ---- */

static lw_loops decided(const weighing_up *w, const lw_loops *before, const lw_loops *added)
{
    lw_loops after = {0};
    LW_EACH(loop, *before)
        if (!lw_stmt_contains(w->root->stmt, (*loop)->stmt))
            LW_PUSH(w->scratch, after, *loop);
    LW_EACH(loop, *added)
        LW_PUSH(w->scratch, after, *loop);
    return after;
}

static const lw_plan *plan_with(const weighing_up *w, const lw_alternative *alternative,
                                const lw_target *target)
{
    lw_plan_options options = target ? lw_options_for(w->plan, target) : *lw_options_of(w->plan);
    options.accepted = decided(w, &options.accepted, &alternative->accept);
    options.dropped = decided(w, &options.dropped, &alternative->reject);

    const lw_plan_options *now = lw_options_of(w->plan);
    if (options.refusal != now->refusal && options.on_threads == now->on_threads) {
        options.trial_nest = w->root;
        options.trial_refusal = options.refusal;
        options.refusal = now->refusal;
    }
    return lw_plan_again(w->scratch, w->plan, options);
}

static void refuse(lw_alternative *alternative, const char *why)
{
    *alternative = (lw_alternative){
        .name = alternative->name, .lesson = alternative->lesson, .note = why, .is_refused = true};
}

static const char *why_not_region(const weighing_up *w, const lw_plan *plan, const lw_loop *loop)
{
    const lw_decision *decision = lw_decision_on(plan, loop);
    if (g_str_equal(decision->id, LW_DECISION_CANNOT_WRITE) || lw_candidate_for(plan->planner, loop) ||
        !loop->reasons.count)
        return lw_strdup(w->arena, decision->message);
    return lw_format(w->arena, "The loop at line %u %s. %s", lw_line_of(loop),
                     loop->verdict == LW_SERIAL ? "must run in order" : "is not known to be independent",
                     loop->reasons.items[0].message);
}

/* Keeps of `accept` the loops that can be regions, and prices the nest with them. */
static void weigh_porting(const weighing_up *w, lw_alternative *alternative, const lw_target *target)
{
    const lw_plan *trial = plan_with(w, alternative, target);
    lw_loops wanted = alternative->accept;
    alternative->accept = regions_of(w->arena, trial, &wanted);
    if (!alternative->accept.count) {
        refuse(alternative, why_not_region(w, trial, wanted.items[0]));
        return;
    }
    const lw_decision *decision = lw_decision_on(trial, alternative->accept.items[0]);
    lw_loops now = regions_of(w->scratch, w->plan, &w->result->nest),
             then = regions_of(w->scratch, trial, &w->result->nest);
    alternative->is_current =
        lw_same_loops(&now, &then) && (!target || target->refusal == lw_options_of(w->plan)->refusal);
    alternative->note = decision->region->kernels.count > 1 ? lw_strdup(w->arena, decision->message)
                                                            : decision->region->kernels.items[0].why;
    if (then.count > 1)
        alternative->note = lw_format(w->arena, "The kernel at line %u is one of %zu. %s",
                                      lw_line_of(decision->region->loop), then.count, alternative->note);
    set_estimate(w, alternative, tally_of(alternative->is_current ? w->plan : trial, w->root));
    if (alternative->speedup < 1 && decision->region->host_seconds && w->result->basis == LW_SIZE_ASSUMED)
        alternative->note = lw_format(
            w->arena, "%s It loses at the assumed sizes; the port weighs the real ones in each run.",
            alternative->note);
}

static lw_alternative staying(const weighing_up *w, const char *name)
{
    lw_alternative alternative = {
        .name = name, .lesson = LW_DECISION_DROPPED, .action = LW_CHOOSE_BY_DECIDING};
    LW_PUSH(w->arena, alternative.reject, w->root);
    alternative.is_current = !regions_of(w->scratch, w->plan, &w->result->nest).count;
    tally sum = tally_of(alternative.is_current ? w->plan : plan_with(w, &alternative, NULL), w->root);
    set_estimate(w, &alternative, sum);
    if (lw_decision_on(w->plan, w->root)->region && alternative.is_current)
        alternative.note = lw_decision_on(w->plan, w->root)->message;
    else if (sum.seconds < 0.99 * w->host_seconds)
        alternative.note =
            "The nest stays on one core, and launches the kernels of the functions that it calls.";
    else if (sum.seconds > 1.01 * w->host_seconds)
        alternative.note = "The nest stays on one core, and its data move to and from the kernels around it.";
    else
        alternative.note = "The nest stays on one core, as it is written.";
    return alternative;
}

static const char *level_name(lw_arena *arena, const lw_loops *level, int depth)
{
    const lw_loop *first = level->items[0];
    if (level->count > 1)
        return lw_format(arena, "%zu loops at depth %d", level->count, depth + 1);
    return first->stmt->step || first->index
               ? lw_format(arena, "loop %s, line %u", lw_counter_name(first), lw_line_of(first))
               : lw_format(arena, "loop at line %u", lw_line_of(first));
}

static lw_crossroads which_loop(const weighing_up *w)
{
    lw_crossroads question = {.question = "Which loop to port"};
    lw_loops level = {0};
    bool has_current = false;
    for (int depth = 0; gather_level(w->arena, w->root, depth, &level); depth++, level = (lw_loops){0}) {
        lw_alternative alternative = {.name = level_name(w->arena, &level, depth),
                                      .lesson = LW_DECISION_ON_GPU,
                                      .action = LW_CHOOSE_BY_DECIDING,
                                      .accept = level};
        weigh_porting(w, &alternative, NULL);
        alternative.is_current &= !has_current;
        has_current |= alternative.is_current;
        LW_PUSH(w->arena, question.alternatives, alternative);
    }
    lw_alternative mixed = {.name = "as planned",
                            .lesson = LW_DECISION_ON_GPU,
                            .action = LW_CHOOSE_BY_DECIDING,
                            .accept = regions_of(w->arena, w->plan, &w->result->nest)};
    if (!has_current && mixed.accept.count) {
        weigh_porting(w, &mixed, NULL);
        LW_PUSH(w->arena, question.alternatives, mixed);
    }
    LW_PUSH(w->arena, question.alternatives, staying(w, "none"));
    return question;
}

/* ---- Where ---- */

/* The regions that the nest has, or else the level that does best on the target. */
static lw_alternative on_target(const weighing_up *w, const lw_target *target)
{
    lw_alternative blank = {.name = target->name,
                            .lesson = target->on_threads ? LW_PLACE_CPU_THREADS : LW_DECISION_ON_GPU,
                            .action = LW_CHOOSE_BY_TARGET,
                            .target = target->name};
    lw_alternative best = blank;
    best.accept = regions_of(w->arena, w->plan, &w->result->nest);
    bool has_regions = best.accept.count > 0;
    if (has_regions)
        weigh_porting(w, &best, target);
    lw_alternative each = blank;
    for (int depth = 0; !best.is_current && gather_level(w->arena, w->root, depth, &each.accept);
         depth++, each = blank) {
        weigh_porting(w, &each, target);
        if ((!has_regions && depth == 0) ||
            (!each.is_refused && (best.is_refused || each.seconds < best.seconds)))
            best = each;
    }
    return best;
}

static lw_crossroads which_place(const weighing_up *w, lw_alternative as_it_is)
{
    lw_crossroads question = {.question = "Where to run it"};
    as_it_is.name = "as it is";
    LW_PUSH(w->arena, question.alternatives, as_it_is);
    for (size_t i = 0; lw_target_at(i); i++)
        LW_PUSH(w->arena, question.alternatives, on_target(w, lw_target_at(i)));
    return question;
}

/* ---- Optimisations ---- */

static lw_alternative as_now(const weighing_up *w, const char *name, const char *note)
{
    lw_alternative now = {
        .name = name, .lesson = lw_decision_on(w->plan, w->root)->id, .is_current = true, .note = note};
    set_estimate(w, &now, tally_of(w->plan, w->root));
    return now;
}

static bool is_optimisation(const lw_advice *advice)
{
    return !advice->plugin && lw_is_switch(&(lw_setting){.name = advice->id});
}

static lw_alternative switched(const weighing_up *w, const char *word, lw_setting setting, const char *note)
{
    lw_alternative alternative = {.name = lw_format(w->arena, "%s %s", word, setting.name),
                                  .lesson = setting.name,
                                  .note =
                                      lw_format(w->arena, "At line %u. %s", lw_line_of(setting.loop), note),
                                  .action = LW_CHOOSE_BY_SETTING,
                                  .setting = setting};
    lw_plan_options options = *lw_options_of(w->plan);
    options.settings = lw_with_setting(w->scratch, &options.settings, setting);
    set_estimate(w, &alternative, tally_of(lw_plan_again(w->scratch, w->plan, options), w->root));
    return alternative;
}

static lw_crossroads which_optimisations(const weighing_up *w)
{
    lw_crossroads question = {.question = "Which optimisations"};
    LW_PUSH(w->arena, question.alternatives,
            as_now(w, "as planned", "The source needs no change for any of these."));
    LW_EACH(loop, w->result->nest) {
        const lw_region *region = lw_decision_on(w->plan, *loop)->region;
        lw_advices used = {0};
        lw_advise_of_optimisations(w->arena, region && region->loop == *loop ? region : NULL, &used);
        LW_EACH(advice, used)
            LW_PUSH(w->arena, question.alternatives,
                    switched(w, "without", (lw_setting){*loop, advice->id, "off"}, advice->message));
    }
    LW_EACH(setting, lw_options_of(w->plan)->settings)
        if (lw_is_switch(setting) && g_str_equal(setting->value, "off") &&
            lw_stmt_contains(w->root->stmt, setting->loop->stmt))
            LW_PUSH(
                w->arena, question.alternatives,
                switched(w, "with", (lw_setting){setting->loop, setting->name, LW_AUTOMATIC},
                         "You turned it off. This lets the port use it where it is estimated to be faster."));
    return question;
}

/* ---- Rewriting ---- */

/* The outermost loops of the text that has taken the place of the loop and of what the advice replaces. */
static lw_loops rewritten_loops(lw_arena *arena, const lw_plan *plan, const lw_loop *original,
                                const lw_advice *advice)
{
    lw_range old = original->stmt->origin.range;
    if (advice->replaces.file == old.file) {
        old.begin = MIN(old.begin, advice->replaces.begin);
        old.end = MAX(old.end, advice->replaces.end);
    }
    lw_loops found = {0};
    LW_EACH(loop, *lw_all_loops(plan->loops)) {
        lw_range at = (*loop)->stmt->origin.range;
        if (!g_str_equal(at.file->real_path, old.file->real_path))
            continue;
        if (at.begin >= old.begin && at.file->size - at.end >= old.file->size - old.end &&
            !lw_is_within_any(*loop, &found))
            LW_PUSH(arena, found, *loop);
    }
    return found;
}

/* Loops have other places after a rewrite, so the profile does not fit them, and sizes would be guessed anew.
 * Both programs are therefore modelled, at the sizes of the first, and scaled to what was measured. */
static tally tally_rewritten(const weighing_up *w, const lw_plan *rewritten, const lw_loop *loop,
                             const lw_advice *advice)
{
    lw_plan_options options = *lw_options_of(w->plan);
    options.measured = NULL;
    const lw_plan *modelled = lw_plan_again(w->scratch, w->plan, options);
    lw_unknowns sizes = lw_unknowns_of(w->scratch, modelled->planner->costs, loop);
    lw_loops loops = rewritten_loops(w->scratch, rewritten, loop, advice);
    options = (lw_plan_options){.machine = options.machine,
                                .refusal = options.refusal,
                                .on_threads = options.on_threads,
                                .launch_seconds = options.launch_seconds,
                                .ignores_sizes = options.ignores_sizes};
    LW_EACH(each, loops)
        LW_EACH(size, sizes)
            LW_PUSH(w->scratch, options.settings,
                    (lw_setting){*each, lw_format(w->scratch, LW_KNOB_SIZE "%s", size->name),
                                 lw_format(w->scratch, "%.0f", size->value)});
    const lw_plan *after = lw_plan_again(w->scratch, rewritten, options);
    tally sum = {0};
    LW_EACH(each, loops)
        add_loop(&sum, after, *each);
    double guessed = lw_estimate_of(modelled, loop)->host_seconds;
    sum.seconds *= guessed > 0 ? lw_estimate_of(w->plan, loop)->host_seconds / guessed : 0;
    return sum;
}

static void estimate_rewriting(const weighing_up *w, lw_alternative *alternative,
                               const lw_replanner *replanner)
{
    /* A whole second program is too much to keep for each piece of advice. */
    g_autoptr(lw_arena) scratch = lw_arena_new();
    weighing_up own = *w;
    own.scratch = scratch;
    const lw_plan *rewritten =
        replanner ? replanner->plan(scratch, alternative->advice, replanner->data) : NULL;
    tally sum =
        rewritten ? tally_rewritten(&own, rewritten, alternative->loop, alternative->advice) : (tally){0};
    if (sum.seconds > 0)
        add_time(&sum,
                 fmax(tally_of(w->plan, w->root).seconds - tally_of(w->plan, alternative->loop).seconds, 0),
                 "the other loops");
    set_estimate(w, alternative, sum);
    if (!alternative->seconds)
        alternative->note = lw_format(w->arena, "%s There is no estimate, because the rewritten program %s.",
                                      alternative->note,
                                      rewritten   ? "never runs it"
                                      : replanner ? "could not be analysed"
                                                  : "was not analysed");
}

static lw_crossroads which_transformation(const weighing_up *w, const lw_replanner *replanner)
{
    lw_crossroads question = {.question = "Whether to rewrite it first"};
    LW_PUSH(w->arena, question.alternatives, as_now(w, "as written", "The source stays as it is."));
    LW_EACH(loop, w->result->nest) {
        lw_advices advices = lw_advise(w->arena, w->plan, *loop);
        LW_EACH(advice, advices) {
            if (is_optimisation(advice))
                continue;
            lw_alternative alternative = {
                .name = lw_format(w->arena, "%s, line %u", advice->id, lw_line_of(*loop)),
                .lesson = advice->id,
                .note = advice->message,
                .loop = *loop,
                .advice = advice};
            if (advice->replacement) {
                alternative.action = LW_CHOOSE_BY_REWRITING;
                /* A fused loop's time would stand beside that of only one of its two. */
                if (!g_str_equal(advice->id, LW_ADVICE_FUSION))
                    estimate_rewriting(w, &alternative, replanner);
            }
            LW_PUSH(w->arena, question.alternatives, alternative);
        }
    }
    return question;
}

const lw_alternatives *lw_alternatives_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop,
                                          const lw_replanner *replanner)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    weighing_up w = {arena, scratch, plan, root_of(plan, loop), LW_NEW(arena, lw_alternatives), 0};
    w.host_seconds = lw_estimate_of(plan, w.root)->host_seconds;
    w.result->basis = lw_estimate_of(plan, w.root)->basis;
    gather(arena, w.root, &w.result->nest);
    lw_crossroads loops = which_loop(&w), rewrites = which_transformation(&w, replanner);
    LW_PUSH(arena, w.result->questions, loops);
    LW_PUSH(arena, w.result->questions,
            which_place(&w, loops.alternatives.items[loops.alternatives.count - 1]));
    lw_crossroads optimisations = which_optimisations(&w);
    if (optimisations.alternatives.count > 1)
        LW_PUSH(arena, w.result->questions, optimisations);
    if (rewrites.alternatives.count > 1)
        LW_PUSH(arena, w.result->questions, rewrites);
    return w.result;
}
