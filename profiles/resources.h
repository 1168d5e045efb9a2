/* What the compiler says that each kernel needs, which takes nvcc but no GPU. The store keeps its answer for
 * each text of a kernel file. */
#ifndef LW_PROFILES_RESOURCES_H
#define LW_PROFILES_RESOURCES_H

#include "profiles/store.h"
#include "profiles/workshop.h"

typedef struct {
    const char *architecture; /* "sm_90" */
    int registers;            /* of each thread; 0 if nothing is known */
    int shared_bytes;         /* of each block */
    int spilled_bytes;
} lw_resources;

/* Compiles the file `path` of the port in `folder`, whose text is `text`. */
bool lw_compile_for_resources(lw_store *store, const lw_workshop *workshop, const char *folder,
                              const char *path, const char *text, const char *architecture, GError **error);
/* Of the kernel that `text` calls `name`. */
bool lw_load_resources(lw_store *store, const char *text, const char *name, lw_resources *resources,
                       GError **error);

#endif
