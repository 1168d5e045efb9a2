#include "report.h"

#include "device.h"
#include "startup.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const failure_names[LW_FAILURE_COUNT] = {
    "-", "empty", "small", "guard", "pointer", "no-device", "no-memory", "nested",
};

static LW_LIST(lw_account *) accounts;
static LW_LIST(lw_data_account *) data_accounts;
static unsigned long checks;
static const char *difference;

static struct {
    lw_account *account; /* a hook's is found only once it has something to count */
    const char *hook;
    lw_kernel_account *kernel;
    double start, device_start;
    bool is_marked;
} charged;
static double seconds_for_device;

lw_account *lw_open_account(const char *where)
{
    lw_account *account = lw_zeroed(sizeof *account);
    account->where = where;
    LW_APPEND(accounts, account);
    return account;
}

void lw_add_user(lw_data_account **data, const lw_account *user)
{
    if (!*data) {
        *data = lw_zeroed(sizeof **data);
        LW_APPEND(data_accounts, *data);
    }
    for (size_t k = 0; k < (*data)->users.count; k++)
        if ((*data)->users.items[k] == user)
            return;
    LW_APPEND((*data)->users, user);
}

void lw_charge(lw_account *account)
{
    charged.account = account;
    charged.start = lw_set.stats ? lw_now() : 0;
}

void lw_charge_hook(const char *where)
{
    charged.hook = where ? where : "-";
}

static lw_account *account_of_hook(const char *where)
{
    for (size_t k = 0; k < accounts.count; k++)
        if (accounts.items[k]->is_hook && strcmp(accounts.items[k]->where, where) == 0)
            return accounts.items[k];
    lw_account *account = lw_open_account(where);
    account->is_hook = true;
    return account;
}

void lw_start_device_clock(void)
{
    if (charged.device_start == 0 && lw_set.retreats)
        charged.device_start = lw_now();
}

double lw_seconds_for_device(void)
{
    return seconds_for_device;
}

void lw_begin_work(void)
{
    lw_start_device_clock();
    if (!charged.account)
        lw_charge(account_of_hook(charged.hook ? charged.hook : "-"));
    if (!charged.is_marked)
        lw_device_mark(charged.account->where);
    charged.is_marked = true;
}

void lw_end_charging(void)
{
    if (charged.account && lw_set.stats)
        charged.account->seconds += lw_now() - charged.start;
    if (charged.is_marked)
        lw_device_mark(NULL);
    if (charged.is_marked && lw_set.retreats)
        seconds_for_device += lw_now() - charged.device_start;
    memset(&charged, 0, sizeof charged);
}

double lw_begin_copy(void)
{
    lw_release_held();
    lw_begin_work();
    return lw_set.events ? lw_now() : 0;
}

void lw_count_copy(lw_direction direction, size_t size, double start)
{
    if (lw_set.events) {
        lw_device_wait();
        charged.account->copy_seconds += lw_now() - start;
    }
    charged.account->bytes[direction] += size;
    if (lw_set.trace)
        fprintf(stderr, "lw: copy %s %zu\n", direction == LW_UP ? "h2d" : "d2h", size);
}

double lw_seconds_since(double start)
{
    return lw_set.events ? lw_now() - start : 0;
}

void lw_count_data_seconds(lw_data_account *data, double seconds)
{
    if (!data)
        return;
    data->seconds += seconds;
    charged.account->data_seconds += seconds;
}

void lw_count_launch(const char *where, const char *kernel)
{
    lw_begin_work();
    lw_count_launch_for(charged.account, where, kernel);
}

void lw_count_launch_for(lw_account *account, const char *where, const char *kernel)
{
    size_t k = 0;
    while (k < account->kernels.count && strcmp(account->kernels.items[k].name, kernel) != 0)
        k++;
    if (k == account->kernels.count)
        LW_APPEND(account->kernels, (lw_kernel_account){.where = where, .name = kernel});
    charged.kernel = &account->kernels.items[k];
    charged.kernel->launches++;
    if (lw_set.trace)
        fprintf(stderr, "lw: kernel %s\n", where);
}

