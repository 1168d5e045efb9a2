/* What the parts of the emulated device share. */
#ifndef LW_GOMP_DEVICE_H
#define LW_GOMP_DEVICE_H

#include <stdbool.h>

enum { LW_GOMP_DEVICE_TYPE = 5 }; /* libgomp's number for NVIDIA's GPUs */

typedef void (*lw_gomp_kernel)(void *arguments);

/* The entries that libgomp looks for. */
#define ENTRY(type, name, ...)                                                                               \
    type GOMP_OFFLOAD_##name(__VA_ARGS__);                                                                   \
    type GOMP_OFFLOAD_##name(__VA_ARGS__)
#define UNUSED __attribute__((unused))

typedef struct lw_gomp_queue lw_gomp_queue;
void lw_gomp_defer(lw_gomp_queue *queue, void (*run)(void *data), void *data);
bool GOMP_OFFLOAD_openacc_async_synchronize(lw_gomp_queue *queue);

#endif
