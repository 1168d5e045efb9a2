/* A snapshot: what the screen draws of a session and its plan, as plain data that outlive both. The worker
 * makes one after each change, and nothing changes it afterwards. */
#ifndef LW_UI_SCREEN_SNAPSHOT_H
#define LW_UI_SCREEN_SNAPSHOT_H

#include "session/choices.h"
#include "ui/screen/listing.h"

/* One of the two accesses of a witness, as offsets into the loop's file; empty if it is elsewhere. */
typedef struct {
    uint32_t begin, end;
    bool writes;
} lw_conflict;

typedef struct lw_row lw_row;
typedef LW_VEC(const lw_row *) lw_rows;

/* A loop. */
struct lw_row {
    const char *id, *function;
    const char *header;   /* printable */
    const char *keywords; /* all that a filter looks in */
    const lw_row *parent;
    lw_rows children;

    const lw_listing *listing;
    uint32_t begin, end;
    int line;
    lw_conflict conflicts[2];
    int blamed_line; /* where the first reason of a serial or unknown verdict points; 0 if in another file */

    lw_verdict verdict;
    lw_choice choice;
    bool is_assumed;
    bool is_ported;  /* the plan replaces this very loop */
    bool is_advised; /* so does the plan with no choices */
    double share, speedup;
    double gain_seconds; /* the most of any advised loop of its nest; negative if there is none */
};

typedef enum { LW_BY_GAIN, LW_BY_TIME, LW_BY_PLACE, LW_ORDER_COUNT } lw_order;

typedef struct {
    lw_arena *arena; /* holds the snapshot */
    const char
        *program; /* the real path of the file that has main, or else of the first; null if there is none */
    const char *target, *source_hash;
    const char *plan_hash;         /* of the sources, the target, the decisions and the ported loops */
    lw_rows rows;                  /* in source order */
    lw_rows nests[LW_ORDER_COUNT]; /* the outermost loops */
    GHashTable *by_id;
    GHashTable *by_line; /* from an lw_source_line to the outermost loop that starts on it */
    const lw_row *best;  /* the ported loop that gains most; null if none is ported */
    const lw_row *spare; /* the costliest that could be ported and is not rejected; or null */

    size_t ported_count, accepted_count, error_count, note_count;
    double speedup; /* of the whole program */
    bool has_main, is_profiled, is_for_threads;
    bool has_several_files; /* with loops */
    bool has_guessed_sizes, has_older_profile;
    const char *applied_port; /* these two are the session's */
    bool has_originals;
    lw_strings warnings; /* on the stored decisions */
} lw_snapshot;

bool lw_is_profiled(const lw_session *session);
lw_snapshot *lw_take_snapshot(const lw_session *session, lw_listings *listings);
/* Takes null too. */
void lw_free_snapshot(lw_snapshot *snapshot);

/* What identifies a loop across edits to its file. */
typedef struct {
    char *path, *function, *header; /* all null for no loop */
    int ordinal, count;             /* among the loops of its function */
} lw_bookmark;

void lw_set_bookmark(lw_bookmark *bookmark, const lw_snapshot *snapshot, const lw_row *row);
void lw_clear_bookmark(lw_bookmark *bookmark);
/* The loop most like the marked one; null if its function has none now. */
const lw_row *lw_find_bookmark(const lw_snapshot *snapshot, const lw_bookmark *bookmark);

#endif
