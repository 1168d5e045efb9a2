#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDTH = 100, MOST_SITE_WIDTH = 40 };

static const char *duration(double seconds)
{
    if (seconds >= 0.9995)
        return lw_text("%.*f s", seconds < 100 ? 2 : 0, seconds);
    return seconds >= 0.9995e-3 ? lw_text("%.3g ms", 1e3 * seconds) : lw_text("%.0f us", 1e6 * seconds);
}

static const char *amount(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1000;
    return lw_text("%.3g %s", bytes, units[unit]);
}

static const char *gain(double before, double after)
{
    double ratio = fmax(before, after) / fmin(before, after);
    return lw_text("%.*f times %s", ratio < 10 ? 2 : ratio < 100, ratio,
                   before >= after ? "faster" : "slower");
}

/* The first line is wrapped. Any after it are quoted from a program, and are only indented. */
static void paragraph(FILE *out, const char *text)
{
    for (size_t length = strcspn(text, "\n"); length > 0;) {
        size_t cut = length;
        for (size_t i = 0; length > WIDTH && i < length && (i <= WIDTH || cut == length); i++)
            if (text[i] == ' ')
                cut = i;
        fprintf(out, "%.*s\n", (int)cut, text);
        cut += cut < length;
        text += cut;
        length -= cut;
    }
    for (size_t length; *text++; text += length) {
        length = strcspn(text, "\n");
        fprintf(out, "  | %.*s\n", (int)length, text);
    }
}

#define SAY(out, ...) paragraph(out, lw_text(__VA_ARGS__))

/* ---- The results ---- */

static const char *device_phrase(const lw_bench *bench, const lw_activity *activity)
{
    return bench->options.emulated && !bench->on_host ? "the emulation" : lw_shown(activity->device);
}

static void print_headline(FILE *out, const lw_bench *bench, const lw_findings *found)
{
    const char *mode = bench->options.strict ? " in the strict mode" : "";
    switch (found->outcome) {
    case LW_VERIFIED:
        SAY(out, "Verified on %s%s: the port gives the original's results.",
            device_phrase(bench, &found->activity), mode);
        break;
    case LW_NO_KERNEL:
        SAY(out, "Not verified: the results are the same, but %s.",
            bench->on_host ? "no loop ran on threads" : "no kernel ran");
        break;
    case LW_ILL_CONDITIONED:
        SAY(out, "Not verified: the results differ%s, and the program is ill-conditioned.", mode);
        break;
    case LW_DIFFERENT:
        SAY(out, "Not verified: the results differ%s.", mode);
        break;
    case LW_PORT_FAILED:
        SAY(out, "Not verified: the port %s. The original %s after %s.", lw_ending_text(found->port->ending),
            lw_ending_text(found->original->ending), duration(found->original->ending.seconds));
        break;
    case LW_ORIGINAL_FAILED:
        SAY(out,
            "Not verified: the original program %s. The port was not run. Check the arguments and the input.",
            lw_ending_text(found->original->ending));
        break;
    }
}

static void print_difference(FILE *out, const lw_comparison *result)
{
    const lw_difference *first = &result->first;
    fprintf(out, "\nThe first difference is in %s:\n  original  %s\n  port      %s", first->place,
            first->original, first->port);
    if (!isnan(first->relative))
        fprintf(out, "   (a relative difference of %.2g)", first->relative);
    if (first->line)
        fprintf(out, "\n  the line  %s", first->line);
    fputc('\n', out);
    if (result->differences > 1)
        fprintf(out, "There are %zu differences in all, among %zu numbers.\n", result->differences,
                result->numbers);
}

static void print_agreement(FILE *out, const lw_bench *bench, const lw_findings *found)
{
    const lw_comparison *result = &found->comparison;
    size_t files = found->original->written.count;
    const char *closeness = result->differences ? "" : ", all equal";
    if (result->inexact)
        closeness = lw_text(", of which %zu differ%s within the tolerance (%.2g) or the last printed digit",
                            result->inexact, result->inexact == 1 ? "s" : "", bench->rules.tolerance);
    SAY(out, "Compared the exit status, stdout, stderr and %zu written file%s: %zu number%s%s.", files,
        lw_plural(files), result->numbers, lw_plural(result->numbers), result->numbers ? closeness : "");
    if (result->not_numbers)
        SAY(out, "%zu of them are NaN or infinite in both programs.", result->not_numbers);
}

static void print_comparison(FILE *out, const lw_bench *bench, const lw_findings *found)
{
    const lw_comparison *result = &found->comparison;
    if (found->outcome == LW_VERIFIED || found->outcome == LW_NO_KERNEL)
        print_agreement(out, bench, found);
    else if (result->differences)
        print_difference(out, result);
    if (result->ignored)
        SAY(out, "Left out %zu field%s that change%s from run to run of the original, first in %s.",
            result->ignored, lw_plural(result->ignored), result->ignored == 1 ? "s" : "",
            result->first_ignored);
    if (bench->options.ignored_lines)
        SAY(out, "Left out the lines that match %s.", lw_shown(bench->options.ignored_lines));
    for (size_t i = 0; i < found->notes.count; i++)
        paragraph(out, found->notes.items[i]);
}

