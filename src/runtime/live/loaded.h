/* A kernel that was compiled while the program ran: loaded_cuda.c for a GPU, loaded_emulated.c for the CPU.
 * The device must be open. Each function returns null, or what went wrong. */
#ifndef LW_LIVE_LOADED_H
#define LW_LIVE_LOADED_H

#include "lw_graphs.h"

/* Takes the place of the last one. */
const char *lw_load_kernel(const char *path, const char *symbol);
/* With the launch's arguments and geometry. */
const char *lw_start_loaded(const lw_kernel_launch *launch);
const char *lw_finish_loaded(void);

/* "sm_90", or "" for the emulation. */
const char *lw_describe_architecture(char *text, size_t size);
/* Of the loaded kernel; 0 if that is not known. */
int lw_registers_of_loaded(void);
/* Makes all device memory that is not yet allocated fault, as a GPU's does. */
void lw_fence_memory(void);

#endif
