/* CUDA's driver. Its library is looked for only when it is needed, so that a machine with no GPU can build
 * and load this. The array engines use it too. */
#ifndef LW_LIVE_DRIVER_H
#define LW_LIVE_DRIVER_H

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>

/* Calls a function of the driver. If that gives false, lw_driver_fault says why. */
#define LW_DRIVER(name, ...)                                                                                 \
    __extension__({                                                                                          \
        static __typeof__(name) *lw_entry;                                                                   \
        (lw_entry || (*(void **)&lw_entry = lw_driver_entry(LW_QUOTED(name)))) &&                            \
            lw_driver_succeeds(lw_entry(__VA_ARGS__), #name);                                                \
    })
/* cuda.h turns some names into those of later versions. */
#define LW_QUOTED(name) #name

void *lw_driver_entry(const char *name);
bool lw_driver_succeeds(CUresult result, const char *call);
const char *lw_driver_fault(void); /* this thread's last */

/* Makes a device's primary context current, since a thread may not have made any call yet. Only the first
 * call's device counts. */
bool lw_enter_context(int device);
bool lw_wait_for_context(void);
bool lw_name_architecture(int device, char *text, size_t size); /* "sm_90" */

#endif