/* ---- The loops ---- */

static const char *copies(const lw_region_activity *site)
{
    const char *up = site->bytes_up > 0 ? lw_text("%s up", amount(site->bytes_up)) : "";
    const char *down = site->bytes_down > 0 ? lw_text("%s down", amount(site->bytes_down)) : "";
    return lw_text("%s%s%s%s", up, *up && *down ? " and " : "", down,
                   site->copy_seconds > 0 ? lw_text(" in %s", duration(site->copy_seconds)) : "");
}

static void print_way(FILE *out, const lw_way_activity *way, int width, bool is_timed)
{
    bool has_colours = strcmp(way->name, "colours") == 0;
    fprintf(out, "  %-*s  %s: %.0f run%s", width, "", lw_shown(way->name), way->runs, lw_plural(way->runs));
    if (way->builds > 0)
        fprintf(out, ", %.0f build%s", way->builds, lw_plural(way->builds));
    if (way->work > 0)
        fprintf(out, "; a run %s %.0f %s", has_colours ? "has" : "looks at", way->work,
                has_colours ? "colours" : "pairs");
    if (is_timed && way->seconds > 0)
        fprintf(out, ", and took %s on trial", duration(way->seconds));
    fputc('\n', out);
}

static void print_region(FILE *out, const lw_region_activity *region, int width, const char *where)
{
    fprintf(out, "  %-*s  ", width, lw_shown(region->site));
    const char *fallbacks = lw_text("fell back to the host %.0f time%s (%s)", region->fallbacks,
                                    lw_plural(region->fallbacks), lw_shown(region->fallback_reason));
    if (region->device_runs == 0) {
        fprintf(out, "not verified: %s\n", region->fallbacks > 0 ? fallbacks : "never ran");
        return;
    }
    fprintf(out, "ran %.0f time%s on %s", region->device_runs, lw_plural(region->device_runs), where);
    if (region->launches != region->device_runs)
        fprintf(out, " (%.0f launches)", region->launches);
    if (region->kernel_seconds > 0)
        fprintf(out, " in %s", duration(region->kernel_seconds));
    if (region->bytes_up + region->bytes_down > 0)
        fprintf(out, "; copied %s", copies(region));
    fputc('\n', out);
    if (region->fallbacks > 0)
        fprintf(out, "  %-*s  and %s\n", width, "", fallbacks);
}

/* A runtime for directives falls back to the host without a word, so its kernels were counted. */
static void print_why_no_kernel(FILE *out, const lw_bench *bench, const lw_activity *activity)
{
    if (bench->on_host) {
        SAY(out, "If the port had one thread, set OMP_NUM_THREADS, or add --emulated (for make, EMULATED=1), "
                 "which takes four.");
    } else if (bench->gpu.why_none) {
        SAY(out, "The port ran on the host, because %s.", bench->gpu.why_none);
        fprintf(out, "%s\n",
                bench->kind == LW_COMMAND ? "If it is meant for the CPU's threads, add --on-host."
                                          : lw_ways_without_gpu);
    } else if (bench->gpu.name) {
        SAY(out, "This machine has %s, but CUPTI counted no kernel on it: %s.", lw_shown(bench->gpu.name),
            activity->why_not_cupti);
        SAY(out, "A runtime that cannot use the GPU falls back to the host in silence. GCC's needs "
                 "libgomp-plugin-nvptx.so.1, and "
                 "clang 19's a build for this very GPU with CUDA 12's tools.");
    }
}

