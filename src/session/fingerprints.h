/* Knowing a loop again after its program has been edited, moved or reformatted. */
#ifndef LW_SESSION_FINGERPRINTS_H
#define LW_SESSION_FINGERPRINTS_H

#include "profiles/journal.h"
#include "session/session.h"

typedef struct lw_loop_finder lw_loop_finder;

/* Files are named from `anchor`, the real path of the file or folder that stands for the program. */
lw_loop_finder *lw_new_loop_finder(lw_arena *arena, const lw_loop_facts *loops, const char *anchor);

/* Made of the loop's tokens, and so the same whatever its line, its layout and its comments. */
lw_whereabouts lw_whereabouts_of(lw_loop_finder *finder, const lw_loop *loop);

typedef struct {
    const lw_loop *loop;
    const char *why_lost;       /* a phrase, if there is no loop */
    bool function_is_unchanged; /* in every token */
} lw_sighting;

/* Among loops that are written alike it finds one only if their surroundings leave no doubt. */
lw_sighting lw_look_for_loop(lw_loop_finder *finder, const lw_whereabouts *where);
/* The file's absolute path. */
const char *lw_file_at(const lw_loop_finder *finder, const lw_whereabouts *where);

/* A hash of the loop's tokens. */
const char *lw_tokens_of(lw_arena *arena, const lw_loop *loop);
/* A hash of its file's and its function's names, its header, and the headers and conditions around it. */
const char *lw_outline_of(lw_arena *arena, const lw_loop *loop);

/* In seals.c. A hash of what the loop means: its code with macros expanded and types resolved, all the code
 * that it may call, and the initial values of the constants and static data that those use. */
const char *lw_seal_of(lw_arena *arena, lw_program_facts *whole, const lw_loop *loop);

#endif
