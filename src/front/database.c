/* compile_commands.json: reading one, and making one from a Makefile. */
#include "base/error.h"
#include "front/jobs.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

bool lw_read_database(lw_arena *arena, const char *path, lw_jobs *entries, GError **error)
{
    (void)arena, (void)path, (void)entries;
    return lw_fail(error, "compile_commands.json cannot be read yet");
}
bool lw_record_make(lw_arena *arena, const char *folder, lw_jobs *entries, lw_strings *link_flags,
                    GError **error)
{
    (void)arena, (void)folder, (void)entries, (void)link_flags;
    return lw_fail(error, "a Makefile cannot be read yet");
}
