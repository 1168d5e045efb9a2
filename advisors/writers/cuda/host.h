/* The edits to the user's C: a launcher's call around each ported loop, and the runtime's hooks. */
#ifndef LW_ADVISORS_WRITERS_CUDA_HOST_H
#define LW_ADVISORS_WRITERS_CUDA_HOST_H

#include "advisors/writers/cuda/launcher.h"
#include "advisors/writers/sources.h"

typedef struct {
    lw_arena *arena;
    lw_sources *sources;
    GString *prototypes;        /* for lw_port.h */
    GHashTable *accessors;      /* the variables that have one */
    const lw_line_cause *cause; /* of the edits that are being made */
} lw_cu_host;

lw_cu_host *lw_cu_new_host(lw_sources *sources);
void lw_cu_call_launcher(lw_cu_host *host, const lw_cu_launcher *launcher);
void lw_cu_add_residency(lw_cu_host *host, const lw_plan *plan, const lw_residency *residency);
/* Makes every unit with edits include lw_port.h, and returns that header. */
const char *lw_cu_finish_host(lw_cu_host *host);

#endif
