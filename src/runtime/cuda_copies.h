/* Large copies between the device and ordinary memory. The driver stages those through pinned memory on one
 * thread; several threads, each with two pinned buffers, are three to four times faster. */
#ifndef LW_CUDA_COPIES_H
#define LW_CUDA_COPIES_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* Starts as many of the threads as it can, which may be none. */
void lw_start_copiers(void);
bool lw_suits_copiers(size_t size);
/* The device must be idle. Returns when the copy is complete. */
cudaError_t lw_copy_in_parallel(char *to, const char *from, size_t size, enum cudaMemcpyKind kind);

#endif
