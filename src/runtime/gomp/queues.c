/* The pretend device's queues. What joins one is done as late as OpenACC allows, when the host waits for it,
 * so a missing `wait` changes the results. */
#include "device.h"

#include <stdlib.h>

/* A program that never waits must not fill the memory. */
enum { MOST_PENDING = 1 << 16 };

typedef struct job {
    void (*run)(void *data);
    void *data;
    struct job *next;
} job;

struct lw_gomp_queue {
    job *first, *last;
    size_t count;
};

static void run_first(lw_gomp_queue *queue)
{
    job *first = queue->first;
    queue->first = first->next;
    queue->count--;
    first->run(first->data);
    free(first);
}

void lw_gomp_defer(lw_gomp_queue *queue, void (*run)(void *data), void *data)
{
    job *own = malloc(sizeof *own);
    if (!own)
        abort();
    *own = (job){run, data, NULL};
    *(queue->first ? &queue->last->next : &queue->first) = own;
    queue->last = own;
    if (++queue->count > MOST_PENDING)
        run_first(queue);
}

ENTRY(lw_gomp_queue *, openacc_async_construct, UNUSED int device)
{
    return calloc(1, sizeof(lw_gomp_queue));
}

ENTRY(bool, openacc_async_synchronize, lw_gomp_queue *queue)
{
    while (queue->first)
        run_first(queue);
    return true;
}

/* A program may ask until the answer is yes. */
ENTRY(int, openacc_async_test, lw_gomp_queue *queue)
{
    return GOMP_OFFLOAD_openacc_async_synchronize(queue);
}

ENTRY(bool, openacc_async_serialize, lw_gomp_queue *earlier, UNUSED lw_gomp_queue *later)
{
    return GOMP_OFFLOAD_openacc_async_synchronize(earlier);
}

ENTRY(void, openacc_async_queue_callback, lw_gomp_queue *queue, void (*run)(void *data), void *data)
{
    lw_gomp_defer(queue, run, data);
}

/* What is still pending is dropped, since its data may be gone. */
ENTRY(bool, openacc_async_destruct, lw_gomp_queue *queue)
{
    for (job *each = queue->first, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(queue);
    return true;
}
