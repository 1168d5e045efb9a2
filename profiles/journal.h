/* The history of a program's decisions, as the store has it. Steps are only added, marked as undone, or
 * dropped once undone, and each is known by an id. So processes that share a store never overwrite each
 * other.
 */
#ifndef LW_PROFILES_JOURNAL_H
#define LW_PROFILES_JOURNAL_H

#include "profiles/store.h"

/* Where a loop was, and how it is known again. No field is null. */
typedef struct {
    const char *file, *function;
    gint64 line;
    const char *marks;
} lw_whereabouts;

typedef struct {
    const char *subject; /* the same in all entries on one loop */
    lw_whereabouts where;
    const char *name;
    const char *value; /* empty if the entry takes back those of its subject and name */
    const char *seal;  /* if it is the user's word about some code, that code's hash; else empty */
} lw_entry;
typedef LW_VEC(lw_entry) lw_entries;

typedef struct {
    const char *id, *title;
    bool is_undone;
    lw_entries entries;
} lw_step;
typedef LW_VEC(lw_step) lw_steps;

typedef enum {
    LW_MOVE_ADD, /* which drops the steps that are undone */
    LW_MOVE_UNDO,
    LW_MOVE_REDO,
} lw_move_kind;

typedef struct {
    lw_move_kind kind;
    lw_step step;
} lw_move;
typedef LW_VEC(lw_move) lw_moves;

lw_entry lw_copy_entry(lw_arena *arena, const lw_entry *entry);
lw_step lw_copy_step(lw_arena *arena, const lw_step *step);
/* What saving the move would make of these steps. They share their strings with the result. */
lw_steps lw_steps_after(lw_arena *arena, const lw_steps *steps, const lw_move *move);

/* An anchor names a program. What is loaded lives in the store's arena. */
bool lw_load_anchors(lw_store *store, lw_strings *anchors, GError **error);
bool lw_load_steps(lw_store *store, const char *anchor, lw_steps *steps, GError **error);
/* Saves all or none. If `former` is not null, the history of that anchor first becomes this one's. */
bool lw_save_moves(lw_store *store, const char *anchor, const char *former, const lw_moves *moves,
                   GError **error);

#endif
