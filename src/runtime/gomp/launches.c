/* An emulated port is built with no offload compiler, so it brings no kernels for the device. The linker
 * sends each launch through here, where the host's own version is registered as the device's. */
#include "device.h"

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
void GOMP_offload_register_ver(unsigned version, const void *table, int device_type, const void *image);

/* A check wants the kernels to run however small its input is. */
__attribute__((constructor)) static void pass_size_tests(void)
{
    setenv("LW_FORCE", "1", 0);
}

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

/* The arguments that are dropped give the numbers of gangs and lanes. */
void lw_wrapped_openacc(int flags, lw_gomp_kernel kernel, size_t count, void **addresses, size_t *sizes,
                        unsigned short *kinds, ...)
{
    register_kernel(kernel);
    lw_gomp_openacc(flags, kernel, count, addresses, sizes, kinds, 0);
}

void lw_wrapped_openmp(int device, lw_gomp_kernel kernel, size_t count, void **addresses, size_t *sizes,
                       unsigned short *kinds, unsigned flags, void **dependences, void **options)
{
    register_kernel(kernel);
    lw_gomp_openmp(device, kernel, count, addresses, sizes, kinds, flags, dependences, options);
}
