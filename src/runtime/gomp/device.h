/* What the two halves of the emulated device share. */
#ifndef LW_GOMP_DEVICE_H
#define LW_GOMP_DEVICE_H

enum { LW_GOMP_DEVICE_TYPE = 5 }; /* libgomp's number for NVIDIA's GPUs */

typedef void (*lw_gomp_kernel)(void *arguments);

#endif
