/* The CUDA engine's device: NVRTC compiles the kernels, and the driver runs them on the default stream. */
#include "arrays/kernels.h"

#ifdef LW_HAS_CUDA

#include "runtime/live/driver.h"
#include "runtime/live/rtc.h"
#include "runtime/lw_launch.h"

enum { MOST_BLOCKS = 1024, MOST_TIMINGS = 256 };

/* ---- Compiling ---- */

/* With no fused multiply-add, each operation rounds as NumPy's does. */
bool lw_bc_compile_cuda(const char *kernels, const char *architecture, const char *path)
{
    static const char *const options[] = {"-fmad=false", NULL};
    g_autoptr(GString) source = g_string_new("#define LW_SELDOM _Pragma(\"unroll 1\")\n");
    g_autoptr(GError) error = NULL;
    lw_bc_append_runtime(source, "lw_libc.cuh", "lw_launch.h", LW_BC_KERNEL_HEADERS, NULL);
    lw_cubin cubin;
    const char *fault = lw_compile_cubin(g_string_append(source, kernels)->str, "batch.cu", NULL,
                                         architecture, options, &cubin);
    bool is_made =
        fault ? lw_bc_fail("no-compiler", "%s; LW_ENGINE=cpu does without it", fault)
        : !cubin.bytes
            ? lw_bc_fail("cannot-compile",
                         "NVRTC failed on a kernel; LW_ENGINE=cpu does without it. It said:\n%s", cubin.log)
            : !path ||
                  g_file_set_contents_full(path, cubin.bytes, (gssize)cubin.size,
                                           G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error) ||
                  lw_bc_fail("no-cache", "%s; make room, or set LW_CACHE to another folder", error->message);
    lw_free_cubin(&cubin);
    return is_made;
}

static char name[256], architecture[32];
static bool has_worked; /* the context is made only when something needs it */

static bool fail_with_driver(void)
{
    return lw_bc_fail("device-failed", "the GPU failed: %s; LW_ENGINE=cpu does without it",
                      lw_driver_fault());
}

static bool enter(void)
{
    has_worked = true;
    return lw_enter_context(0);
}

static const char *identity(void)
{
    return architecture;
}

static bool compile(const char *kernels, G_GNUC_UNUSED const char *folder, const char *path)
{
    return lw_bc_compile_cuda(kernels, architecture, path);
}

static void *load(const char *path)
{
    CUmodule module = NULL;
    return (enter() && LW_DRIVER(cuModuleLoad, &module, path)) || fail_with_driver() ? module : NULL;
}

static void *find(void *module, const char *symbol)
{
    CUfunction function = NULL;
    return enter() && LW_DRIVER(cuModuleGetFunction, &function, module, symbol) ? function : NULL;
}

/* ---- Memory ---- */

static const char *open_device(void)
{
    CUdevice device = 0;
    if (*architecture || (LW_DRIVER(cuInit, 0) && LW_DRIVER(cuDeviceGet, &device, 0) &&
                          LW_DRIVER(cuDeviceGetName, name, sizeof name, device) &&
                          lw_name_architecture(0, architecture, sizeof architecture)))
        return name;
    lw_bc_fail("no-gpu", "there is no GPU to use: %s; the engines cpu and emulated need none",
               lw_driver_fault());
    return NULL;
}

static void *allocate(size_t size)
{
    CUdeviceptr block = 0;
    return enter() && LW_DRIVER(cuMemAlloc, &block, size) ? GSIZE_TO_POINTER(block) : NULL;
}

static void release(void *block)
{
    if (enter())
        LW_DRIVER(cuMemFree, (CUdeviceptr)block);
}

static bool copy(void *to, const void *from, size_t size, lw_bc_side to_side)
{
    return (enter() && (to_side == LW_BC_DEVICE ? LW_DRIVER(cuMemcpyHtoD, (CUdeviceptr)to, from, size)
                                                : LW_DRIVER(cuMemcpyDtoH, to, (CUdeviceptr)from, size))) ||
           fail_with_driver();
}

static unsigned most_threads(const lw_bc_kernel *kernel)
{
    int most = 0;
    return enter() && LW_DRIVER(cuFuncGetAttribute, &most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                kernel->entry)
               ? (unsigned)most
               : 0;
}

/* ---- Launches. One that is timed stands between two events, which are read when the ring comes round. ----
 */

typedef struct {
    CUevent start, end;
    lw_bc_kernel *kernel; /* null once it has been read */
    double *seconds;
} timing;

static timing timings[MOST_TIMINGS];
static size_t next_timing;
static GMutex timings_lock;

static bool read_timing(timing *self)
{
    float milliseconds = 0;
    lw_bc_kernel *kernel = g_steal_pointer(&self->kernel);
    if (!kernel)
        return true;
    bool is_read = LW_DRIVER(cuEventSynchronize, self->end) &&
                   LW_DRIVER(cuEventElapsedTime, &milliseconds, self->start, self->end);
    *self->seconds = 1e-3 * milliseconds;
    kernel->seconds += *self->seconds;
    return is_read;
}

static bool start(const lw_bc_kernel *kernel, const lw_geometry *geometry, void **arguments)
{
    const unsigned *blocks = geometry->blocks, *threads = geometry->threads;
    return LW_DRIVER(cuLaunchKernel, kernel->entry, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                     threads[2], 0, NULL, arguments, NULL);
}

static bool launch(lw_bc_kernel *kernel, const lw_geometry *geometry, void **arguments, double *seconds)
{
    if (!seconds)
        return (enter() && start(kernel, geometry, arguments)) || fail_with_driver();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&timings_lock);
    timing *self = &timings[next_timing++ % MOST_TIMINGS];
    if (!enter() || !read_timing(self) ||
        (!self->end &&
         (!LW_DRIVER(cuEventCreate, &self->start, 0) || !LW_DRIVER(cuEventCreate, &self->end, 0))) ||
        !LW_DRIVER(cuEventRecord, self->start, NULL) || !start(kernel, geometry, arguments) ||
        !LW_DRIVER(cuEventRecord, self->end, NULL))
        return fail_with_driver();
    self->kernel = kernel;
    self->seconds = seconds;
    return true;
}

static bool wait_for_device(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&timings_lock);
    bool is_fine = !has_worked || (enter() && lw_wait_for_context());
    for (size_t k = 0; k < MOST_TIMINGS; k++)
        is_fine &= read_timing(&timings[(next_timing + k) % MOST_TIMINGS]);
    return is_fine || fail_with_driver();
}

const lw_bc_device lw_bc_cuda = {.name = "cuda",
                                 .compiler = {identity, compile, load, find},
                                 .most_blocks = MOST_BLOCKS,
                                 .open = open_device,
                                 .allocate = allocate,
                                 .release = release,
                                 .copy = copy,
                                 .most_threads = most_threads,
                                 .launch = launch,
                                 .wait = wait_for_device};

#else

static const char unbuilt[] =
    "loopwright was built without CUDA's headers; install the toolkit, and build it again";

bool lw_bc_compile_cuda(G_GNUC_UNUSED const char *kernels, G_GNUC_UNUSED const char *architecture,
                        G_GNUC_UNUSED const char *path)
{
    return lw_bc_fail("no-compiler", "%s", unbuilt);
}

static const char *open_device(void)
{
    lw_bc_fail("no-gpu", "%s", unbuilt);
    return NULL;
}

const lw_bc_device lw_bc_cuda = {"cuda", .open = open_device};

#endif
