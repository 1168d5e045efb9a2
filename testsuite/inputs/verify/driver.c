/* A stand-in for both the CUDA driver and CUPTI, built against CUPTI's own header. It offers one device,
 * loads the injected library as the driver does, and makes a call's records when the test program says so. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static CUpti_CallbackFunc on_call;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static void (*mark)(const char *);
static uint8_t *buffer;
static size_t size, filled;
static uint32_t calls;

enum { SLOT = 256 };

CUresult cuInit(unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (library) {
        ((int (*)(void))dlsym(library, "InitializeInjection"))();
        mark = dlsym(library, "lw_cupti_mark");
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    if (buffer)
        complete(NULL, 0, buffer, size, filled);
    buffer = NULL;
    return CUPTI_SUCCESS;
}

static void *new_record(void)
{
    size_t most;
    if (filled + SLOT > size)
        cuptiActivityFlushAll(0);
    if (!buffer) {
        request(&buffer, &size, &most);
        filled = 0;
    }
    filled += SLOT;
    return memset(buffer + filled - SLOT, 0, SLOT);
}

/* A kernel of 2 us, or with `bytes` an upload of 5 us. With no `site` it is another runtime's. */
void pretend_named(const char *site, const char *name, size_t bytes)
{
    if (!request)
        return;
    mark(site);
    on_call(NULL, CUPTI_CB_DOMAIN_RUNTIME_API, 0,
            &(CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER, .correlationId = ++calls});
    mark(NULL);
    uint64_t start = 10000 * (uint64_t)calls;
    *(CUpti_ActivityAPI *)new_record() = (CUpti_ActivityAPI){CUPTI_ACTIVITY_KIND_RUNTIME, .start = start,
                                                             .end = start + 1000, .correlationId = calls};
    if (bytes)
        *(CUpti_ActivityMemcpy6 *)new_record() = (CUpti_ActivityMemcpy6){
            CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = bytes, .start = start,
            .end = start + 5000,        .correlationId = calls};
    else
        *(CUpti_ActivityKernel10 *)new_record() =
            (CUpti_ActivityKernel10){CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                     .name = name,
                                     .gridX = 4,
                                     .gridY = 1,
                                     .gridZ = 1,
                                     .start = start,
                                     .end = start + 2000,
                                     .correlationId = calls};
}

void pretend(const char *site, size_t bytes)
{
    pretend_named(site, "sweep", bytes);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t valid, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + SLOT : records;
    *record = (CUpti_Activity *)next;
    return next < records + valid ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *data)
{
    on_call = callback;
    return getenv("REFUSE_CUPTI") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take)
{
    request = lend;
    complete = take;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = "cudaCall";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *now)
{
    *now = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    *dropped = 0;
    return CUPTI_SUCCESS;
}
