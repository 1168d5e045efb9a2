#include "rtc.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32, LONGEST_PATH = 4096 };

/* NVRTC has these headers' functions built in, and not the headers. */
static const char *const header_names[] = {"math.h",   "stdlib.h", "string.h", "stdbool.h", "stddef.h",
                                           "stdint.h", "float.h",  "limits.h", "stdio.h",   "assert.h"};
enum { HEADER_COUNT = sizeof header_names / sizeof *header_names };

static __thread char fault[256];

/* The version that this was built with comes first, wherever it is. */
static void *find_library(void)
{
    const char *const toolkits[] = {"", getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    char version[16], path[LONGEST_PATH];
    snprintf(version, sizeof version, ".%d", CUDA_VERSION / 1000);
    void *library = NULL;
    for (int is_any = 0; is_any < 2; is_any++)
        for (size_t k = 0; !library && k < sizeof toolkits / sizeof *toolkits; k++) {
            if (!toolkits[k])
                continue;
            snprintf(path, sizeof path, "%s%slibnvrtc.so%s", toolkits[k], *toolkits[k] ? "/lib64/" : "",
                     is_any ? "" : version);
            library = dlopen(path, RTLD_NOW);
        }
    return library && dlsym(library, "nvrtcGetCUBIN") ? library : NULL;
}

static __thread void *library;
#define ENTRY(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

static bool succeeds(nvrtcResult result, const char *call)
{
    if (result != NVRTC_SUCCESS)
        snprintf(fault, sizeof fault, "%s failed: %s", call, ENTRY(nvrtcGetErrorString)(result));
    return result == NVRTC_SUCCESS;
}
#define NVRTC(function, ...) succeeds(ENTRY(function)(__VA_ARGS__), #function)

static bool take_log(nvrtcProgram program, nvrtcResult result, lw_cubin *cubin)
{
    const char *meaning = ENTRY(nvrtcGetErrorString)(result);
    size_t size = 0;
    if (!NVRTC(nvrtcGetProgramLogSize, program, &size) ||
        !(cubin->log = calloc(size + strlen(meaning) + 1, 1)) ||
        !NVRTC(nvrtcGetProgramLog, program, cubin->log))
        return false;
    if (!*cubin->log && result != NVRTC_SUCCESS)
        memcpy(cubin->log, meaning, strlen(meaning) + 1);
    return true;
}

static bool take_code(nvrtcProgram program, const char *kernel, lw_cubin *cubin)
{
    const char *symbol = "";
    return NVRTC(nvrtcGetCUBINSize, program, &cubin->size) && (cubin->bytes = malloc(cubin->size)) &&
           NVRTC(nvrtcGetCUBIN, program, cubin->bytes) &&
           (!kernel || NVRTC(nvrtcGetLoweredName, program, kernel, &symbol)) &&
           (cubin->symbol = strdup(symbol));
}

const char *lw_compile_cubin(const char *source, const char *name, const char *kernel,
                             const char *architecture, const char *const *options, lw_cubin *cubin)
{
    *cubin = (lw_cubin){0};
    library = library ? library : find_library();
    if (!library)
        return "NVRTC's library, libnvrtc.so, was not found; install the CUDA toolkit, or name its folder in "
               "CUDA_HOME";
    char target[64];
    snprintf(target, sizeof target, "-arch=%s", architecture);
    const char *headers[HEADER_COUNT], *all[MOST_OPTIONS] = {"-std=c++17", "-default-device", "-w", target};
    int count = 0;
    while (all[count])
        count++;
    while (*options && count < MOST_OPTIONS)
        all[count++] = *options++;
    for (int k = 0; k < HEADER_COUNT; k++)
        headers[k] = "#include \"lw_libc.cuh\"\n";

    nvrtcProgram program;
    snprintf(fault, sizeof fault, "the host is out of memory");
    if (!NVRTC(nvrtcCreateProgram, &program, source, name, HEADER_COUNT, headers, header_names))
        return fault;
    bool is_fine = !kernel || NVRTC(nvrtcAddNameExpression, program, kernel);
    nvrtcResult result = is_fine ? ENTRY(nvrtcCompileProgram)(program, count, all) : NVRTC_SUCCESS;
    is_fine = is_fine && take_log(program, result, cubin) &&
              (result != NVRTC_SUCCESS || take_code(program, kernel, cubin));
    ENTRY(nvrtcDestroyProgram)(&program);
    return is_fine ? NULL : fault;
}

void lw_free_cubin(const lw_cubin *cubin)
{
    free(cubin->log);
    free(cubin->bytes);
    free(cubin->symbol);
}
