/* Writers turn a plan into a port: a folder of files that stands alone. */
#ifndef LW_ADVISORS_WRITERS_PORT_H
#define LW_ADVISORS_WRITERS_PORT_H

#include "advisors/plan.h"

typedef struct {
    const char *path; /* within the port's folder */
    const char *text;
    size_t size;
    const lw_file *original; /* if it is one of the user's files, with edits */
    bool is_kernel_source;
} lw_port_file;

typedef struct {
    LW_VEC(lw_port_file) files;
    lw_strings notes; /* for the user: the host lines that force copies, and the like */
} lw_port;

typedef struct {
    const char *name;
    const char *(*refusal)(lw_arena *arena, const lw_plan *plan, const lw_region *region);
    /* Makes the port in memory, and touches no file. */
    const lw_port *(*write)(lw_arena *arena, const lw_plan *plan, GError **error);
} lw_target;

/* Null, with an error that lists the targets, if there is none of that name. */
const lw_target *lw_find_target(const char *name, GError **error);

/* A SHA-256 in hex, over the bytes of the user's files and the flags of each unit. */
const char *lw_source_hash(lw_arena *arena, const lw_program *program);

/* Writes the port's files. Refuses, before changing anything, a folder that loopwright did not write and
 * one in which it would overwrite a file that the user has edited. */
bool lw_save_port(const lw_port *port, const char *folder, GError **error);

#endif
