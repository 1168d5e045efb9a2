/* The JSON files that travel between machines. Each says what kind it is, and in which version of its format.
 */
#ifndef LW_PROFILES_DOCUMENTS_H
#define LW_PROFILES_DOCUMENTS_H

#include "base/arena.h"

typedef enum { LW_DOCUMENT_RESULTS, LW_DOCUMENT_DEVICE, LW_DOCUMENT_TUNING } lw_document_kind;

typedef struct {
    const char *path;
    lw_document_kind kind;
    struct json_t *root;
} lw_document;

/* Null unless the file is JSON of a kind and a format that this version knows. */
const lw_document *lw_read_document(lw_arena *arena, const char *path, GError **error);
/* An object that holds only its kind and format. The arena owns it. */
struct json_t *lw_new_document(lw_arena *arena, lw_document_kind kind);
/* Sets `*error` to say that a field is missing or wrong, and returns false. */
bool lw_bad_field(const lw_document *document, const char *field, GError **error);

#endif
