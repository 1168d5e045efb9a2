/* lw-tune: tries a port's variants on the user's input. `make tune` and `loopwright tune` run it.
 *
 * Variants are built in a copy of the port, so its own files never change. The results file and program-tuned
 * are replaced after each attempt, so an interrupt loses only the attempt in hand. It exits as lw-check does
 * for the port as it was written. */
#include "json.h"
#include "report.h"
#include "search.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1, DEFAULT_BUDGET = 300, SHOWN_ERRORS = 300 };
/* A variant is stopped when it has taken this many seconds, and so many times the port's. */
enum { GRACE_SECONDS = 5, MOST_SLOWDOWN = 10 };
enum { SITE = 1, HOST_TIME = 2, KERNEL_TIME = 8, RUNTIME_TIME = 10, HOOK_TIME = 4 };

struct lw_built {
    const char *program; /* within the copy */
    lw_findings found;
};

typedef struct {
    lw_search search;
    lw_bench *bench;
    const char *folder; /* the port's; the bench has the copy */
    const char *target;
    lw_variants variants;
    lw_findings first;
    const char *summary; /* of that check, if it failed */
    double start, budget;
} tuner;

static tuner *tuner_of(lw_search *search)
{
    return (tuner *)search;
}

static const char *site_of(const tuner *self, size_t loop)
{
    return self->variants.loops.items[loop].fields[LW_LOOP_SITE];
}

/* ---- The copy ---- */

static void copy_port(tuner *self)
{
    static const char script[] = "tar -cf - --exclude=./build/tune . | tar -xf - -C build/tune";
    lw_bench *bench = self->bench;
    const char *copy = lw_port_path(bench, "build/tune"), *log = lw_text("%s/copy.log", bench->scratch->base);
    int lock = open(lw_port_path(bench, "check/variants"), O_RDONLY | O_CLOEXEC);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        lw_give_up("%s is being tuned already. Wait for that to end.", lw_shown(self->folder));
    lw_remove_folder(copy);
    mkdir(copy, 0777);
    lw_launch launch = {.path = "sh", .folder = self->folder, .output = log};
    for (const char *const *word = (const char *[]){"sh", "-c", script, NULL}; *word; word++)
        lw_append(&launch.arguments, *word);
    lw_ending ending = lw_run_process(&launch);
    if (ending.kind != LW_EXITED || ending.code != 0)
        lw_give_up("cannot copy the port into %s:\n%s", lw_shown(copy), lw_file_tail(log, SHOWN_ERRORS));
    bench->options.port_folder = copy;
    if (strcmp(self->folder, bench->scratch->working_folder) == 0)
        bench->left_out = copy;
}

static void copy_program(const char *from, const char *to)
{
    const char *draft = lw_text("%s.new", to);
    lw_copy_out(from, draft);
    if (chmod(draft, 0755) != 0 || rename(draft, to) != 0)
        lw_give_up("cannot write %s: %m", lw_shown(to));
}

/* Only the best so far and the variant in hand are needed, so two names serve. */
static lw_built *set_aside(tuner *self, lw_findings found)
{
    const lw_built *best = self->search.best;
    lw_built *built = lw_zeroed(sizeof *built);
    *built = (lw_built){best && strcmp(best->program, "build/a") == 0 ? "build/b" : "build/a", found};
    copy_program(lw_port_path(self->bench, self->target), lw_port_path(self->bench, built->program));
    return built;
}

/* ---- The rig ---- */

static const lw_trial *run_port(tuner *self, const char *program, lw_measure measure)
{
    lw_words settings = {0};
    if (measure != LW_TIME_OF_PROCESS)
        lw_append(&settings, "LW_START=early");
    if (measure == LW_TIME_OF_LOOP)
        lw_append(&settings, "LW_EVENTS=1");
    double longest =
        fmax(self->first.port->ending.seconds, self->first.original->ending.seconds / MOST_SLOWDOWN);
    self->bench->port_limit = self->search.is_timed ? GRACE_SECONDS + MOST_SLOWDOWN * longest : 0;
    const lw_trial *trial = lw_try(self->bench, LW_RUN_PORT, program, settings);
    self->bench->port_limit = 0;
    return trial;
}

static lw_built *reject(lw_attempt *attempt, lw_variant_outcome outcome, const char *reason)
{
    attempt->outcome = outcome;
    attempt->reason = reason;
    return NULL;
}

