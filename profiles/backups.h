/* What the user's files held before loopwright changed them. Paths are absolute here, and relative in the
 * store. */
#ifndef LW_PROFILES_BACKUPS_H
#define LW_PROFILES_BACKUPS_H

#include "profiles/store.h"

typedef struct {
    const char *path;
    const char *before; /* null if the file was made */
    size_t size;
    unsigned mode;
    const char *after_hash;
    bool is_users;
} lw_backed_up_file;

typedef struct {
    gint64 number;
    const char *title;
    bool is_complete; /* not while its files are being changed, or changed back */
    LW_VEC(lw_backed_up_file) files;
    const char *folder; /* that it added; may be null */
} lw_backup;

/* Gives the backup its number. It is stored as not complete. */
bool lw_store_backup(lw_store *store, lw_backup *backup, GError **error);
bool lw_mark_backup(lw_store *store, gint64 number, bool is_complete, GError **error);
bool lw_drop_backup(lw_store *store, gint64 number, GError **error);
/* The newest one, in the store's arena. Its number is 0 if there is none. */
bool lw_load_last_backup(lw_store *store, lw_backup *backup, GError **error);

#endif
