#include "observed.h"

#include <stdlib.h>
#include <string.h>

/* The fields of a program's .kernels file, of the manifest's "directive" rows, of the "launch" rows, of the
 * emulation's one "region" row, and of CUPTI's "total" rows. */
enum { KERNEL_ADDRESS = 1, KERNEL_NAME, KERNEL_PLACE };
enum { DIRECTIVE_SITE = 1, DIRECTIVE_FUNCTION, DIRECTIVE_LINE };
enum { LAUNCH_ADDRESS = 1, LAUNCH_RUNS, LAUNCH_DECLINED, LAUNCH_UNSERVED, LAUNCH_TIME };
enum { EMULATED_UP = 6, EMULATED_DOWN };
enum { TOTAL_SITE = 1, TOTAL_KIND, TOTAL_NAME, TOTAL_COUNT, TOTAL_TIME, TOTAL_BYTES };

static const char clauses_site[] = "data clauses";

typedef struct {
    const lw_bench *bench;
    lw_rows kernels;
    lw_activity activity;
} observer;

/* Where a kernel came from. The line is 0 and the file null if they are not known. */
typedef struct {
    const char *function, *file;
    long line;
} origin;

/* ---- From a kernel to its loop ---- */

static origin origin_of_row(const lw_row *kernel)
{
    const char *name = kernel->fields[KERNEL_NAME], *place = kernel->fields[KERNEL_PLACE];
    const char *colon = strrchr(place, ':');
    long line = colon ? strtol(colon + 1, NULL, 10) : 0;
    return (origin){lw_text("%.*s", (int)strcspn(name, "."), name),
                    line ? lw_text("%.*s:", (int)(colon - place), place) : NULL, line};
}

/* GCC's step$_omp_fn$2 is the host's step._omp_fn.2, whose line the linker knew. */
static origin origin_of_gcc_name(const observer *self, const char *name)
{
    char *on_host = lw_text("%s", name);
    for (char *dollar; (dollar = strchr(on_host, '$'));)
        *dollar = '.';
    for (size_t i = 0; i < self->kernels.count; i++)
        if (strcmp(self->kernels.items[i].fields[KERNEL_NAME], on_host) == 0)
            return origin_of_row(&self->kernels.items[i]);
    return (origin){.function = lw_text("%.*s", (int)strcspn(on_host, "."), on_host)};
}

static origin origin_of_name(const observer *self, const char *name)
{
    static const char *const patterns[] = {
        "^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)(_[0-9]+)?$", /* clang */
        "^nvkernel_(.+)_F[0-9]+L([0-9]+)_",                                /* nvc's OpenMP */
        "^(.+)_([0-9]+)_gpu(__red)?$",                                     /* nvc's OpenACC */
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        regex_t pattern;
        regmatch_t parts[3];
        if (regcomp(&pattern, patterns[i], REG_EXTENDED) != 0)
            lw_give_up("out of memory");
        bool matches = regexec(&pattern, name, 3, parts, 0) == 0;
        regfree(&pattern);
        if (matches)
            return (origin){.function =
                                lw_text("%.*s", parts[1].rm_eo - parts[1].rm_so, name + parts[1].rm_so),
                            .line = strtol(name + parts[2].rm_so, NULL, 10)};
    }
    return origin_of_gcc_name(self, name);
}

static bool is_in_file(const char *site, const char *file)
{
    const char *slash = strrchr(site, '/');
    return strncmp(slash ? slash + 1 : site, file, strlen(file)) == 0;
}

/* The line is the directive's, or one of its loop's. So it is the function's last directive up to there, or
 * failing that its next. Null if there is none, or two are as near. */
static const char *site_of(const observer *self, origin from)
{
    enum { FAR = 1 << 24 };
    const char *site = NULL;
    long least = -1;
    lw_rows manifest = self->bench->manifest;
    for (const lw_row *row = manifest.items; row < manifest.items + manifest.count; row++) {
        if (!lw_row_is(row, "directive") || strcmp(row->fields[DIRECTIVE_FUNCTION], from.function) != 0)
            continue;
        long distance = from.line ? from.line - strtol(row->fields[DIRECTIVE_LINE], NULL, 10) : 0;
        distance = distance < 0 ? FAR - distance : distance;
        distance += from.file && !is_in_file(row->fields[DIRECTIVE_SITE], from.file) ? 2 * FAR : 0;
        if (least < 0 || distance <= least)
            site = distance == least ? NULL : row->fields[DIRECTIVE_SITE];
        least = least < 0 || distance < least ? distance : least;
    }
    return site;
}

/* A kernel that is no loop's of the manifest gets a region under its own name. */
static lw_region_activity *region_for(observer *self, origin from, const char *name)
{
    lw_activity *activity = &self->activity;
    const char *site = self->bench->kind == LW_COMMAND ? NULL : site_of(self, from);
    lw_region_activity *region = lw_region_at(activity, site ? site : name);
    if (region)
        return region;
    region = &activity->regions[activity->region_count++];
    *region = (lw_region_activity){.loop_id = "", .site = name, .fallback_reason = ""};
    return region;
}

/* ---- The evidence ---- */

static lw_region_activity *region_at_address(observer *self, const char *address)
{
    for (size_t i = 0; i < self->kernels.count; i++) {
        const lw_row *kernel = &self->kernels.items[i];
        if (lw_row_is(kernel, "kernel") &&
            strtoull(kernel->fields[KERNEL_ADDRESS], NULL, 16) == strtoull(address, NULL, 16))
            return region_for(self, origin_of_row(kernel), kernel->fields[KERNEL_NAME]);
    }
    return NULL;
}