static lw_built *reject_for_ending(lw_attempt *attempt, const lw_trial *trial)
{
    return reject(attempt, trial->ending.kind == LW_HUNG ? LW_VARIANT_LOST : LW_VARIANT_FAILED,
                  lw_text("It %s.", lw_ending_text(trial->ending)));
}

static const char *difference_in(const lw_findings *found)
{
    const lw_difference *first = &found->comparison.first;
    if (first->place)
        return lw_text("Its results differ at %s: %s became %s.", first->place, first->original, first->port);
    return found->notes.count ? found->notes.items[found->notes.count - 1] : "Its results differ.";
}

static bool used_device(const tuner *self, const lw_activity *activity, size_t loop)
{
    const lw_region_activity *region = lw_region_at(activity, site_of(self, loop));
    return region && region->device_runs > 0;
}

static const char *title_of(const tuner *self, const lw_variant *variant)
{
    return variant ? lw_shown(lw_text("%s %s", site_of(self, variant->loop), variant->settings))
                   : "every loop on the CPU";
}

static lw_built *build(lw_search *search, lw_selection selection, lw_attempt *attempt)
{
    tuner *self = tuner_of(search);
    const lw_variant *variant = attempt->variant;
    const char *why =
        lw_apply_selection(&self->variants, selection, self->folder, self->bench->options.port_folder);
    if (why)
        return reject(attempt, LW_VARIANT_UNTRIED, why);
    lw_progress("Trying %s", title_of(self, variant));
    why = lw_build(self->bench, self->target);
    if (why)
        return reject(attempt, LW_VARIANT_FAILED, lw_text("It does not build:\n%s", why));
    const lw_trial *trial = run_port(self, self->target, LW_TIME_OF_RUN);
    lw_findings found = lw_judge_changed(&self->first, trial);
    lw_remove_folder(trial->folder);
    if (found.outcome == LW_PORT_FAILED)
        return reject_for_ending(attempt, trial);
    if (found.outcome != LW_VERIFIED && found.outcome != LW_NO_KERNEL)
        return reject(attempt, LW_VARIANT_DIFFERENT, difference_in(&found));
    if (variant && variant->kind != LW_DROP && !used_device(self, &found.activity, variant->loop))
        return reject(attempt, LW_VARIANT_LOST,
                      "With it the loop stays on the CPU, so its kernels did not run.");
    return set_aside(self, found);
}

/* Of the rows of one kind; and of one site, unless that is null. */
static double total(lw_rows statistics, const char *kind, const char *site, int field)
{
    double sum = 0;
    for (const lw_row *row = statistics.items; row < statistics.items + statistics.count; row++)
        if (lw_row_is(row, kind) && (!site || strcmp(row->fields[SITE], site) == 0))
            sum += lw_row_number(row, field);
    return sum;
}

static double seconds_of_loop(lw_rows statistics, const char *site)
{
    return total(statistics, "region", site, KERNEL_TIME) + total(statistics, "host", site, HOST_TIME);
}

static double seconds_of_run(lw_rows statistics)
{
    return total(statistics, "elapsed", NULL, 1) - total(statistics, "startup", NULL, 1);
}

static double time_once(lw_search *search, lw_built *built, lw_measure measure, size_t loop,
                        lw_attempt *attempt)
{
    tuner *self = tuner_of(search);
    const lw_trial *trial = run_port(self, built->program, measure);
    lw_rows statistics = lw_read_rows(lw_trial_file(trial, "stats"));
    double seconds = -1;
    if (trial->ending.kind != LW_EXITED && built != search->best)
        reject_for_ending(attempt, trial);
    else if (!lw_is_repeated(&built->found, trial))
        reject(attempt, built == search->best ? LW_VARIANT_UNTRIED : LW_VARIANT_DIFFERENT,
               built == search->best
                   ? "The port that it was timed against did not give its results again."
                   : "Its first run matched and a later one did not, which points to a race.");
    else
        seconds = measure == LW_TIME_OF_PROCESS ? trial->ending.seconds
                  : measure == LW_TIME_OF_RUN   ? seconds_of_run(statistics)
                                                : seconds_of_loop(statistics, site_of(self, loop));
    lw_remove_folder(trial->folder);
    return seconds;
}

static double seconds_left(lw_search *search)
{
    return tuner_of(search)->start + tuner_of(search)->budget - lw_clock();
}

