/* The thread that does all that may be slow, so that the screen's own thread never waits. It alone touches
 * the session. Work goes to it as a task, and comes back as plain data in the task's arena. */
#ifndef LW_UI_SCREEN_WORKER_H
#define LW_UI_SCREEN_WORKER_H

#include "base/arena.h"

typedef struct lw_engine lw_engine;
typedef struct lw_screen lw_screen;
typedef struct lw_worker lw_worker;
typedef struct lw_task lw_task;

struct lw_task {
    lw_arena *arena;      /* holds the task */
    const char *activity; /* "Planning" */
    bool is_change;       /* it stores or writes something, so leaving waits for it */
    void (*work)(lw_engine *engine, lw_task *task); /* on the worker's thread */
    void (*done)(lw_screen *screen, lw_task *task); /* then on the screen's; may be null */
    void *data;
    GError *error;
};

/* A copy of `model` in a new arena, with `data_size` zeroed bytes as its data. */
lw_task *lw_new_task(lw_task model, size_t data_size);
void lw_free_task(lw_task *task);

/* The calling thread becomes the screen's. */
lw_worker *lw_start_worker(lw_engine *engine);
/* Ends a worker that has no task left. */
void lw_stop_worker(lw_worker *worker);

/* Takes the task. Tasks are done in the order given. */
void lw_give_task(lw_worker *worker, lw_task *task);
/* The next task that has been done, which is then the caller's; or null. */
lw_task *lw_take_done_task(lw_worker *worker);
/* Readable when there may be one. */
int lw_worker_descriptor(const lw_worker *worker);

/* The oldest task that has not been taken back, or null. Only its activity may be read. */
const lw_task *lw_current_task(const lw_worker *worker);
double lw_current_task_seconds(const lw_worker *worker);
bool lw_has_pending_change(const lw_worker *worker);

/* The parser forks, and a child must not inherit a lock of GLib's that the screen's thread holds. So the
 * worker can fork only between these two calls, which the screen's thread makes around each wait. */
void lw_allow_forks(void);
void lw_hold_forks(void);

#endif