lw_way_account *lw_count_way(const char *name)
{
    lw_account *account = charged.account;
    size_t k = 0;
    while (k < account->ways.count && strcmp(account->ways.items[k].name, name) != 0)
        k++;
    if (k == account->ways.count)
        LW_APPEND(account->ways, (lw_way_account){.name = name});
    account->ways.items[k].runs++;
    return &account->ways.items[k];
}

void lw_count_kernel_seconds(double seconds)
{
    charged.kernel->seconds += seconds;
}

void lw_count_fallback(lw_failure failure, const char *detail)
{
    lw_account *account = charged.account;
    account->fallbacks[failure]++;
    if (failure != LW_EMPTY) {
        account->last_failure = failure;
        account->last_detail = detail;
    }
    if (lw_set.trace)
        fprintf(stderr, "lw: host %s %s%s%s\n", account->where, failure_names[failure], detail ? ": " : "",
                detail ? detail : "");
}

static unsigned long fallbacks_for(const lw_account *account, int failure)
{
    return account->fallbacks[failure] + (failure == LW_SMALL ? lw_tiny_runs(account) : 0);
}

lw_totals lw_totals_so_far(void)
{
    lw_totals totals = {0};
    for (size_t k = 0; k < accounts.count; k++) {
        const lw_account *account = accounts.items[k];
        for (size_t kernel = 0; kernel < account->kernels.count; kernel++)
            totals.launches += account->kernels.items[kernel].launches;
        for (int failure = LW_EMPTY + 1; failure < LW_FAILURE_COUNT; failure++)
            totals.fallbacks += fallbacks_for(account, failure);
        totals.bytes[LW_UP] += account->bytes[LW_UP];
        totals.bytes[LW_DOWN] += account->bytes[LW_DOWN];
    }
    return totals;
}

void lw_count_startup_wait(double seconds)
{
    charged.start += seconds;
}

void lw_count_check(void)
{
    checks++;
}

void lw_report_difference(const char *message)
{
    difference = message;
    lw_fatal("%s", message);
}

/* ---- The file ---- */

static char stats_path[2 * PATH_MAX];
static pid_t stats_process;
static double program_start;

void lw_prepare_stats(void)
{
    char folder[PATH_MAX] = "";
    if (!lw_set.stats)
        return;
    bool is_relative = lw_set.stats[0] != '/' && getcwd(folder, sizeof folder);
    snprintf(stats_path, sizeof stats_path, "%s%s%s", folder, is_relative ? "/" : "", lw_set.stats);
    stats_process = getpid();
    program_start = lw_now() - lw_startup_so_far()->seconds; /* ranks have started their devices by now */
}

static void put_text(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, file);
}

static void put_region(FILE *file, const lw_account *account)
{
    unsigned long launches = 0, fallbacks = 0;
    double kernel_seconds = 0;
    for (size_t k = 0; k < account->kernels.count; k++) {
        launches += account->kernels.items[k].launches;
        kernel_seconds += account->kernels.items[k].seconds;
    }
    for (int failure = LW_EMPTY + 1; failure < LW_FAILURE_COUNT; failure++)
        fallbacks += fallbacks_for(account, failure);
    put_text(file, "region\t", account->where);
    fprintf(file, "\t%lu\t%lu\t%lu\t%s", account->device_runs, launches, fallbacks,
            failure_names[account->last_failure]);
    if (account->last_detail)
        put_text(file, ": ", account->last_detail);
    fprintf(file, "\t%" PRIu64 "\t%" PRIu64 "\t%.9f\t%.9f\t%.9f\t%.9f\n", account->bytes[LW_UP],
            account->bytes[LW_DOWN], kernel_seconds, account->copy_seconds, account->seconds,
            account->data_seconds);
}