/* ---- The results ---- */

static void put_attempt(lw_json *json, const tuner *self, const lw_attempt *attempt)
{
    const lw_variant *variant = attempt->variant;
    lw_open_group(json, NULL, '{');
    lw_put_text(json, "site", variant ? site_of(self, variant->loop) : "");
    lw_put_text(json, "settings", variant ? variant->settings : "rejected");
    lw_put_text(json, "meaning", variant ? variant->meaning : "every loop on the CPU");
    lw_put_text(json, "outcome", lw_variant_outcome_name(attempt->outcome));
    lw_put_text(json, "reason", attempt->reason);
    lw_put_text(json, "measure", (const char *[]){"loop", "run", "process"}[attempt->measure]);
    lw_put_number(json, "seconds", attempt->seconds);
    lw_put_number(json, "rival_seconds", attempt->rival_seconds);
    lw_put_number(json, "runs", attempt->runs);
    lw_close_group(json, '}');
}

static void put_choice(lw_json *json, const tuner *self, const lw_variant *variant)
{
    const lw_row *loop = &self->variants.loops.items[variant->loop];
    lw_open_group(json, NULL, '{');
    lw_put_text(json, "site", loop->fields[LW_LOOP_SITE]);
    lw_put_text(json, "settings", variant->settings);
    lw_put_text(json, "file", loop->fields[LW_LOOP_FILE]);
    lw_put_text(json, "function", loop->fields[LW_LOOP_FUNCTION]);
    lw_put_number(json, "line", lw_row_number(loop, LW_LOOP_LINE));
    lw_put_text(json, "marks", loop->fields[LW_LOOP_MARKS]);
    lw_close_group(json, '}');
}

static void write_results(const tuner *self, const char *ending)
{
    const lw_search *search = &self->search;
    if (!self->bench->options.results)
        return;
    lw_json *json = lw_begin_results(self->bench, "loopwright-tuning", FORMAT);
    lw_put_text(json, "anchor", self->variants.anchor);
    lw_put_text(json, "device", self->first.activity.device);
    lw_put_text(json, "outcome", lw_outcome_name(self->first.outcome));
    lw_put_text(json, "summary", self->summary);
    lw_put_text(json, "ending", ending);
    lw_put_number(json, "budget_seconds", self->budget);
    lw_put_number(json, "seconds", lw_clock() - self->start);
    lw_open_group(json, "trials", '[');
    for (size_t i = 0; i < search->attempt_count; i++)
        put_attempt(json, self, &search->attempts[i]);
    lw_close_group(json, ']');
    lw_open_group(json, "winners", '[');
    for (size_t loop = 0; search->chosen && loop < self->variants.loops.count; loop++)
        if (search->chosen[loop])
            put_choice(json, self, search->chosen[loop]);
    lw_close_group(json, ']');
    lw_end_results(json);
}

static void note(lw_search *search, const lw_attempt *attempt)
{
    tuner *self = tuner_of(search);
    if (attempt->outcome == LW_VARIANT_WON)
        copy_program(lw_port_path(self->bench, search->best->program),
                     lw_text("%s/program-tuned", self->folder));
    write_results(self, "interrupted");
    printf("%s: %s", title_of(self, attempt->variant), lw_variant_outcome_name(attempt->outcome));
    if (attempt->runs)
        printf(", %.4g ms against %.4g", 1e3 * attempt->seconds, 1e3 * attempt->rival_seconds);
    printf(". %s\n", attempt->reason);
    fflush(stdout);
}

/* For one who ran make. `loopwright tune` shows the stored results instead. */
static void sum_up(const tuner *self)
{
    const lw_search *search = &self->search;
    size_t winners = 0;
    for (size_t loop = 0; loop < self->variants.loops.count; loop++)
        if (search->chosen[loop])
            printf("%s%s\n", winners++ ? "      " : "Best: ", title_of(self, search->chosen[loop]));
    if (!search->is_timed)
        puts("Times on the emulation mean nothing, so the variants were only verified, and none was chosen.");
    else
        puts(winners ? "program-tuned is the port with those, and its sources are in build/tune."
                     : "No variant won clearly, so the port is best as it is.");
    if (search->ran_out)
        printf("The budget of %g s ran out. BUDGET=SECONDS gives more.\n", self->budget);
    if (self->bench->options.results)
        printf("`loopwright import %s` stores the trials%s.\n", lw_shown(self->bench->options.results),
               winners ? ", and keeps the best for every later port" : "");
}

