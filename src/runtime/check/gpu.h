/* Whether this machine has a GPU, by the word of its driver. */
#ifndef LW_CHECK_GPU_H
#define LW_CHECK_GPU_H

typedef struct {
    const char *name;     /* null if there is none */
    const char *why_none; /* a clause */
} lw_gpu;

lw_gpu lw_find_gpu(void); /* NVIDIA's */
/* Anyone's. A device that is the CPU counts only if LW_VULKAN_DEVICE is set. */
lw_gpu lw_find_vulkan_gpu(void);
/* What the user can do with a port's folder where there is none, in lines. */
extern const char lw_ways_without_gpu[];

#endif
