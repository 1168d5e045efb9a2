/* A port that prints just what the original does costs one run of each. Further runs are made only to settle
 * a difference: first whether it came from a clock, then whether rounding explains it, then which kernel made
 * it. */
#include "judge.h"

#include "observed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_ERRORS = 600, FEW_NUMBERS = 10, MOST_REPEATS = 2 };

/* Runs shorter than this are timed several times. */
static const double brief_seconds = 2;
/* By chance, a few values of an ill-conditioned result hardly move in any variant. */
static const double explained_share = 0.95;
/* Values that were rounded to integers flip in some variants and not in others. */
static const double explained_share_if_strict_matches = 0.5;

typedef struct {
    const char *suffix; /* see check.mk */
    const char *phrase;
    bool has_other_maths;
} variant;

static const variant fused = {"-fused", "with fused multiply-add", false};
static const variant unfused = {"-strict", "without fused multiply-add", false};
static const variant wide = {"-wide", "with wider intermediate values", false};
static const variant regrouped = {"-regrouped", "with its sums regrouped", false};
static const variant nudged = {"-strict", "with a maths library that rounds differently", true};

typedef struct lw_judge {
    lw_bench *bench;
    lw_findings found;
    const char *original_name, *port_name;
    lw_evidence evidence;
    const variant *variants[LW_MOST_VARIANTS];
    bool tried_slow_clock, tried_fusing;
    lw_words counting; /* the settings under which a port without our runtime has its kernels counted */
    const char *why_uncounted;
} judge;

const char *lw_outcome_name(lw_outcome outcome)
{
    return (const char *[]){"verified",  "no-kernel",   "ill-conditioned",
                            "different", "port-failed", "original-failed"}[outcome];
}

int lw_outcome_status(lw_outcome outcome)
{
    if (outcome == LW_VERIFIED || outcome == LW_NO_KERNEL)
        return outcome == LW_VERIFIED ? LW_STATUS_SAME : LW_STATUS_NO_KERNEL;
    return outcome == LW_ORIGINAL_FAILED ? LW_STATUS_BAD_INPUT : LW_STATUS_DIFFERENT;
}

#define NOTE(self, ...) lw_append(&(self)->found.notes, lw_text(__VA_ARGS__))

static bool ended_alike(const lw_trial *a, const lw_trial *b)
{
    return a->ending.kind == LW_EXITED && b->ending.kind == LW_EXITED && a->ending.code == b->ending.code;
}

static lw_rows statistics_of(const lw_trial *trial)
{
    return lw_read_rows(lw_trial_file(trial, "stats"));
}

static lw_activity activity_of(const judge *self, const char *program, const lw_trial *trial)
{
    if (self->bench->kind == LW_KERNELS)
        return lw_read_activity(self->bench->manifest, statistics_of(trial));
    lw_activity activity = lw_observe(self->bench, program, trial);
    if (self->why_uncounted)
        activity.why_not_cupti = self->why_uncounted;
    return activity;
}

static void quote_errors(judge *self, const lw_trial *trial, const char *whose)
{
    const char *tail = lw_file_tail(lw_trial_file(trial, "stderr"), SHOWN_ERRORS);
    if (*tail)
        NOTE(self, "The end of the %s's stderr:\n%s", whose, tail);
}

/* ---- Clocks ---- */

static void add_witness(judge *self, lw_words settings)
{
    lw_progress("Running the original again, to see what changes from run to run");
    const lw_trial *witness = lw_try(self->bench, LW_RUN_ORIGINAL, self->original_name, settings);
    if (ended_alike(witness, self->found.original))
        self->evidence.witnesses[self->evidence.witness_count++] = witness;
}

static void add_slow_witness(judge *self)
{
    if (!self->tried_slow_clock)
        add_witness(self, lw_setting("LW_CLOCK=slow"));
    self->tried_slow_clock = true;
}

static lw_comparison compare(const judge *self, const lw_trial *expected, const lw_trial *actual)
{
    return lw_compare_trials(self->bench, expected, actual, &self->evidence);
}

static lw_comparison compare_but_for_clocks(judge *self, const lw_trial *port)
{
    const lw_trial *original = self->found.original;
    lw_comparison result = compare(self, original, port);
    if (!result.differences || self->tried_slow_clock || !ended_alike(original, port))
        return result;
    add_slow_witness(self);
    result = compare(self, original, port);
    /* A slow clock may have changed the program's course, and cannot lower a rate that already prints as 0.
     */
    if (result.differences && (result.unsteady || !self->evidence.witness_count)) {
        add_witness(self, (lw_words){0});
        result = compare(self, original, port);
    }
    if (result.differences && result.first.original_is_zero && result.ignored) {
        add_witness(self, lw_setting("LW_CLOCK=fast"));
        result = compare(self, original, port);
    }
    return result;
}

