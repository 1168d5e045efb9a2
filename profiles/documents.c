#include "profiles/documents.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>

enum { MOST_BYTES = 64 << 20 };

static const struct {
    const char *name;
    int format;
} kinds[] = {
    [LW_DOCUMENT_RESULTS] = {"loopwright-check", 1},
    [LW_DOCUMENT_DEVICE] = {"loopwright-device", 1},
    [LW_DOCUMENT_TUNING] = {"loopwright-tuning", 1},
};

static const char expected[] = "Give the results.json that `make check` wrote, the tuning.json of `make "
                               "tune`, or a file from `loopwright calibrate -o`.";

static void release(void *root)
{
    json_decref(root);
}

static bool load(lw_arena *arena, lw_document *document, GError **error)
{
    GStatBuf status;
    if (g_stat(document->path, &status) != 0)
        return lw_fail(error, "cannot read %s: %s. %s", document->path, g_strerror(errno), expected);
    if (S_ISDIR(status.st_mode) || status.st_size > MOST_BYTES)
        return lw_fail(error, "%s is %s. %s", document->path,
                       S_ISDIR(status.st_mode) ? "a folder" : "over 64 MiB", expected);
    json_error_t fault;
    document->root =
        lw_arena_adopt(arena, json_load_file(document->path, JSON_REJECT_DUPLICATES, &fault), release);
    return document->root || lw_fail(error, "%s is not JSON, or was cut short (line %d: %s). %s",
                                     document->path, fault.line, fault.text, expected);
}

static bool identify(lw_document *document, GError **error)
{
    const char *kind = json_string_value(json_object_get(document->root, "kind"));
    json_int_t format = json_integer_value(json_object_get(document->root, "format"));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_strcmp0(kind, kinds[i].name) != 0)
            continue;
        document->kind = (lw_document_kind)i;
        if (format > kinds[i].format)
            return lw_fail(
                error, "%s is in format %lld, and this loopwright knows only %d. Import it with a newer one.",
                document->path, format, kinds[i].format);
        return format > 0 || lw_bad_field(document, "format", error);
    }
    return lw_fail(error, "%s is JSON, but not loopwright's. %s", document->path, expected);
}

const lw_document *lw_read_document(lw_arena *arena, const char *path, GError **error)
{
    lw_document *document = LW_NEW(arena, lw_document);
    document->path = path;
    return load(arena, document, error) && identify(document, error) ? document : NULL;
}

json_t *lw_new_document(lw_arena *arena, lw_document_kind kind)
{
    return lw_arena_adopt(arena, json_pack("{ss si}", "kind", kinds[kind].name, "format", kinds[kind].format),
                          release);
}

bool lw_bad_field(const lw_document *document, const char *field, GError **error)
{
    return lw_fail(error,
                   "%s is damaged: \"%s\" is missing or wrong. Nothing was stored; write the file again.",
                   document->path, field);
}