static void print_regions(FILE *out, const lw_bench *bench, const lw_findings *found)
{
    const lw_activity *activity = &found->activity;
    bool is_ours = bench->kind == LW_KERNELS;
    if (!is_ours && found->outcome == LW_NO_KERNEL && (activity->region_count || bench->kind == LW_COMMAND))
        print_why_no_kernel(out, bench, activity);
    if (!activity->region_count && bench->kind == LW_COMMAND)
        return;
    if (!activity->region_count) {
        SAY(out, "This port has no kernels. `loopwright port --all` ports every loop that is safe.");
        return;
    }
    if (!activity->is_known) {
        if (!is_ours && bench->on_host && found->outcome == LW_VERIFIED)
            SAY(out, "Its loops were not told apart, which takes a build by GCC.");
        if (found->outcome == LW_NO_KERNEL && (is_ours || bench->options.emulated))
            SAY(out,
                "The port left no record of its kernels, as happens if a program ends by _exit or exec.");
        return;
    }
    int width = 0;
    bool too_small = false;
    for (size_t i = 0; i < activity->region_count; i++) {
        width = (int)fmin(fmax(width, (double)strlen(activity->regions[i].site)), MOST_SITE_WIDTH);
        too_small |= activity->regions[i].device_runs == 0 &&
                     strncmp(activity->regions[i].fallback_reason, "small", 5) == 0;
    }
    fputs(bench->kind == LW_COMMAND ? "\nKernels:\n" : "\nPorted loops:\n", out);
    for (size_t i = 0; i < activity->region_count; i++) {
        print_region(out, &activity->regions[i], width,
                     bench->on_host            ? "threads"
                     : bench->options.emulated ? "the emulation"
                                               : "the GPU");
        for (size_t k = 0; k < activity->regions[i].way_count; k++)
            print_way(out, &activity->regions[i].ways[k], width, !bench->options.emulated);
    }
    if (activity->hook_count)
        fputs(is_ours ? "Host code that forced copies:\n" : "Copies:\n", out);
    for (size_t i = 0; i < activity->hook_count; i++)
        fprintf(out, "  %-*s  %s\n", width, lw_shown(activity->hooks[i].site), copies(&activity->hooks[i]));
    if (too_small)
        SAY(out, "To verify a loop that was too small to pay, give a larger input, or set LW_FORCE=1.");
}

static void print_ranks(FILE *out, const lw_activity *activity, bool is_timed)
{
    if (activity->rank_count == 1)
        SAY(out, "It ran on one rank, so nothing was exchanged. Set LW_RANKS=4 to verify it on four.");
    if (activity->rank_count < 2)
        return;
    fprintf(out, "\nOn %zu ranks (the loops above are those of rank 0):\n", activity->rank_count);
    fprintf(out, "  rank %9s %9s %9s %9s %9s", "sent", "messages", "gathered", "on device", "on host");
    fputs(is_timed ? "   compute  transfer      wait\n" : "\n", out);
    for (size_t k = 0; k < activity->rank_count; k++) {
        const lw_rank_activity *rank = &activity->ranks[k];
        fprintf(out, "  %4zu %9s %9.0f %9s %9s %9s", k, amount(rank->bytes_sent), rank->messages,
                amount(rank->bytes_gathered), amount(rank->device_bytes), amount(rank->host_bytes));
        if (is_timed)
            fprintf(out, " %9s %9s %9s", duration(rank->compute_seconds), duration(rank->transfer_seconds),
                    duration(rank->wait_seconds));
        fputc('\n', out);
    }
}

/* ---- Speed ---- */

static double host_seconds(const lw_activity *activity)
{
    return fmax(0, activity->elapsed_seconds - activity->startup_seconds - activity->runtime_seconds);
}

double lw_ported_part_seconds(const lw_findings *found)
{
    double part = found->original_seconds - host_seconds(&found->activity);
    bool is_clear =
        found->activity.elapsed_seconds > 0 && part > 0.1 * found->original_seconds && part > 0.005;
    return is_clear && found->activity.runtime_seconds > 0 ? part : 0;
}

static void print_share(FILE *out, const char *label, double seconds, double whole)
{
    fprintf(out, "  %-32s %9s %4.0f%%\n", label, duration(seconds), 100 * seconds / whole);
}

static void print_caveats(FILE *out, const lw_activity *activity)
{
    if (strcmp(activity->timed_by, "cupti") == 0)
        SAY(out,
            "CUPTI timed the kernels and transfers in a run of its own, so they may overlap other rows.");
    else if (strcmp(activity->timed_by, "events") == 0)
        SAY(out, "CUDA events timed the kernels and transfers. CUPTI was not used: %s.",
            activity->why_not_cupti);
    else if (strcmp(activity->timed_by, "timestamps") == 0)
        SAY(out, "Vulkan's timestamps timed the kernels and transfers in a run of their own, so they may "
                 "overlap other rows.");
    if (strtod(lw_row_value(activity->records, "dropped"), NULL) > 0)
        SAY(out, "CUPTI dropped %s records, so its times are too low.",
            lw_row_value(activity->records, "dropped"));
}

static void print_breakdown(FILE *out, const lw_findings *found)
{
    const lw_activity *activity = &found->activity;
    double whole = found->port_seconds, device = activity->kernel_seconds + activity->copy_seconds;
    fputs("\nWhere the port's time went:\n", out);
    print_share(out, "starting the GPU", activity->startup_seconds, whole);
    if (strcmp(activity->timed_by, "none") != 0) {
        print_share(out, "kernels", activity->kernel_seconds, whole);
        print_share(out, "transfers", activity->copy_seconds, whole);
    }
    print_share(out, device > 0 ? "launches, staging and the like" : "the ported loops",
                fmax(0, activity->runtime_seconds - device), whole);
    print_share(out, "host code", host_seconds(activity), whole);
    print_share(out, "loading and shutting down", fmax(0, whole - activity->elapsed_seconds), whole);
    print_caveats(out, activity);
}