/* For two runs of which neither is the original's first. */
static bool agree(const judge *self, const lw_trial *expected, const lw_trial *actual)
{
    lw_evidence clocks = self->evidence;
    clocks.variant_count = 0;
    clocks.reference = self->found.original;
    return ended_alike(expected, actual) &&
           !lw_compare_trials(self->bench, expected, actual, &clocks).differences;
}

/* ---- Rounding ---- */

static const lw_trial *try_variant(judge *self, lw_side side, const variant *which)
{
    if (lw_is_command(self->bench, side))
        return NULL;
    const char *name = lw_program_name(self->bench, side, which->suffix);
    lw_progress("Trying the %s %s", side == LW_RUN_PORT ? "port" : "original", which->phrase);
    if (lw_build(self->bench, name) ||
        (which->has_other_maths && lw_build(self->bench, "build/check/maths.so")))
        return NULL;
    lw_words settings = side == LW_RUN_PORT      ? self->counting
                        : which->has_other_maths ? lw_setting(LW_OTHER_MATHS)
                                                 : (lw_words){0};
    const lw_trial *trial = lw_try(self->bench, side, name, settings);
    return ended_alike(trial, self->found.original) ? trial : NULL;
}

static const lw_trial *add_variant(judge *self, const variant *which)
{
    const lw_trial *trial = try_variant(self, LW_RUN_ORIGINAL, which);
    if (trial) {
        self->variants[self->evidence.variant_count] = which;
        self->evidence.variants[self->evidence.variant_count++] = trial;
        self->found.comparison = compare(self, self->found.original, self->found.port);
    }
    return trial;
}

static bool is_mostly_explained(const lw_comparison *result, double share)
{
    return (double)result->explained >= share * (double)result->differences;
}

static bool is_noise(const lw_comparison *result)
{
    return !result->large && is_mostly_explained(result, explained_share) &&
           result->worst_unexplained <= result->worst_explained;
}

static void note_movement(judge *self)
{
    const lw_comparison *result = &self->found.comparison;
    if (!self->evidence.variant_count)
        NOTE(self,
             "The original could not be rebuilt with other rounding, so there is no evidence on rounding.%s",
             lw_is_command(self->bench, LW_RUN_ORIGINAL)
                 ? " For a port that computes in float, give --tolerance 1e-5."
                 : "");
    else if (result->first.is_explained)
        NOTE(self, "Rounding can explain this value: built %s, the original itself gives %s.",
             self->variants[result->first.variant]->phrase, result->first.moved);
    else if (result->first.variant >= 0)
        NOTE(self, "Rounding does not explain this value: other rounding moves the original's only to %s.",
             result->first.moved);
    else
        NOTE(self,
             "Rounding does not explain this: it stays the same in %zu builds of the original that round "
             "differently.",
             self->evidence.variant_count);
    if (result->explained && result->differences > 1)
        NOTE(self, "Other rounding moves %zu of the %zu values that differ about as far as the port does.",
             result->explained, result->differences);
}

typedef enum { STRICT_UNTRIED, STRICT_FELL_BACK, STRICT_DIFFERS, STRICT_MATCHES } strict_outcome;

static strict_outcome try_strict(judge *self, const lw_trial *strict_original)
{
    const lw_trial *port = strict_original ? try_variant(self, LW_RUN_PORT, &unfused) : NULL;
    const char *name = lw_program_name(self->bench, LW_RUN_PORT, unfused.suffix);
    if (!port)
        return STRICT_UNTRIED;
    if (activity_of(self, name, port).device_runs < self->found.activity.device_runs)
        return STRICT_FELL_BACK;
    return agree(self, strict_original, port) ? STRICT_MATCHES : STRICT_DIFFERS;
}

static lw_outcome accept_as_rounding(judge *self, const char *evidence)
{
    const lw_comparison *result = &self->found.comparison;
    NOTE(self, "%zu value%s outside the tolerance, first at %s: %s became %s. %s", result->differences,
         result->differences == 1 ? " is" : "s are", result->first.place, result->first.original,
         result->first.port, evidence);
    return LW_VERIFIED;
}

