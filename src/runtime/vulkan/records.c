/* The device's own account of each kernel and copy, for `verify`. With LW_VULKAN_RECORDS=1 it goes to the
 * file that the checker's CUPTI library would write, and in its form; see check/cupti.c. */
#include "context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RECORDS_FOR_EACH_TOTAL = 100, MOST_RECORDS = 20000 };

typedef struct {
    lw_vk_work work; /* with the bytes of all */
    size_t count;
    double seconds;
} total;

static FILE *output;
static pid_t owner;
static LW_LIST(total) totals;
static size_t kept_records;

static void print_heading(const char *key, const lw_vk_work *work)
{
    fprintf(output, "%s\t%s\t%s\t%s", key, work->site, work->kind, work->name);
}

static void write_totals(void)
{
    if (getpid() != owner)
        return;
    for (const total *each = totals.items; each < totals.items + totals.count; each++) {
        print_heading("total", &each->work);
        fprintf(output, "\t%zu\t%.0f\t%zu\n", each->count, 1e9 * each->seconds, each->work.bytes);
    }
    fflush(output);
}

bool lw_vk_open_records(void)
{
    const char *wanted = getenv("LW_VULKAN_RECORDS"), *path = getenv("LW_CUPTI_RECORDS");
    if (!wanted || strcmp(wanted, "1") != 0 || !path || !lw_vk.timestamp_bits)
        return false;
    output = fopen(path, "we");
    owner = getpid();
    return output && atexit(write_totals) == 0;
}

static total *total_for(const lw_vk_work *work)
{
    for (total *each = totals.items; each < totals.items + totals.count; each++)
        if (strcmp(each->work.site, work->site) == 0 && strcmp(each->work.name, work->name) == 0)
            return each;
    LW_APPEND(totals, (total){.work = {.site = work->site, .kind = work->kind, .name = work->name}});
    return &totals.items[totals.count - 1];
}

void lw_vk_record(const lw_vk_work *work, double start, double seconds)
{
    total *sum = total_for(work);
    sum->count++;
    sum->seconds += seconds;
    sum->work.bytes += work->bytes;
    if (sum->count > RECORDS_FOR_EACH_TOTAL || kept_records == MOST_RECORDS)
        return;
    kept_records++;
    print_heading("record", work);
    fprintf(output, "\t%.0f\t%.0f\t%zu", 1e9 * start, 1e9 * seconds, work->bytes);
    const unsigned *groups = work->geometry.blocks, *threads = work->geometry.threads;
    if (groups[0])
        fprintf(output, "\t%ux%ux%u\t%ux%ux%u", groups[0], groups[1], groups[2], threads[0], threads[1],
                threads[2]);
    fputc('\n', output);
    fflush(output); /* or a child that the program forks would write it again */
}
