/* All that the screen's own thread knows. Actions change it, and layout.c draws it. */
#ifndef LW_UI_SCREEN_STATE_H
#define LW_UI_SCREEN_STATE_H

#include "ui/screen/engine.h"
#include "ui/screen/job.h"
#include "ui/screen/loop_pane.h"
#include "ui/screen/panel.h"
#include "ui/screen/prompt.h"
#include "ui/screen/source_pane.h"

typedef enum { LW_PANE_LOOPS, LW_PANE_SOURCE, LW_PANE_DETAIL, LW_PANE_OVERLAY, LW_PANE_COUNT } lw_pane;
enum { LW_MOST_OVERLAYS = 8 };

typedef enum { LW_UNCHECKED, LW_SAME, LW_DIFFERENT, LW_NO_KERNEL, LW_CHECK_FAILED } lw_check;

/* What the user has done with the plan as it stands. */
typedef struct {
    bool has_read, has_seen_lesson, has_seen_port, has_written, has_reported;
    lw_check check;
} lw_milestones;

struct lw_screen {
    const char *store;
    lw_strings input;                  /* the words that name the program to another command */
    const lw_preferences *preferences; /* as they were at the start */
    lw_worker *worker;
    lw_gauge *gauge;
    lw_tier tier;
    bool has_gpu;
    bool has_named_target; /* on the command line */

    lw_snapshot *snapshot; /* null until the first analysis ends */
    guint revision;        /* counts the snapshots */
    guint requests;        /* counts the sheets that were asked for */
    int changes_under_way;

    lw_pane focus;               /* of the three that are under any overlay */
    lw_box boxes[LW_PANE_COUNT]; /* where each pane's contents were last drawn */
    lw_loop_pane loops;
    lw_source_pane source;
    lw_panel detail;
    lw_panel overlays[LW_MOST_OVERLAYS];
    int overlay_count;

    lw_prompt prompt;
    char *message; /* shown until the next key */
    lw_style message_style;
    char *sought;     /* by the last search */
    char *marked_run; /* the first of two to compare */

    char *folder;                      /* for the port; null until the user has named one */
    void (*sequel)(lw_screen *screen); /* what the port is being written for; may be null */
    char *file;                        /* the answer to lw_ask_for_file, and what takes it */
    void (*write_file)(lw_screen *screen, const char *path);
    lw_job job;
    lw_milestones reached;
    enum { LW_NOT_RESUMED, LW_RESUMING, LW_RESUMED } resuming;
    enum { LW_UNMEASURED, LW_MEASURING_FAILED, LW_MEASURING_FAILED_AGAIN, LW_MEASURING_OVER } measuring;
    bool is_outdated;        /* the files on disk are no longer those that were read */
    gint64 next_look;        /* at them, by g_get_monotonic_time */
    bool files_changed_last; /* so that is what undo means */
    GHashTable *answers;     /* to earlier prompts; see lw_recall */

    bool is_done;
    GError *failure; /* that ended it */
};

void lw_tell(lw_screen *screen, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lw_ask(lw_screen *screen, lw_question question, const char *initial);
/* The answer is a file to write. If that exists, it asks again before it is given. */
void lw_ask_for_file(lw_screen *screen, lw_question question, const char *initial);
/* Frees `*text`, and sets it to a copy of `value`, which may be null. */
void lw_set_text(char **text, const char *value);

lw_pane lw_active_pane(const lw_screen *screen);
/* Null while the loops or the source have the focus. */
lw_panel *lw_active_panel(const lw_screen *screen);
bool lw_is_viewing(const lw_screen *screen, const lw_view *view);
lw_scroll *lw_scroll_of(lw_screen *screen, lw_pane pane);

/* Has the worker free an arena, since freeing a large one would hold up a key. */
void lw_discard(lw_screen *screen, lw_arena *arena);
/* Takes the snapshot in place of the one before. */
void lw_adopt_snapshot(lw_screen *screen, lw_snapshot *snapshot);
/* False if there is no such loop. */
bool lw_select_id(lw_screen *screen, const char *id);

/* Saves a preference, in the background. */
void lw_prefer(lw_screen *screen, const char *name, const char *value);
/* An answer that is kept for this program, from run to run. Null if there has been none. */
const char *lw_recall(const lw_screen *screen, const char *name);
void lw_remember(lw_screen *screen, const char *name, const char *value);

#endif