static lw_outcome weigh_rounding(judge *self)
{
    const lw_comparison *result = &self->found.comparison;
    const char *noise = "That is rounding noise: it is small, and the original moves as far when it is built "
                        "to round differently.";
    bool strict = self->bench->options.strict;
    add_variant(self, &fused);
    if (is_noise(result))
        return accept_as_rounding(self, noise);
    const lw_trial *widened = add_variant(self, &wide);
    if (widened && !strict && agree(self, widened, self->found.port))
        return accept_as_rounding(self, "The port is the more accurate: the original gives the port's values "
                                        "when its sums are kept in wider accumulators.");
    add_variant(self, &regrouped);
    const lw_trial *strict_original = strict || is_noise(result) ? NULL : add_variant(self, &unfused);
    if (is_noise(result))
        return accept_as_rounding(self, noise);
    strict_outcome strictly = try_strict(self, strict_original);
    bool matches = strictly == STRICT_MATCHES;
    if (matches && !result->large)
        return accept_as_rounding(self,
                                  "That is rounding: it is small, and it goes away in the strict mode.");
    if (!matches && add_variant(self, &nudged) && is_noise(result))
        return accept_as_rounding(self, noise);

    note_movement(self);
    bool is_explained = is_mostly_explained(result, explained_share) ||
                        (matches && is_mostly_explained(result, explained_share_if_strict_matches) &&
                         result->worst_unexplained <= 2 * result->worst_explained);
    if (is_explained)
        NOTE(self, "The program is ill-conditioned with this input: its results depend on how each operation "
                   "is rounded, so this comparison can neither confirm nor refute the port.");
    if (matches)
        NOTE(self,
             "In the strict mode, with no fused multiply-add%s, the "
             "port matches the original. --strict (STRICT=1 for make) verifies that build.",
             self->bench->kind == LW_KERNELS ? " and with sums in the source's order" : "");
    else if (strictly == STRICT_FELL_BACK && self->bench->kind == LW_KERNELS)
        NOTE(self,
             "The order of the kernels' sums may still be the cause. The strict mode settles nothing, since "
             "more loops fall back to the host in it. With a smaller input, or on another device, they may "
             "not.");
    else if (strictly == STRICT_DIFFERS && self->bench->kind == LW_KERNELS)
        NOTE(self, "They differ in the strict mode too, in which only the maths library rounds differently.");
    return is_explained ? LW_ILL_CONDITIONED : LW_DIFFERENT;
}

/* The emulation rounds much as the original does. A GPU fuses, so say now if that will show. */
static void probe_conditioning(judge *self)
{
    const lw_trial *trial = self->tried_fusing ? NULL : try_variant(self, LW_RUN_ORIGINAL, &fused);
    self->tried_fusing = true;
    if (!trial || !compare(self, self->found.original, trial).large)
        return;
    lw_comparison result = compare_but_for_clocks(self, trial);
    if (result.large)
        NOTE(self,
             "The program is ill-conditioned with this input: fused multiply-add alone changes %zu of the "
             "original's values, first at %s, from %s to %s. A GPU fuses, so verify there with --strict.",
             result.differences, result.first.place, result.first.original, result.first.port);
}

/* ---- The shadow check ---- */

typedef struct {
    double runs;
    const char *difference;
} shadow;

static shadow run_shadow_check_of(judge *self, const char *name)
{
    if (self->bench->kind != LW_KERNELS)
        return (shadow){0};
    lw_progress("Running each kernel beside its original loop");
    const lw_trial *trial = lw_try(self->bench, LW_RUN_PORT, name, lw_setting("LW_CHECK=1"));
    lw_rows statistics = statistics_of(trial);
    const lw_row *difference = lw_find_row(statistics, "differs");
    return (shadow){trial->ending.kind == LW_EXITED ? strtod(lw_row_value(statistics, "checked"), NULL) : 0,
                    difference ? lw_shown(difference->fields[1]) : NULL};
}

static shadow run_shadow_check(judge *self)
{
    return run_shadow_check_of(self, self->port_name);
}

/* A near tie, as between two distances, may go the other way when a multiply-add is fused. */
static bool is_rounding_in_shadow(judge *self)
{
    const char *name = lw_program_name(self->bench, LW_RUN_PORT, unfused.suffix);
    if (self->bench->options.strict || lw_build(self->bench, name))
        return false;
    shadow check = run_shadow_check_of(self, name);
    return check.runs > 0 && !check.difference;
}

