/* NVRTC, which compiles CUDA C++ for a GPU and needs none. Its library is looked for when it is first needed.
 * The array engines use this too. */
#ifndef LW_LIVE_RTC_H
#define LW_LIVE_RTC_H

#include <stddef.h>

typedef struct {
    char *log;
    char *bytes; /* null if the source has errors */
    size_t size;
    char *symbol; /* of the kernel that was named */
} lw_cubin;

/* `kernel` may be null, `architecture` is "sm_90" or the like, and `options` end with a null. Returns null,
 * or why NVRTC itself failed. */
const char *lw_compile_cubin(const char *source, const char *name, const char *kernel,
                             const char *architecture, const char *const *options, lw_cubin *cubin);
void lw_free_cubin(const lw_cubin *cubin);

#endif
