#include "stopwatch.h"

#if !defined(LW_EMULATED) && __has_include(<cupti.h>)
#include "support.h"

#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif

enum { BUFFER_BYTES = 1 << 20 };

static void *cupti;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LW_LIST(double) times;

#define ENTRY(name) (__extension__(__typeof__(name) *) dlsym(cupti, #name))

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = lw_zeroed(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&lock);
    for (CUpti_Activity *record = NULL;
         filled && ENTRY(cuptiActivityGetNextRecord)(buffer, filled, &record) == CUPTI_SUCCESS;) {
        const kernel_record *kernel = (const void *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->end > kernel->start)
            LW_APPEND(times, (double)(kernel->end - kernel->start) / 1e9);
    }
    pthread_mutex_unlock(&lock);
    lw_release(buffer);
}

void lw_start_stopwatch(void)
{
    cupti = dlopen("libcupti.so", RTLD_NOW);
    if (cupti && (ENTRY(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer) != CUPTI_SUCCESS ||
                  ENTRY(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS))
        cupti = NULL;
}

size_t lw_read_stopwatch(double *seconds, size_t most)
{
    if (!cupti || ENTRY(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != CUPTI_SUCCESS)
        return 0;
    pthread_mutex_lock(&lock);
    size_t count = LW_MIN(times.count, most);
    for (size_t k = 0; k < count; k++)
        seconds[k] = times.items[k];
    times.count = 0;
    pthread_mutex_unlock(&lock);
    return count;
}

#else

void lw_start_stopwatch(void)
{
}

size_t lw_read_stopwatch(double *seconds, size_t most) /* NOLINT(readability-non-const-parameter) */
{
    (void)seconds, (void)most;
    return 0;
}

#endif