static void locate_fault(judge *self)
{
    shadow check = run_shadow_check(self);
    if (check.difference)
        NOTE(self, "Run beside its original loop (LW_CHECK=1), a kernel differs: %s", check.difference);
    else if (check.runs > 0)
        NOTE(self,
             "Run beside its original loop (LW_CHECK=1), each kernel matches it. So look between the "
             "kernels, for a missing transfer or a change to the host code; LW_TRACE=1 lists the copies.");
    const lw_trial *again = lw_try(self->bench, LW_RUN_PORT, self->port_name, lw_setting("LW_SEED=7919"));
    if (!agree(self, self->found.port, again))
        NOTE(self, "The port's own results change from run to run. Atomic sums of reals do that to the last "
                   "digits; a greater change points to a race.");
}

/* The port's heap is laid out differently, which brings out a fault that the original gets away with. */
static void look_for_unset_memory(judge *self)
{
    lw_progress("Running the original with junk in new heap blocks");
    const lw_trial *trial =
        lw_try(self->bench, LW_RUN_ORIGINAL, self->original_name, lw_setting("MALLOC_PERTURB_=165"));
    if (ended_alike(trial, self->found.original) && !compare_but_for_clocks(self, trial).differences)
        return;
    NOTE(self, "The original itself behaves differently when new and freed heap blocks hold junk "
               "(MALLOC_PERTURB_=165), so it may read memory that it has not set, or has freed. valgrind "
               "finds the line; calloc in place of malloc often mends it.");
}

static bool shows_little(const lw_comparison *result)
{
    return (!result->reals && result->numbers < FEW_NUMBERS) || result->not_numbers > result->numbers / 2 ||
           result->ignored > result->numbers;
}

static lw_outcome make_up_for_output(judge *self)
{
    shadow check = run_shadow_check(self);
    if (check.difference && is_rounding_in_shadow(self)) {
        NOTE(self,
             "The output has few values to compare, and run beside its original loop (LW_CHECK=1) a kernel "
             "differs: %s. In the strict mode every kernel matches, so the program is ill-conditioned with "
             "this "
             "input. --strict (STRICT=1 for make) verifies that build.",
             check.difference);
        return LW_ILL_CONDITIONED;
    }
    if (check.difference) {
        NOTE(self, "The output hides it, but run beside its original loop (LW_CHECK=1) a kernel differs: %s",
             check.difference);
        return LW_DIFFERENT;
    }
    if (check.runs > 0)
        NOTE(self,
             "The output has few values to compare, so each kernel was also run beside its original loop "
             "(LW_CHECK=1), and matched it in %.0f run%s.",
             check.runs, lw_plural(check.runs));
    else
        NOTE(self,
             "The output has few values to compare, %sso this is weak evidence. Make the program print its "
             "results.",
             self->bench->kind == LW_KERNELS ? "and the run with LW_CHECK=1 did not finish, " : "");
    return LW_VERIFIED;
}

static lw_outcome test_assumptions(judge *self)
{
    lw_rows manifest = self->bench->manifest;
    for (const lw_row *row = manifest.items; row < manifest.items + manifest.count; row++)
        if (lw_row_is(row, "assumed") && *row->fields[2])
            NOTE(self, "At %s it is assumed, not proven, that %s.", lw_shown(row->fields[1]),
                 lw_shown(row->fields[2]));
        else if (lw_row_is(row, "assumed"))
            NOTE(self, "The loop at %s is assumed to be independent, not proven.", lw_shown(row->fields[1]));
    shadow check = run_shadow_check(self);
    if (check.difference)
        NOTE(self, "Run beside its original loop (LW_CHECK=1), a kernel differs: %s", check.difference);
    else if (check.runs > 0)
        NOTE(self, "For this input each kernel matched its original loop (LW_CHECK=1), in %.0f run%s.",
             check.runs, lw_plural(check.runs));
    else
        NOTE(self, "%s the output has tested that.",
             self->bench->kind == LW_KERNELS ? "The run with LW_CHECK=1 did not finish, so only" : "Only");
    return check.difference ? LW_DIFFERENT : LW_VERIFIED;
}

/* ---- Speed ---- */

/* A race may show in any run, so one that is made for its timing is compared too. */
static bool repeats_results(judge *self, const lw_trial *again)
{
    lw_comparison first = self->found.comparison;
    if (again->ending.kind != LW_EXITED) {
        NOTE(self, "The port's first run matched, but in another it %s.", lw_ending_text(again->ending));
        self->found.outcome = LW_DIFFERENT;
        return false;
    }
    lw_comparison result = compare_but_for_clocks(self, again);
    if (self->found.outcome != LW_VERIFIED || result.large <= first.large)
        return true;
    NOTE(self, "The port's first run matched and a later one did not, which points to a race.");
    self->found.comparison = result;
    self->found.outcome = LW_DIFFERENT;
    return false;
}

