#include "ui/screen/worker.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct lw_worker {
    lw_engine *engine;
    GThread *thread;
    GAsyncQueue *given, *done;
    int bell;
    GQueue pending; /* the screen's own record of the tasks that it has not taken back */
    gint64 since;   /* when the first of them came to be first */
};

static GMutex fork_lock;
static _Thread_local bool is_worker;
static lw_task last_task;

void lw_allow_forks(void)
{
    g_mutex_unlock(&fork_lock);
}

void lw_hold_forks(void)
{
    g_mutex_lock(&fork_lock);
}

static void before_fork(void)
{
    if (is_worker)
        lw_hold_forks();
}

static void after_fork(void)
{
    if (is_worker)
        lw_allow_forks();
}

lw_task *lw_new_task(lw_task model, size_t data_size)
{
    model.arena = lw_arena_new();
    model.data = lw_alloc(model.arena, MAX(data_size, 1));
    lw_task *task = LW_NEW(model.arena, lw_task);
    *task = model;
    return task;
}

void lw_free_task(lw_task *task)
{
    g_clear_error(&task->error);
    lw_arena_free(task->arena);
}

static void *work(void *data)
{
    lw_worker *worker = data;
    is_worker = true;
    for (lw_task *task; (task = g_async_queue_pop(worker->given)) != &last_task;) {
        task->work(worker->engine, task);
        g_async_queue_push(worker->done, task);
        eventfd_write(worker->bell, 1);
    }
    return NULL;
}

lw_worker *lw_start_worker(lw_engine *engine)
{
    lw_worker *worker = g_new(lw_worker, 1);
    *worker = (lw_worker){.engine = engine,
                          .given = g_async_queue_new(),
                          .done = g_async_queue_new(),
                          .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    pthread_atfork(before_fork, after_fork, after_fork);
    lw_hold_forks();
    worker->thread = g_thread_new("worker", work, worker);
    return worker;
}

void lw_stop_worker(lw_worker *worker)
{
    lw_allow_forks();
    g_async_queue_push(worker->given, &last_task);
    g_thread_join(worker->thread);
    g_async_queue_unref(worker->given);
    g_async_queue_unref(worker->done);
    close(worker->bell);
    g_free(worker);
}

void lw_give_task(lw_worker *worker, lw_task *task)
{
    if (g_queue_is_empty(&worker->pending))
        worker->since = g_get_monotonic_time();
    g_queue_push_tail(&worker->pending, task);
    g_async_queue_push(worker->given, task);
}

lw_task *lw_take_done_task(lw_worker *worker)
{
    eventfd_t rings;
    eventfd_read(worker->bell, &rings);
    lw_task *task = g_async_queue_try_pop(worker->done);
    if (task) {
        g_queue_pop_head(&worker->pending);
        worker->since = g_get_monotonic_time();
    }
    return task;
}

int lw_worker_descriptor(const lw_worker *worker)
{
    return worker->bell;
}

const lw_task *lw_current_task(const lw_worker *worker)
{
    return worker->pending.head ? worker->pending.head->data : NULL;
}

double lw_current_task_seconds(const lw_worker *worker)
{
    return worker->pending.head ? (double)(g_get_monotonic_time() - worker->since) / G_USEC_PER_SEC : 0;
}

bool lw_has_pending_change(const lw_worker *worker)
{
    for (const GList *link = worker->pending.head; link; link = link->next)
        if (((const lw_task *)link->data)->is_change)
            return true;
    return false;
}
