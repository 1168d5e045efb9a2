/* What a stored run is evidence for. Only a run of the very port in hand says that it is right, or how fast.
 */
#ifndef LW_SESSION_STANDING_H
#define LW_SESSION_STANDING_H

#include "advisors/writers/port.h"
#include "profiles/runs.h"

/* The `port_hash` that a check of this port would record, if nobody edited its folder. */
const char *lw_port_hash(lw_arena *arena, const lw_port *port);

typedef enum {
    LW_OF_OTHER_SOURCES, /* or other flags */
    LW_OF_OTHER_PORT,    /* other decisions, settings or edits, or another version of loopwright */
    LW_OF_THIS_PORT,
} lw_standing;

/* `source_hash` is lw_source_hash's. */
lw_standing lw_standing_of(const lw_run *run, const char *source_hash, const char *port_hash);

#endif
