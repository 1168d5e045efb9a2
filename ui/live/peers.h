/* The processes of a live session; see runtime/live/channel.h. Each has a process group of its own, so that
 * the terminal's keys do not reach it, and each ends with loopwright. */
#ifndef LW_UI_LIVE_PEERS_H
#define LW_UI_LIVE_PEERS_H

#include "base/arena.h"

/* All zeros is one that is not running. */
typedef struct {
    GPid pid;
    int channel;
    GString *unread;
    int status; /* from waitpid, once it has ended */
} lw_peer;

typedef struct {
    lw_strings words;
    const char *folder; /* null for ours */
    char **environment;
    const char *input;           /* a file, or null for none */
    const char *output, *errors; /* files, which may be one */
    int shared_memory;
} lw_peer_request;

bool lw_start_peer(lw_peer *peer, const lw_peer_request *request, GError **error);
/* Kills it, with all that it started, if it is running. */
void lw_stop_peer(lw_peer *peer);
void lw_send(lw_peer *peer, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum { LW_ANSWERED, LW_SILENT, LW_ENDED } lw_hearing;
enum { LW_ANSWER_FIELDS = 8 };
typedef struct {
    const char *fields[LW_ANSWER_FIELDS]; /* those that the line lacks are empty */
} lw_answer;

/* Waits a moment for its next line. */
lw_hearing lw_hear(lw_arena *arena, lw_peer *peer, lw_answer *answer);
bool lw_answer_is(const lw_answer *answer, const char *word);
long lw_answer_number(const lw_answer *answer, int field);
/* "exited with status 2", "was ended by a signal: Killed" */
const char *lw_ending_text(lw_arena *arena, int status);

#endif
