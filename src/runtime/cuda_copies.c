#include "cuda_copies.h"

#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

enum { MOST_COPIERS = 8, BUFFER_SIZE = 1 << 20, LEAST_SIZE = 4 << 20 };

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        cudaError_t error = (call);                                                                          \
        if (error != cudaSuccess)                                                                            \
            return error;                                                                                    \
    } while (0)

typedef struct {
    char *buffers[2];
    cudaEvent_t copied[2]; /* the device has finished with the buffer */
    cudaStream_t stream;
    sem_t has_work;
    char *to;
    const char *from;
    size_t size;
    enum cudaMemcpyKind kind;
    cudaError_t result;
} copier;

static copier copiers[MOST_COPIERS];
static size_t copier_count;
static sem_t finished;

static size_t piece_at(const copier *own, size_t offset)
{
    return LW_MIN(own->size - offset, BUFFER_SIZE);
}

static cudaError_t upload(copier *own)
{
    for (size_t offset = 0, side = 0; offset < own->size; offset += BUFFER_SIZE, side = !side) {
        TRY(cudaEventSynchronize(own->copied[side]));
        memcpy(own->buffers[side], own->from + offset, piece_at(own, offset));
        TRY(cudaMemcpyAsync(own->to + offset, own->buffers[side], piece_at(own, offset), own->kind,
                            own->stream));
        TRY(cudaEventRecord(own->copied[side], own->stream));
    }
    return cudaStreamSynchronize(own->stream);
}

static cudaError_t start_fetching(copier *own, size_t offset, size_t side)
{
    if (offset >= own->size)
        return cudaSuccess;
    TRY(cudaMemcpyAsync(own->buffers[side], own->from + offset, piece_at(own, offset), own->kind,
                        own->stream));
    return cudaEventRecord(own->copied[side], own->stream);
}

static cudaError_t download(copier *own)
{
    TRY(start_fetching(own, 0, 0));
    for (size_t offset = 0, side = 0; offset < own->size; offset += BUFFER_SIZE, side = !side) {
        TRY(start_fetching(own, offset + BUFFER_SIZE, !side));
        TRY(cudaEventSynchronize(own->copied[side]));
        memcpy(own->to + offset, own->buffers[side], piece_at(own, offset));
    }
    return cudaSuccess;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *run_copier(void *argument)
{
    copier *own = argument;
    cudaError_t attached = cudaSetDevice(lw_set.device);
    for (;;) {
        wait_for(&own->has_work);
        if (attached != cudaSuccess)
            own->result = attached;
        else
            own->result = own->kind == cudaMemcpyHostToDevice ? upload(own) : download(own);
        sem_post(&finished);
    }
    return NULL;
}

static cudaError_t equip(copier *own, char *buffers)
{
    TRY(cudaStreamCreateWithFlags(&own->stream, cudaStreamNonBlocking));
    for (size_t side = 0; side < 2; side++) {
        own->buffers[side] = buffers + side * BUFFER_SIZE;
        TRY(cudaEventCreateWithFlags(&own->copied[side], cudaEventDisableTiming));
    }
    sem_init(&own->has_work, 0, 0);
    return cudaSuccess;
}

void lw_start_copiers(void)
{
    cpu_set_t cores;
    size_t wanted =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : MOST_COPIERS;
    void *pinned;
    wanted = LW_MIN(wanted, MOST_COPIERS);
    if (cudaHostAlloc(&pinned, wanted * 2 * BUFFER_SIZE, cudaHostAllocDefault) != cudaSuccess)
        wanted = 0;
    sem_init(&finished, 0, 0);

    /* The program's signals are for its own threads. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    for (; copier_count < wanted; copier_count++) {
        copier *next = &copiers[copier_count];
        pthread_t thread;
        if (equip(next, (char *)pinned + copier_count * 2 * BUFFER_SIZE) != cudaSuccess ||
            pthread_create(&thread, NULL, run_copier, next) != 0)
            break;
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    (void)cudaGetLastError(); /* with too few copiers, the driver copies */
}

bool lw_suits_copiers(size_t size)
{
    return copier_count >= 2 && size >= LEAST_SIZE;
}

cudaError_t lw_copy_in_parallel(char *to, const char *from, size_t size, enum cudaMemcpyKind kind)
{
    size_t share = LW_ROUND_UP(size / copier_count + 1, 4096), busy = 0;
    for (size_t offset = 0; offset < size; offset += share) {
        copier *next = &copiers[busy++];
        next->to = to + offset;
        next->from = from + offset;
        next->size = LW_MIN(share, size - offset);
        next->kind = kind;
        sem_post(&next->has_work);
    }
    for (size_t k = 0; k < busy; k++)
        wait_for(&finished);
    for (size_t k = 0; k < busy; k++)
        TRY(copiers[k].result);
    return cudaSuccess;
}
