/* Preloaded by the benchmarks. It starts the GPU before the program begins, and at exit prints the time since
 * then. Every runtime adopts the context that it finds, so that time leaves out the driver's start-up, which
 * varies by more than most kernels take. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double start;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((constructor)) static void start_gpu(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    if (!driver)
        return;
    int (*initialise)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*retain)(void **, int) = (int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*make_current)(void *) = (int (*)(void *))dlsym(driver, "cuCtxSetCurrent");
    if (initialise(0) == 0 && retain(&context, 0) == 0 && make_current(context) == 0)
        start = now();
}

__attribute__((destructor)) static void report(void)
{
    if (start > 0)
        fprintf(stderr, "since the GPU started: %.6f\n", now() - start);
}
