/* Kernels' times as CUPTI records them, where there is CUPTI and it may be used. */
#ifndef LW_LIVE_STOPWATCH_H
#define LW_LIVE_STOPWATCH_H

#include <stddef.h>

/* Before the device is opened. */
void lw_start_stopwatch(void);
/* The seconds of the kernels that have ended since the last call. Returns how many they are, up to `most`. */
size_t lw_read_stopwatch(double *seconds, size_t most);

#endif
