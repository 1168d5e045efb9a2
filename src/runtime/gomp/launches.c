/* An emulated port is built with no offload compiler, so it brings no kernels for the device. The linker
 * sends each launch through here, where the host's own version is registered as the device's. */
#include "device.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

enum { IMAGE_VERSION = 1 << 16 };

#define WRAPPED(name, symbol, ...)                                                                           \
    void lw_gomp_##name(__VA_ARGS__) __asm__("__real_" symbol);                                              \
    void lw_wrapped_##name(__VA_ARGS__) __asm__("__wrap_" symbol)

WRAPPED(openacc, "GOACC_parallel_keyed", int flags, lw_gomp_kernel kernel, size_t count, void **addresses,
        size_t *sizes, unsigned short *kinds, ...);
WRAPPED(openmp, "GOMP_target_ext", int device, lw_gomp_kernel kernel, size_t count, void **addresses,
        size_t *sizes, unsigned short *kinds, unsigned flags, void **dependences, void **options);
void GOACC_wait(int queue, int count, ...);
void GOMP_offload_register_ver(unsigned version, const void *table, int device_type, const void *image);

/* libgomp keeps a pointer to it. */
typedef struct image {
    lw_gomp_kernel kernel;
    const void *table[4]; /* where its functions begin and end, and then its variables */
    struct image *next;
} image;

static void register_kernel(lw_gomp_kernel kernel)
{
    static image *images;
    for (const image *known = images; known; known = known->next)
        if (known->kernel == kernel)
            return;
    image *own = malloc(sizeof *own);
    if (!own)
        abort();
    *own = (image){kernel, {&own->kernel, &own->kernel + 1, NULL, NULL}, images};
    images = own;
    GOMP_offload_register_ver(IMAGE_VERSION, (const void *)own->table, LW_GOMP_DEVICE_TYPE, &own->kernel);
}

/* Tagged words follow the arguments, up to a 0. The queue is passed on, and the numbers of gangs and lanes
 * are dropped. */
void lw_wrapped_openacc(int flags, lw_gomp_kernel kernel, size_t count, void **addresses, size_t *sizes,
                        unsigned short *kinds, ...)
{
    enum { DIMENSIONS = 1, ASYNC, WAIT, CODE_SHIFT = 28, FULL = 0xffff, NO_QUEUE = -2 };
    int queue = NO_QUEUE;
    va_list words;
    va_start(words, kinds);
    for (unsigned tag; (tag = va_arg(words, unsigned));) {
        unsigned code = tag >> CODE_SHIFT, operand = tag & FULL;
        if (code == ASYNC)
            queue = operand == FULL ? va_arg(words, int) : (int)operand;
        for (int left = code == DIMENSIONS ? __builtin_popcount(operand) : 0; left; left--)
            (void)va_arg(words, int);
        for (unsigned left = code == WAIT ? operand : 0; left; left--) {
            int awaited = va_arg(words, int);
            GOACC_wait(NO_QUEUE, 1, awaited);
        }
    }
    va_end(words);
    register_kernel(kernel);
    lw_gomp_openacc(flags, kernel, count, addresses, sizes, kinds, (unsigned)ASYNC << CODE_SHIFT | FULL,
                    queue, 0);
}

void lw_wrapped_openmp(int device, lw_gomp_kernel kernel, size_t count, void **addresses, size_t *sizes,
                       unsigned short *kinds, unsigned flags, void **dependences, void **options)
{
    register_kernel(kernel);
    lw_gomp_openmp(device, kernel, count, addresses, sizes, kinds, flags, dependences, options);
}