static bool time_whole_runs(judge *self)
{
    double original = self->found.original->ending.seconds, port = self->found.port->ending.seconds;
    /* Recording slows the port down, so the time of a run that was recorded does not count. */
    if (self->counting.count)
        port = INFINITY;
    lw_progress("Timing");
    for (int i = 0; i < MOST_REPEATS && original < brief_seconds; i++) {
        const lw_trial *again = lw_try(self->bench, LW_RUN_ORIGINAL, self->original_name, (lw_words){0});
        if (ended_alike(again, self->found.original))
            original = fmin(original, again->ending.seconds);
    }
    for (int i = 0; i < MOST_REPEATS && (port < brief_seconds || isinf(port)); i++) {
        const lw_trial *again = lw_try(self->bench, LW_RUN_PORT, self->port_name, (lw_words){0});
        if (!repeats_results(self, again))
            return false;
        if (again->ending.seconds < port && !self->counting.count)
            self->found.activity = activity_of(self, self->port_name, again);
        port = fmin(port, again->ending.seconds);
    }
    self->found.original_seconds = original;
    self->found.port_seconds = port;
    return true;
}

/* The setting that injects our CUPTI library; or none, and then `*why_not` is set. */
static lw_words cupti_injection(const judge *self, const char **why_not)
{
    if (!lw_build(self->bench, "build/check/cupti.so"))
        return lw_setting(lw_text("CUDA_INJECTION64_PATH=%s", lw_tool_path(self->bench, "cupti.so")));
    *why_not = "its library did not build (`make build/check/cupti.so` shows why)";
    return (lw_words){0};
}

/* Recording slows the port down, so it has a run of its own. */
static void time_device(judge *self)
{
    lw_activity *activity = &self->found.activity;
    lw_words injection = cupti_injection(self, &activity->why_not_cupti);
    if (injection.count) {
        lw_progress("Recording with CUPTI");
        const lw_trial *traced = lw_try(self->bench, LW_RUN_PORT, self->port_name, injection);
        if (!ended_alike(traced, self->found.port))
            activity->why_not_cupti = lw_text("under it the port %s", lw_ending_text(traced->ending));
        else if (lw_time_by_cupti(activity, lw_read_rows(lw_trial_file(traced, "cupti"))))
            return;
    }
    lw_progress("Timing with CUDA events");
    lw_time_by_events(activity, statistics_of(lw_try(self->bench, LW_RUN_PORT, self->port_name,
                                                     lw_setting("LW_EVENTS=1"))));
}

/* The port's own runtime writes records like CUPTI's, if its device has timestamps. */
static void time_vulkan_device(judge *self)
{
    lw_progress("Recording Vulkan's timestamps");
    const lw_trial *traced =
        lw_try(self->bench, LW_RUN_PORT, self->port_name, lw_setting("LW_VULKAN_RECORDS=1"));
    if (ended_alike(traced, self->found.port) &&
        lw_time_by_cupti(&self->found.activity, lw_read_rows(lw_trial_file(traced, "cupti"))))
        self->found.activity.timed_by = "timestamps";
}

/* ---- The whole check ---- */

static void build_or_give_up(const judge *self, lw_side side, const char *name)
{
    const char *what = side == LW_RUN_PORT ? "port" : "original";
    if (lw_is_command(self->bench, side))
        return;
    lw_progress("Building the %s", what);
    const char *log = lw_build(self->bench, name);
    if (log)
        lw_give_up(
            "the %s does not build. `make %s` in its folder ends:\n%s\nA missing library or file belongs in "
            "the input or the flags of `loopwright port`. "
            "A missing compiler can be avoided by building elsewhere and copying the whole folder here.",
            what, name, log);
}

/* Of another compiler's threads only the number is seen, and of a command's nothing. */
static bool left_one_core(const judge *self)
{
    const lw_activity *activity = &self->found.activity;
    bool is_unseen = self->bench->on_host && !activity->is_known;
    return activity->device_runs > 0 ||
           (is_unseen && (self->bench->kind == LW_COMMAND || activity->threads > 1));
}

