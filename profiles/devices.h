/* Device profiles: the measured speeds of a GPU and its host, from which estimates are made. */
#ifndef LW_PROFILES_DEVICES_H
#define LW_PROFILES_DEVICES_H

#include "profiles/documents.h"
#include "profiles/store.h"
#include "profiles/workshop.h"

typedef struct {
    const char *name; /* as the cost model names it: "device_bandwidth" */
    double value;     /* above zero; in seconds, bytes, and those per second */
} lw_figure;

typedef struct {
    const char *name;     /* the GPU's, in UTF-8; empty if only the host was measured */
    const char *measured; /* when: ISO 8601, in UTC */
    LW_VEC(lw_figure) figures;
} lw_device_profile;

/* Each builds and runs a probe, and adds its figures to `profile`. They take a few seconds. */
bool lw_calibrate_host(const lw_workshop *workshop, lw_device_profile *profile, GError **error);
bool lw_calibrate_device(const lw_workshop *workshop, lw_device_profile *profile, GError **error);

bool lw_read_device_profile(lw_arena *arena, const lw_document *document, lw_device_profile *profile,
                            GError **error);
bool lw_write_device_profile(lw_arena *arena, const lw_device_profile *profile, const char *path,
                             GError **error);

bool lw_store_device_profile(lw_store *store, const lw_device_profile *profile, GError **error);
/* The one stored last. It has no figures if there is none. */
bool lw_load_device_profile(lw_store *store, lw_device_profile *profile, GError **error);

#endif
