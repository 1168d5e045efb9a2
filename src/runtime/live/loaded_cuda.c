/* On a GPU an attempt is a cubin, which the driver loads into the context that the runtime has made. */
#include "loaded.h"

#include "driver.h"
#include "support.h"

static CUmodule module;
static CUfunction function;

const char *lw_load_kernel(const char *path, const char *symbol)
{
    if (!lw_enter_context(lw_set.device) ||
        (module && (lw_finish_loaded() || !LW_DRIVER(cuModuleUnload, module))))
        return lw_driver_fault();
    module = NULL;
    return LW_DRIVER(cuModuleLoad, &module, path) && LW_DRIVER(cuModuleGetFunction, &function, module, symbol)
               ? NULL
               : lw_driver_fault();
}

const char *lw_start_loaded(const lw_kernel_launch *launch)
{
    const unsigned *blocks = launch->geometry.blocks, *threads = launch->geometry.threads;
    void *arguments[LW_MOST_ARGUMENTS];
    for (size_t k = 0; k < launch->count; k++)
        arguments[k] = (void *)(launch->arguments + launch->offsets[k]);
    return lw_enter_context(lw_set.device) &&
                   LW_DRIVER(cuLaunchKernel, function, blocks[0], blocks[1], blocks[2], threads[0],
                             threads[1], threads[2], launch->geometry.shared_bytes, NULL, arguments, NULL)
               ? NULL
               : lw_driver_fault();
}

const char *lw_finish_loaded(void)
{
    return lw_wait_for_context() ? NULL : lw_driver_fault();
}

const char *lw_describe_architecture(char *text, size_t size)
{
    return lw_name_architecture(lw_set.device, text, size) ? NULL : lw_driver_fault();
}

int lw_registers_of_loaded(void)
{
    int count = 0;
    return LW_DRIVER(cuFuncGetAttribute, &count, CU_FUNC_ATTRIBUTE_NUM_REGS, function) ? count : 0;
}

void lw_fence_memory(void)
{
}
