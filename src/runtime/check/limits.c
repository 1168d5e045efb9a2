/* What holds back a port of which only CUPTI's records are known. The ids in brackets are loopwright's
 * lessons. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { SITE = 1, KIND, NAME, COUNT, TIME, BYTES, GRID, BLOCK };
enum { MANY = 100, FEW_THREADS = 8192, SMALL_COPY = 16384 };

/* About what the host spends on a launch. */
static const double brief_kernel_seconds = 10e-6;
/* A kernel with less of the kernels' time than this is not worth a word. */
static const double least_share = 0.2;

typedef struct {
    double count, seconds, bytes;
} total;

static bool is(const lw_row *row, const char *key, const char *kind)
{
    return lw_row_is(row, key) && strcmp(row->fields[KIND], kind) == 0;
}

static total total_of(lw_rows records, const char *kind)
{
    total sum = {0};
    for (const lw_row *row = records.items; row < records.items + records.count; row++)
        if (is(row, "total", kind))
            sum =
                (total){sum.count + lw_row_number(row, COUNT), sum.seconds + 1e-9 * lw_row_number(row, TIME),
                        sum.bytes + lw_row_number(row, BYTES)};
    return sum;
}

/* Of a shape such as "32x8x1". */
static double product_of(const char *shape)
{
    double product = 1;
    for (char *rest = (char *)shape; *rest >= '0' && *rest <= '9'; rest += *rest == 'x')
        product *= (double)strtoul(rest, &rest, 10);
    return product;
}

static double most_threads_of(lw_rows records, const char *name)
{
    double most = 0;
    for (const lw_row *row = records.items; row < records.items + records.count; row++) {
        double threads = product_of(row->fields[GRID]) * product_of(row->fields[BLOCK]);
        if (is(row, "record", "kernel") && strcmp(row->fields[NAME], name) == 0 && threads > most)
            most = threads;
    }
    return most;
}

static void weigh_copies(lw_words *advice, total copies, total kernels)
{
    if (copies.seconds <= kernels.seconds)
        return;
    bool is_repeated = copies.count >= MANY && copies.count >= kernels.count / 2;
    const char *remedy =
        !is_repeated ? "The data move seldom, so only more work on them would pay for that. [transfers]"
        : copies.bytes / copies.count < SMALL_COPY ? "Most are small: keep scalars and sums on the device, "
                                                     "and copy an array in one piece. [transfers]"
                                                   : "The data move at nearly every launch: keep them on the "
                                                     "device, with one data region around the "
                                                     "outer loop. [data-region]";
    lw_append(advice, lw_text("Transfers take longer than the kernels, with %.0f cop%s for %.0f launch%s. %s",
                              copies.count, copies.count == 1 ? "y" : "ies", kernels.count,
                              kernels.count == 1 ? "" : "es", remedy));
}

static void weigh_kernel(lw_words *advice, lw_rows records, const lw_row *kernel, double all_seconds)
{
    double seconds = 1e-9 * lw_row_number(kernel, TIME), count = lw_row_number(kernel, COUNT);
    double threads = most_threads_of(records, kernel->fields[NAME]);
    const char *site = lw_shown(kernel->fields[SITE]);
    if (seconds < least_share * all_seconds)
        return;
    if (count >= MANY && seconds / count < brief_kernel_seconds)
        lw_append(
            advice,
            lw_text(
                "%s is launched %.0f times for %.1f us each, which is about what a launch costs. Give each "
                "launch more work. [launch-overhead]",
                site, count, 1e6 * seconds / count));
    else if (threads > 0 && threads < FEW_THREADS)
        lw_append(
            advice,
            lw_text("%s has %.0f%% of the kernels' time and at most %.0f thread%s, where a GPU needs tens of "
                    "thousands. Share out more of its loops. [mapping]",
                    site, 100 * seconds / all_seconds, threads, lw_plural(threads)));
}

lw_words lw_find_limits(const lw_findings *found)
{
    lw_words advice = {0};
    lw_rows records = found->activity.records;
    total kernels = total_of(records, "kernel"), copies = total_of(records, "copy");
    if (kernels.seconds <= 0)
        return advice;
    double busy = (kernels.seconds + copies.seconds) / found->port_seconds;
    if (busy < 0.5)
        lw_append(&advice,
                  lw_text("The GPU is busy for %.0f%% of the run. The rest is its start-up, launches and "
                          "host code, which no "
                          "faster kernel shortens; `loopwright profile` finds the loops that are left.",
                          100 * busy));
    weigh_copies(&advice, copies, kernels);
    for (const lw_row *row = records.items; row < records.items + records.count; row++)
        if (is(row, "total", "kernel"))
            weigh_kernel(&advice, records, row, kernels.seconds);
    if (!advice.count)
        lw_append(
            &advice,
            "The time is in the kernels, and they have threads enough. What is left is how they use memory: "
            "see whether neighbouring threads touch neighbouring elements. [coalescing]");
    return advice;
}
