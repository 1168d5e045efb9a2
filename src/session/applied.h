/* A port that has been applied to the user's own files, and those files as they were before it. */
#ifndef LW_SESSION_APPLIED_H
#define LW_SESSION_APPLIED_H

#include "front/front.h"

/* All zeros is none. */
typedef struct {
    const char *folder; /* that it added, as the user would write it */
    lw_drafts originals;
    bool is_intact; /* none of the user's files has been edited since */
} lw_applied_port;

/* The latest change that was made through the store, if that is a port. It may be another program's. A store
 * that is null, missing or unreadable has none. */
lw_applied_port lw_last_applied_port(lw_arena *arena, const char *store);
bool lw_is_applied_to(const lw_applied_port *port, const lw_program *program);

#endif
