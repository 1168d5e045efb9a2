/* A device for GCC's OpenACC and OpenMP runtime that needs no GPU. Its kernels are the host's own code, but
 * it has memory of its own, which starts as junk. A wrong or missing data clause then changes the results, as
 * it would on a GPU.
 *
 * libgomp finds a device by loading a plug-in of a fixed name, so this file is built under the name of the
 * one for NVIDIA's GPUs. It follows the plug-in interface of GCC 12 to 14. */
#include "device.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_OPENMP = 1 << 2, RUNS_OPENACC = 1 << 3, JUNK = 0xF9, ALIGNMENT = 256 };

static struct {
    unsigned long launches;
    size_t bytes_up, bytes_down;
} totals;

static bool is_tracing(void)
{
    const char *value = getenv("LW_TRACE");
    return value && strcmp(value, "1") == 0;
}

/* In the form that the checker reads. This runtime cannot tell the loops apart. */
__attribute__((destructor)) static void write_totals(void)
{
    const char *path = getenv("LW_STATS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    fprintf(file, "device\temulation\t\nregion\tdirectives\t%lu\t%lu\t0\t-\t%zu\t%zu\t0\t0\t0\n",
            totals.launches, totals.launches, totals.bytes_up, totals.bytes_down);
    fclose(file);
}

/* ---- Identity ---- */

/* libgomp takes only a plug-in of its own version, and does not say which that is. These came with GCC 13
 * and 14. */
__attribute__((weak)) int omp_in_explicit_task(void);
__attribute__((weak)) void *GOMP_target_map_indirect_ptr(void *pointer);

ENTRY(unsigned, version, void)
{
    return GOMP_target_map_indirect_ptr ? 3 : omp_in_explicit_task ? 2 : 1;
}

ENTRY(const char *, get_name, void)
{
    return "nvptx";
}

ENTRY(unsigned, get_caps, void)
{
    return RUNS_OPENMP | RUNS_OPENACC;
}

ENTRY(int, get_type, void)
{
    return LW_GOMP_DEVICE_TYPE;
}

ENTRY(int, get_num_devices, void)
{
    return 1;
}

/* ---- Memory ---- */

ENTRY(void *, alloc, UNUSED int device, size_t size)
{
    void *block = NULL;
    return posix_memalign(&block, ALIGNMENT, size) == 0 ? memset(block, JUNK, size) : NULL;
}

ENTRY(bool, free, UNUSED int device, void *block)
{
    free(block);
    return true;
}

static bool copy(void *to, const void *from, size_t size, const char *direction, size_t *total)
{
    if (is_tracing())
        fprintf(stderr, "lw: copy %s %zu\n", direction, size);
    *total += size;
    memcpy(to, from, size);
    return true;
}

ENTRY(bool, host2dev, UNUSED int device, void *to, const void *from, size_t size)
{
    return copy(to, from, size, "h2d", &totals.bytes_up);
}

ENTRY(bool, dev2host, UNUSED int device, void *to, const void *from, size_t size)
{
    return copy(to, from, size, "d2h", &totals.bytes_down);
}

ENTRY(bool, dev2dev, UNUSED int device, void *to, const void *from, size_t size)
{
    memmove(to, from, size);
    return true;
}

/* ---- Kernels ---- */

/* An image is one function of the host's; see launches.c. */
ENTRY(int, load_image, UNUSED int device, UNUSED unsigned version, const void *image, uintptr_t **ranges)
{
    *ranges = calloc(2, sizeof **ranges);
    if (!*ranges)
        return -1;
    (*ranges)[0] = (uintptr_t) * (const lw_gomp_kernel *)image;
    (*ranges)[1] = (*ranges)[0] + 1;
    return 1;
}

static void launch(lw_gomp_kernel kernel, void *arguments)
{
    if (is_tracing())
        fputs("lw: kernel directives\n", stderr);
    totals.launches++;
    kernel(arguments);
}

