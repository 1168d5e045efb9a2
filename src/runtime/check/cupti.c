/* A library that the CUDA driver injects into an unmodified port, when CUDA_INJECTION64_PATH names it. It
 * records each kernel, transfer and runtime call against the source loop that caused it.
 *
 * The port's runtime names that loop through lw_cupti_mark. CUPTI numbers calls in order, and the records of
 * the work that a call starts carry its number, so it is enough to keep the numbers at which the loop
 * changes.
 *
 * At exit it writes lines of tab-separated fields to $LW_CUPTI_RECORDS, with times in nanoseconds:
 *   total   SITE KIND NAME COUNT TIME BYTES
 *   record  SITE KIND NAME START TIME BYTES GRID BLOCK REGISTERS
 *   dropped COUNT
 *   refused WHY
 * Totals cover everything. Single records are kept for the first few of each total, so that a run with
 * millions of launches leaves a small file. */
#include <cupti.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
/* Later versions of this record only add fields at its end. */
typedef CUpti_ActivityMemcpy5 copy_record;

enum { BUFFER_BYTES = 4 << 20, RECORDS_FOR_EACH_TOTAL = 100, MOST_RECORDS = 20000 };

int InitializeInjection(void);
void lw_cupti_mark(const char *site);

typedef struct {
    const char *site, *kind, *name;
    uint64_t start, end, bytes;
    const kernel_record *kernel;
} activity;

typedef struct {
    const char *site, *kind;
    char *name;
    uint64_t count, nanoseconds, bytes;
} total;

typedef struct {
    uint32_t first_call;
    const char *site;
} change;

static const char *_Atomic current_site;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *output;
static pid_t owner;
static uint64_t epoch;
static size_t kept_records, dropped_records;
static total *totals;
static size_t total_count, total_capacity;
static change *changes;
static size_t change_count, change_capacity;

void lw_cupti_mark(const char *site)
{
    current_site = site;
}

static void *with_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count == *capacity) {
        *capacity = 2 * count + 64;
        if (!(items = realloc(items, *capacity * size)))
            abort();
    }
    return items;
}

static void CUPTIAPI note_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data)
{
    (void)unused, (void)id;
    const CUpti_CallbackData *call = data;
    if (domain != CUPTI_CB_DOMAIN_RUNTIME_API || call->callbackSite != CUPTI_API_ENTER)
        return;
    pthread_mutex_lock(&lock);
    const char *site = current_site;
    if (!change_count || changes[change_count - 1].site != site) {
        changes = with_room(changes, change_count, &change_capacity, sizeof *changes);
        changes[change_count++] = (change){call->correlationId, site};
    }
    pthread_mutex_unlock(&lock);
}

static const char *site_of(uint32_t call)
{
    size_t low = 0, high = change_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (changes[middle].first_call <= call)
            low = middle + 1;
        else
            high = middle;
    }
    return low && changes[low - 1].site ? changes[low - 1].site : "-";
}

static total *total_for(const activity *seen)
{
    for (total *each = totals; each && each < totals + total_count; each++)
        if (!strcmp(each->site, seen->site) && !strcmp(each->kind, seen->kind) &&
            !strcmp(each->name, seen->name))
            return each;
    totals = with_room(totals, total_count, &total_capacity, sizeof *totals);
    totals[total_count] = (total){.site = seen->site, .kind = seen->kind, .name = strdup(seen->name)};
    return &totals[total_count++];
}

static void print_heading(const char *key, const total *of)
{
    char *(*demangle)(const char *, char *, size_t *, int *) =
        __extension__(__typeof__(demangle)) dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *plain = demangle && strncmp(of->name, "_Z", 2) == 0 ? demangle(of->name, NULL, NULL, NULL) : NULL;
    fprintf(output, "%s\t%s\t%s\t%s", key, of->site, of->kind, plain ? plain : of->name);
    free(plain);
}

static void add(const activity *seen)
{
    uint64_t nanoseconds = seen->end > seen->start ? seen->end - seen->start : 0;
    total *sum = total_for(seen);
    sum->count++;
    sum->nanoseconds += nanoseconds;
    sum->bytes += seen->bytes;
    if (sum->count > RECORDS_FOR_EACH_TOTAL || kept_records == MOST_RECORDS)
        return;
    kept_records++;
    print_heading("record", sum);
    fprintf(output, "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, seen->start > epoch ? seen->start - epoch : 0,
            nanoseconds, seen->bytes);
    const kernel_record *kernel = seen->kernel;
    if (kernel)
        fprintf(output, "\t%dx%dx%d\t%dx%dx%d\t%d", kernel->gridX, kernel->gridY, kernel->gridZ,
                kernel->blockX, kernel->blockY, kernel->blockZ, kernel->registersPerThread);
    fputc('\n', output);
}

static void add_record(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const kernel_record *kernel = (const void *)record;
        add(&(activity){site_of(kernel->correlationId), "kernel", kernel->name ? kernel->name : "?",
                        kernel->start, kernel->end, 0, kernel});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const copy_record *copy = (const void *)record;
        const char *name = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD   ? "h2d"
                           : copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? "d2h"
                                                                               : "d2d";
        add(&(activity){site_of(copy->correlationId), "copy", name, copy->start, copy->end, copy->bytes,
                        NULL});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *fill = (const void *)record;
        add(&(activity){site_of(fill->correlationId), "copy", "memset", fill->start, fill->end, fill->bytes,
                        NULL});
    } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
        const CUpti_ActivityAPI *call = (const void *)record;
        const char *name = NULL;
        cuptiGetCallbackName(CUPTI_CB_DOMAIN_RUNTIME_API, call->cbid, &name);
        add(&(activity){site_of(call->correlationId), "call", name ? name : "?", call->start, call->end, 0,
                        NULL});
    }
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = aligned_alloc(64, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)size;
    size_t dropped = 0;
    cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    pthread_mutex_lock(&lock);
    dropped_records += dropped;
    for (CUpti_Activity *record = NULL;
         output && filled && cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;)
        add_record(record);
    if (output)
        fflush(output); /* or a child that the program forks would write it again */
    pthread_mutex_unlock(&lock);
    free(buffer);
}

static void finish(void)
{
    if (getpid() != owner)
        return;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < total_count; i++) {
        print_heading("total", &totals[i]);
        fprintf(output, "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", totals[i].count, totals[i].nanoseconds,
                totals[i].bytes);
    }
    fprintf(output, "dropped\t%zu\n", dropped_records);
    fclose(output);
    output = NULL;
    pthread_mutex_unlock(&lock);
}

static CUptiResult start_recording(void)
{
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
                                               CUPTI_ACTIVITY_KIND_RUNTIME};
    static CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, note_call, NULL);
    if (result == CUPTI_SUCCESS)
        result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS)
        result = cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && result == CUPTI_SUCCESS; i++)
        result = cuptiActivityEnable(kinds[i]);
    return result == CUPTI_SUCCESS ? cuptiGetTimestamp(&epoch) : result;
}

/* The driver calls this while it starts. The program runs on whatever happens here. */
int InitializeInjection(void)
{
    const char *path = getenv("LW_CUPTI_RECORDS");
    if (owner || !path || !(output = fopen(path, "we")))
        return 1;
    owner = getpid();
    CUptiResult result = start_recording();
    if (result != CUPTI_SUCCESS) {
        const char *why = NULL;
        cuptiGetResultString(result, &why);
        fprintf(output, "refused\t%s\n", why ? why : "an unknown error");
        fflush(output);
    }
    atexit(finish);
    return 1;
}