static void add_runs(lw_activity *activity, lw_region_activity *region, double runs)
{
    region->device_runs += runs;
    region->launches += runs;
    activity->device_runs += runs;
}

/* Where CUPTI has counted the kernels, only the fall-backs are taken from here. */
static void add_launch(observer *self, const lw_row *row, bool counts_runs)
{
    lw_region_activity *region = region_at_address(self, row->fields[LAUNCH_ADDRESS]);
    if (!region)
        return;
    bool on_host = self->bench->on_host;
    double unserved = lw_row_number(row, LAUNCH_UNSERVED);
    region->fallbacks += lw_row_number(row, LAUNCH_DECLINED) + unserved;
    if (region->fallbacks > 0)
        region->fallback_reason = unserved == 0 ? "its if clause was false"
                                  : on_host     ? "there was one thread"
                                                : "the runtime found no device";
    if (counts_runs)
        add_runs(&self->activity, region, lw_row_number(row, LAUNCH_RUNS));
    if (on_host && !self->bench->options.emulated) {
        region->kernel_seconds += lw_row_number(row, LAUNCH_TIME);
        self->activity.runtime_seconds += lw_row_number(row, LAUNCH_TIME);
        self->activity.timed_by = "clock";
    }
}

static bool is_kernel(const lw_row *row)
{
    return (lw_row_is(row, "total") || lw_row_is(row, "record")) &&
           strcmp(row->fields[TOTAL_KIND], "kernel") == 0;
}

/* Gives each kernel's records the site that our own runtime would have given them. */
static void add_records(observer *self, lw_rows records)
{
    lw_region_activity *copies = &self->activity.hooks[0];
    const lw_row *last = NULL;
    for (lw_row *row = records.items; row < records.items + records.count; row++) {
        const char *name = row->fields[TOTAL_NAME];
        if (is_kernel(row)) {
            bool repeats = last && strcmp(last->fields[TOTAL_NAME], name) == 0;
            row->fields[TOTAL_SITE] =
                repeats ? last->fields[TOTAL_SITE] : region_for(self, origin_of_name(self, name), name)->site;
            last = row;
            if (lw_row_is(row, "total"))
                add_runs(&self->activity, lw_region_at(&self->activity, row->fields[TOTAL_SITE]),
                         lw_row_number(row, TOTAL_COUNT));
        } else if (strcmp(row->fields[TOTAL_KIND], "copy") == 0) {
            row->fields[TOTAL_SITE] = copies->site;
            double bytes = lw_row_is(row, "total") ? lw_row_number(row, TOTAL_BYTES) : 0;
            copies->bytes_up += strcmp(name, "h2d") == 0 ? bytes : 0;
            copies->bytes_down += strcmp(name, "d2h") == 0 ? bytes : 0;
        }
    }
}

static const char *device_of(const lw_bench *bench, double threads)
{
    if (bench->on_host)
        return threads > 0 ? lw_text("%.0f CPU thread%s", threads, lw_plural(threads)) : "the CPU";
    return bench->options.emulated ? "emulation" : bench->gpu.name ? bench->gpu.name : "none";
}

lw_activity lw_observe(const lw_bench *bench, const char *program, const lw_trial *trial)
{
    bool is_command = bench->kind == LW_COMMAND;
    lw_rows launches = lw_read_rows(lw_trial_file(trial, "launches")),
            records = lw_read_rows(lw_trial_file(trial, "cupti"));
    observer self = {
        bench, is_command ? (lw_rows){0} : lw_read_rows(lw_port_path(bench, lw_text("%s.kernels", program))),
        lw_read_activity(is_command ? (lw_rows){0} : bench->manifest, (lw_rows){0})};
    lw_activity *activity = &self.activity;
    lw_region_activity *listed = activity->regions;
    activity->regions =
        lw_zeroed((activity->region_count + launches.count + records.count + 1) * sizeof *listed);
    memcpy(activity->regions, listed, activity->region_count * sizeof *listed);
    activity->hooks = lw_zeroed(sizeof *activity->hooks);
    activity->hooks[0].site = is_command ? "all copies" : clauses_site;
    activity->hook_count = 1;
    activity->compiler = lw_row_value(self.kernels, "compiler");
    activity->threads = strtod(lw_row_value(launches, "threads"), NULL);
    activity->device = device_of(bench, activity->threads);
    activity->elapsed_seconds = strtod(lw_row_value(launches, "elapsed"), NULL);

    add_records(&self, records);
    bool is_counted = lw_time_by_cupti(activity, records);
    for (size_t i = 0; i < launches.count; i++)
        if (lw_row_is(&launches.items[i], "launch"))
            add_launch(&self, &launches.items[i], !is_counted);
    activity->is_known = is_counted || lw_find_row(launches, "launch") ||
                         (launches.count && lw_find_row(self.kernels, "kernel"));

    const lw_row *emulated = lw_find_row(lw_read_rows(lw_trial_file(trial, "stats")), "region");
    if (emulated && !is_command) {
        activity->hooks[0].bytes_up = lw_row_number(emulated, EMULATED_UP);
        activity->hooks[0].bytes_down = lw_row_number(emulated, EMULATED_DOWN);
    }
    activity->hook_count = activity->hooks[0].bytes_up + activity->hooks[0].bytes_down > 0;
    return *activity;
}