ENTRY(void, run, UNUSED int device, lw_gomp_kernel kernel, void *arguments, UNUSED void **options)
{
    launch(kernel, arguments);
}

/* An argument that has no address on the device is passed by value. */
static void gather(void **arguments, size_t count, void **on_host, void **on_device)
{
    for (size_t k = 0; k < count; k++)
        arguments[k] = on_device[k] ? on_device[k] : on_host[k];
}

ENTRY(void, openacc_exec, lw_gomp_kernel kernel, size_t count, void **on_host, void **on_device,
      UNUSED unsigned *geometry, UNUSED void *mapping)
{
    void *arguments[count + 1];
    gather(arguments, count, on_host, on_device);
    launch(kernel, (void *)arguments);
}

/* ---- Work for a queue ---- */

typedef struct {
    lw_gomp_kernel kernel; /* null for a copy */
    void *to;
    const void *from; /* or the kernel's arguments */
    size_t size;
    void *kept[]; /* what the host may change before the work is done */
} deferred;

static deferred *new_deferred(const deferred *work, const void *kept, size_t size)
{
    deferred *own = malloc(sizeof *own + size);
    if (!own)
        abort();
    *own = *work;
    if (kept)
        own->from = memcpy(own->kept, kept, size);
    return own;
}

static void run_deferred(void *data)
{
    deferred *work = data;
    if (work->kernel)
        launch(work->kernel, (void *)work->from);
    else if (work->from == work->kept)
        GOMP_OFFLOAD_host2dev(0, work->to, work->from, work->size);
    else
        GOMP_OFFLOAD_dev2host(0, work->to, work->from, work->size);
    free(work);
}

/* CUDA reads ordinary memory before the call returns, and libgomp counts on that for scalars. */
ENTRY(bool, openacc_async_host2dev, UNUSED int device, void *to, const void *from, size_t size,
      lw_gomp_queue *queue)
{
    lw_gomp_defer(queue, run_deferred, new_deferred(&(deferred){.to = to, .size = size}, from, size));
    return true;
}

ENTRY(bool, openacc_async_dev2host, UNUSED int device, void *to, const void *from, size_t size,
      lw_gomp_queue *queue)
{
    lw_gomp_defer(queue, run_deferred, new_deferred(&(deferred){NULL, to, from, size}, NULL, 0));
    return true;
}

ENTRY(bool, openacc_async_dev2dev, int device, void *to, const void *from, size_t size, lw_gomp_queue *queue)
{
    return GOMP_OFFLOAD_openacc_async_synchronize(queue) && GOMP_OFFLOAD_dev2dev(device, to, from, size);
}

/* From GCC 13 on the arguments are in the device's memory, to which the queue has yet to copy them. */
ENTRY(void, openacc_async_exec, lw_gomp_kernel kernel, size_t count, void **on_host, void **on_device,
      UNUSED unsigned *geometry, UNUSED void *mapping, lw_gomp_queue *queue)
{
    void *arguments[count + 1];
    bool is_on_host = GOMP_OFFLOAD_version() == 1;
    if (is_on_host)
        gather(arguments, count, on_host, on_device);
    lw_gomp_defer(queue, run_deferred,
                  new_deferred(&(deferred){kernel, .from = (void *)on_device},
                               is_on_host ? (void *)arguments : NULL, count * sizeof *arguments));
}

/* ---- What libgomp insists on, and a port never needs ---- */

#define SUCCEEDS(name)                                                                                       \
    ENTRY(bool, name, void)                                                                                  \
    {                                                                                                        \
        return true;                                                                                         \
    }
#define GIVES_NOTHING(name)                                                                                  \
    ENTRY(void *, name, void)                                                                                \
    {                                                                                                        \
        return NULL;                                                                                         \
    }

SUCCEEDS(init_device)
SUCCEEDS(fini_device)
SUCCEEDS(unload_image)
GIVES_NOTHING(openacc_create_thread_data)
GIVES_NOTHING(openacc_destroy_thread_data)
GIVES_NOTHING(openacc_get_property)