static lw_outcome settle(judge *self)
{
    lw_findings *found = &self->found;
    found->comparison = compare_but_for_clocks(self, found->port);
    const lw_comparison *result = &found->comparison;
    if (!ended_alike(found->original, found->port)) {
        quote_errors(self, found->port, "port");
        return LW_DIFFERENT;
    }
    if (found->original->ending.code != 0) {
        NOTE(self, "Both programs %s. Are the arguments and the input right?",
             lw_ending_text(found->original->ending));
        quote_errors(self, found->original, "original");
    }
    if (result->differences && result->unsteady)
        NOTE(self,
             "The length of %s changes between runs of the original. --ignore REGEX leaves out lines such as "
             "progress reports.",
             result->unsteady);
    bool ran_kernels = left_one_core(self);
    if (result->differences) {
        lw_outcome outcome = weigh_rounding(self);
        if (outcome == LW_DIFFERENT && ran_kernels)
            locate_fault(self);
        return outcome == LW_VERIFIED && !ran_kernels ? LW_NO_KERNEL : outcome;
    }
    if (!ran_kernels)
        return LW_NO_KERNEL;
    if (self->bench->options.emulated && !self->bench->on_host && !self->bench->options.strict &&
        result->reals)
        probe_conditioning(self);
    if (self->bench->kind != LW_COMMAND && lw_find_row(self->bench->manifest, "assumed"))
        return test_assumptions(self);
    return shows_little(result) ? make_up_for_output(self) : LW_VERIFIED;
}

lw_findings lw_judge(lw_bench *bench)
{
    const char *suffix = bench->options.strict ? unfused.suffix : "";
    judge *self = lw_zeroed(sizeof *self);
    *self = (judge){.bench = bench,
                    .found.judge = self,
                    .original_name = lw_program_name(bench, LW_RUN_ORIGINAL, suffix),
                    .port_name = lw_program_name(bench, LW_RUN_PORT, suffix)};
    lw_findings *found = &self->found;
    build_or_give_up(self, LW_RUN_ORIGINAL, self->original_name);
    build_or_give_up(self, LW_RUN_PORT, self->port_name);
    if (bench->kind != LW_KERNELS && bench->gpu.name)
        self->counting = cupti_injection(self, &self->why_uncounted);
    found->activity = lw_read_activity(bench->manifest, (lw_rows){0});

    lw_progress("Running the original");
    found->original = lw_try(bench, LW_RUN_ORIGINAL, self->original_name, (lw_words){0});
    if (found->original->ending.kind != LW_EXITED) {
        found->outcome = LW_ORIGINAL_FAILED;
        quote_errors(self, found->original, "original");
        return *found;
    }
    bench->original_seconds = found->original->ending.seconds;

    lw_progress("Running the port");
    found->port = lw_try(bench, LW_RUN_PORT, self->port_name, self->counting);
    found->activity = activity_of(self, self->port_name, found->port);
    if (found->port->ending.kind != LW_EXITED) {
        found->outcome = LW_PORT_FAILED;
        quote_errors(self, found->port, "port");
        look_for_unset_memory(self);
        return *found;
    }
    found->outcome = settle(self);
    if (found->outcome == LW_DIFFERENT)
        look_for_unset_memory(self);
    bool is_worth_timing = found->outcome == LW_VERIFIED || found->outcome == LW_ILL_CONDITIONED;
    bool is_timed = !bench->options.emulated && !bench->options.untimed;
    if (is_timed && is_worth_timing && time_whole_runs(self) && bench->kind == LW_KERNELS)
        (bench->is_vulkan ? time_vulkan_device : time_device)(self);
    return *found;
}

lw_findings lw_judge_changed(const lw_findings *first, const lw_trial *port)
{
    judge *self = lw_zeroed(sizeof *self);
    *self = *first->judge;
    lw_findings *found = &self->found;
    *found =
        (lw_findings){.outcome = LW_PORT_FAILED, .original = first->original, .port = port, .judge = self};
    found->activity = activity_of(self, self->port_name, port);
    if (port->ending.kind != LW_EXITED)
        return *found;
    found->comparison = compare_but_for_clocks(self, port);
    bool is_rounding = found->comparison.differences && is_noise(&found->comparison);
    if (!is_rounding)
        self->evidence.variant_count = 0;
    found->outcome = is_rounding ? LW_VERIFIED : settle(self);
    return *found;
}

bool lw_is_repeated(const lw_findings *found, const lw_trial *again)
{
    return ended_alike(again, found->original) &&
           compare_but_for_clocks(found->judge, again).large <= found->comparison.large;
}