static void put_details(FILE *file, const lw_account *account)
{
    for (size_t k = 0; k < account->kernels.count; k++) {
        const lw_kernel_account *kernel = &account->kernels.items[k];
        put_text(file, "kernel\t", kernel->where);
        fprintf(file, "\t%s\t%lu\t%.9f\n", kernel->name, kernel->launches, kernel->seconds);
    }
    for (size_t k = 0; k < account->ways.count; k++) {
        const lw_way_account *way = &account->ways.items[k];
        put_text(file, "way\t", account->where);
        fprintf(file, "\t%s\t%lu\t%lu\t%.0f\t%lu\t%.9f\n", way->name, way->runs, way->builds, way->work,
                way->timed_runs, way->seconds);
    }
    if (lw_set.events && account->device_runs) {
        put_text(file, "work\t", account->where);
        fprintf(file, "\t%.0f\t%.0f\t%zu\n", account->bytes_touched, account->product_terms,
                account->term_size);
    }
    if (lw_set.events && account->host_seconds > 0) {
        put_text(file, "host\t", account->where);
        fprintf(file, "\t%.9f\n", account->host_seconds);
    }
    if (lw_tiny_runs(account)) {
        put_text(file, "tiny\t", account->where);
        fprintf(file, "\t%lu\n", lw_tiny_runs(account));
    }
    for (int failure = LW_EMPTY; failure < LW_FAILURE_COUNT; failure++) {
        if (fallbacks_for(account, failure)) {
            put_text(file, "fallback\t", account->where);
            fprintf(file, "\t%s\t%lu\n", failure_names[failure], fallbacks_for(account, failure));
        }
    }
}

static void put_hook(FILE *file, const lw_account *hook, lw_account *total)
{
    put_text(file, "hook\t", hook->where);
    fprintf(file, "\t%" PRIu64 "\t%" PRIu64 "\t%.9f\n", hook->bytes[LW_UP], hook->bytes[LW_DOWN],
            hook->seconds);
    total->where = "-";
    total->bytes[LW_UP] += hook->bytes[LW_UP];
    total->bytes[LW_DOWN] += hook->bytes[LW_DOWN];
    total->seconds += hook->seconds;
    total->copy_seconds += hook->copy_seconds;
    total->data_seconds += hook->data_seconds;
}

static void put_data(FILE *file, const lw_data_account *data)
{
    fprintf(file, "data\t%.9f", data->seconds);
    for (size_t k = 0; k < data->users.count; k++)
        put_text(file, "\t", data->users.items[k]->where);
    fputc('\n', file);
}

static void put_stats(FILE *file)
{
    const lw_startup *startup = lw_startup_so_far();
    put_text(file, "device\t", startup->has_device ? startup->text : "none");
    put_text(file, "\t", startup->has_device ? "" : startup->text);
    fprintf(file, "\nstartup\t%.9f\nelapsed\t%.9f\n", startup->seconds, lw_now() - program_start);

    lw_account hooks = {0};
    for (size_t k = 0; k < accounts.count; k++) {
        if (accounts.items[k]->is_hook) {
            put_hook(file, accounts.items[k], &hooks);
        } else {
            put_region(file, accounts.items[k]);
            put_details(file, accounts.items[k]);
        }
    }
    if (hooks.where)
        put_region(file, &hooks);
    for (size_t k = 0; k < data_accounts.count; k++)
        put_data(file, data_accounts.items[k]);
    if (lw_set.check)
        fprintf(file, "checked\t%lu\n", checks);
    if (difference) {
        put_text(file, "differs\t", difference);
        fputc('\n', file);
    }
}

void lw_write_stats(void)
{
    if (stats_process != getpid())
        return;
    FILE *file = fopen(stats_path, "w");
    if (file) {
        /* The program may have chosen a locale with a decimal comma. */
        locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
        put_stats(file);
        uselocale(own);
        if (plain)
            freelocale(plain);
    }
    if (!file || fclose(file) != 0)
        fprintf(stderr, "lw: cannot write LW_STATS to %s: %s\n", stats_path, strerror(errno));
}