static void print_observed_breakdown(FILE *out, const lw_findings *found)
{
    const lw_activity *activity = &found->activity;
    if (strcmp(activity->timed_by, "cupti") != 0) {
        SAY(out, "The kernels were not timed. CUPTI was not used: %s.", activity->why_not_cupti);
        return;
    }
    double whole = found->port_seconds;
    fputs("\nWhere the port's time went:\n", out);
    print_share(out, "kernels", activity->kernel_seconds, whole);
    print_share(out, "transfers", activity->copy_seconds, whole);
    print_share(out, "start-up, launches and host code",
                fmax(0, whole - activity->kernel_seconds - activity->copy_seconds), whole);
    print_caveats(out, activity);
    lw_words limits = lw_find_limits(found);
    if (limits.count)
        fputs("\nWhat limits it (`loopwright explain ID` has the lesson):\n", out);
    for (size_t i = 0; i < limits.count; i++)
        paragraph(out, limits.items[i]);
}

static const char *command_text(const lw_words *words)
{
    const char *text = words->items[0];
    for (size_t i = 1; i < words->count; i++)
        text = lw_text("%s %s", text, words->items[i]);
    return lw_shown(text);
}

static void print_provenance(FILE *out, const lw_bench *bench, const lw_activity *activity)
{
    if (lw_is_command(bench, LW_RUN_ORIGINAL))
        SAY(out, "The original is the command: %s", command_text(&bench->options.commands[LW_RUN_ORIGINAL]));
    else
        SAY(out, "The original was built with: %s", lw_shown(lw_row_value(bench->manifest, "flags")));
    if (bench->kind == LW_COMMAND)
        SAY(out, "The port is the command: %s", command_text(&bench->options.commands[LW_RUN_PORT]));
    else if (*activity->compiler)
        SAY(out, "The port was built by %s.", lw_shown(activity->compiler));
}

/* Threads wait for each other at the end of every loop, so one that must share its core holds up all. */
static void warn_of_load(FILE *out)
{
    double load = 0, cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
    if (getloadavg(&load, 1) == 1 && load > cores + 0.5)
        SAY(out,
            "This machine is busy (a load of %.1f on %.0f cores), which slows threads far more than one "
            "core. Time it again when it is idle.",
            load, cores);
}

static void print_speed(FILE *out, const lw_bench *bench, const lw_findings *found)
{
    if (bench->options.emulated) {
        fputs(bench->on_host
                  ? "\nNo speed was measured. This port needs no GPU, and is timed without --emulated.\n"
                  : "\nNo speed was measured: the emulation runs on the CPU, only to check results.\n",
              out);
        return;
    }
    if (bench->options.untimed)
        fputs("\nNo speed was measured, as --untimed asks.\n", out);
    if (found->port_seconds == 0)
        return;
    double part = lw_ported_part_seconds(found), ported = found->activity.runtime_seconds;
    fprintf(out, "\n%-15s %9s %9s\n", "Speed:", "original", "port");
    fprintf(out, "  whole program %9s %9s   %s, start-up included\n", duration(found->original_seconds),
            duration(found->port_seconds), gain(found->original_seconds, found->port_seconds));
    if (part > 0)
        fprintf(out, "  ported loops  %9s %9s   %s%s\n", duration(part), duration(ported), gain(part, ported),
                bench->on_host ? "" : ", transfers included");
    else if (ported > 0)
        fprintf(out, "  ported loops  %9s %9s   too small a part of the original to measure\n", "-",
                duration(ported));
    print_provenance(out, bench, &found->activity);
    if (bench->options.strict && bench->kind == LW_KERNELS)
        SAY(out, "The strict mode adds up sums in one thread, so this is not the port's usual speed.");
    else if (found->port_seconds > found->original_seconds && bench->kind != LW_COMMAND)
        SAY(out, "At this size the port does not pay. %s, `loopwright port` leaves small loops on the host.",
            bench->kind == LW_KERNELS ? "Without --all" : "After `loopwright profile`, and without --all");
    if (bench->kind == LW_KERNELS)
        print_breakdown(out, found);
    else if (bench->on_host)
        warn_of_load(out);
    else
        print_observed_breakdown(out, found);
}

const char *lw_summarize(const lw_bench *bench, const lw_findings *found)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        lw_give_up("out of memory");
    print_headline(out, bench, found);
    print_comparison(out, bench, found);
    if (found->port) {
        print_regions(out, bench, found);
        print_ranks(out, &found->activity, !bench->options.emulated);
        print_speed(out, bench, found);
    }
    fclose(out);
    const char *kept = lw_text("%s", text);
    free(text);
    return kept;
}
