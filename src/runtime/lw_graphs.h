/* Launches that come round again and again, unchanged, with nothing else asked of the device between them.
 * Once such a cycle has been seen, its launches are held back, and each full batch is started as one CUDA
 * graph. Whatever else is asked of the device first starts the held launches one by one. */
#ifndef LW_GRAPHS_H
#define LW_GRAPHS_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LW_MOST_ARGUMENTS = 48, LW_MOST_ARGUMENT_BYTES = 512 };

typedef struct lw_kernel_launch lw_kernel_launch;
struct lw_kernel_launch {
    unsigned char arguments[LW_MOST_ARGUMENT_BYTES] __attribute__((aligned(16))); /* the first `size` count */
    unsigned short offsets[LW_MOST_ARGUMENTS];
    size_t count, size;
    const char *where, *name;
    void (*kernel)(void);
    void (*start)(const lw_kernel_launch *launch);
    lw_geometry geometry;
};

/* After lw_ready. Starts the launch, now or later. */
void lw_submit(lw_run *run, const lw_kernel_launch *launch);

#ifdef __cplusplus
}
#endif

#endif