/* ---- The whole tuning ---- */

static lw_rows statistics_under(tuner *self, const char *setting)
{
    lw_words settings = lw_setting("LW_EVENTS=1");
    lw_append(&settings, setting);
    return lw_read_rows(lw_trial_file(lw_try(self->bench, LW_RUN_PORT, self->target, settings), "stats"));
}

static void survey(tuner *self)
{
    lw_search *search = &self->search;
    search->loops = lw_zeroed(self->variants.loops.count * sizeof *search->loops);
    for (size_t loop = 0; loop < self->variants.loops.count; loop++)
        search->loops[loop].used_device = used_device(self, &self->first.activity, loop);
    if (!search->is_timed)
        return;
    lw_progress("Timing each loop, on the GPU and on the CPU");
    lw_rows ported = statistics_under(self, "LW_START=early"),
            host = statistics_under(self, "LW_DEVICE=none");
    for (size_t loop = 0; loop < self->variants.loops.count; loop++) {
        const char *site = site_of(self, loop);
        lw_loop_survey *seen = &search->loops[loop];
        seen->kernel_seconds = seconds_of_loop(ported, site);
        seen->host_seconds = total(host, "host", site, HOST_TIME);
        seen->ported_seconds = total(ported, "region", site, RUNTIME_TIME) +
                               total(ported, "host", site, HOST_TIME) +
                               total(ported, "hook", NULL, HOOK_TIME) / (double)self->variants.loops.count;
    }
    search->run_seconds = seconds_of_run(ported);
    search->process_seconds = self->first.port->ending.seconds;
    search->original_seconds = self->first.original->ending.seconds;
}

static tuner *open_tuner(lw_options options)
{
    static const lw_rig rig = {build, time_once, seconds_left, note};
    if (options.strict)
        lw_give_up(
            "the strict build adds on one thread, so there is no use in tuning it. Leave out STRICT=1.");
    options.untimed = true;
    tuner *self = lw_zeroed(sizeof *self);
    self->start = lw_clock();
    self->budget = options.budget > 0 ? options.budget : DEFAULT_BUDGET;
    self->bench = lw_open_bench(&options);
    self->folder = self->bench->options.port_folder;
    self->target = lw_program_name(self->bench, LW_RUN_PORT, "");
    self->variants = lw_read_variants(lw_port_path(self->bench, "check/variants"));
    self->search = (lw_search){.rig = &rig, .variants = &self->variants, .is_timed = !options.emulated};
    if (!self->variants.anchor)
        lw_give_up(
            "this port has no variants to try. `loopwright port -o DIR` writes them into a CUDA port.");
    if (!options.emulated && !(self->bench->gpu = lw_find_gpu()).name)
        lw_give_up(
            "there is no GPU to tune the port for: %s.\nCopy the port's folder to a machine that has one, "
            "and run `make tune ARGS=...` there. EMULATED=1 verifies the variants here.",
            self->bench->gpu.why_none);
    return self;
}

int main(int argc, char **argv)
{
    lw_options options = lw_read_command_line(argc, argv);
    lw_catch_signals();
    tuner *self = open_tuner(options);
    lw_bench *bench = self->bench;
    bench->port_hash = lw_source_sum(bench);
    copy_port(self);
    self->first = lw_judge(bench);
    lw_copy_out(bench->input, options.kept_input);
    if (self->first.outcome != LW_VERIFIED) {
        self->summary = lw_summarize(bench, &self->first);
        write_results(self, "finished");
        if (!options.is_brief)
            printf("%sOnly a port that is verified can be tuned.\n", self->summary);
        return lw_outcome_status(self->first.outcome);
    }
    write_results(self, "interrupted");
    if (self->search.is_timed)
        remove(lw_text("%s/program-tuned", self->folder));
    self->search.best = set_aside(self, self->first);
    bench->deadline = self->start + self->budget;
    survey(self);
    lw_run_search(&self->search);
    lw_apply_selection(&self->variants, self->search.chosen, self->folder, bench->options.port_folder);
    write_results(self, self->search.ran_out ? "budget" : "finished");
    if (!options.is_brief)
        sum_up(self);
    return LW_STATUS_SAME;
}
