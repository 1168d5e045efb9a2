#include "gpu.h"

#include "process.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GPU_FOUND, NO_DRIVER, NO_DEVICE };
enum { NAME_BYTES = 256 };

const char lw_ways_without_gpu[] =
    "To check its results here, on the CPU, add --emulated (for make, EMULATED=1).\n"
    "To time it, copy the port's folder to a machine with a GPU, run `make check ARGS=...` there, and\n"
    "give the results.json that it writes to `loopwright import`.";

static int ask_driver(char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return NO_DRIVER;
    int (*start)(unsigned) = __extension__(__typeof__(start)) dlsym(driver, "cuInit");
    int (*count_devices)(int *) = __extension__(__typeof__(count_devices)) dlsym(driver, "cuDeviceGetCount");
    int (*get_name)(char *, int, int) = __extension__(__typeof__(get_name)) dlsym(driver, "cuDeviceGetName");
    int count = 0;
    if (!start || !count_devices || start(0) != 0 || count_devices(&count) != 0 || count <= 0)
        return NO_DEVICE;
    if (get_name)
        get_name(name, NAME_BYTES - 1, 0);
    return GPU_FOUND;
}

/* A child asks, because a process that has started the driver should not fork. */
lw_gpu lw_find_gpu(void)
{
    char *name = mmap(NULL, NAME_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (name == MAP_FAILED)
        lw_give_up("out of memory");
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(ask_driver(name));
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        WEXITSTATUS(status) == GPU_FOUND)
        return (lw_gpu){.name = *name ? name : "a GPU"};
    lw_exit_if_interrupted();
    return (lw_gpu){.why_none = WEXITSTATUS(status) == NO_DRIVER ? "this machine has no NVIDIA driver"
                                                                 : "the NVIDIA driver offers no device"};
}
