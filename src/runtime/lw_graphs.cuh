/* LW_LAUNCH for CUDA: it writes the launch down, so that the runtime can tell one that repeats; see
 * lw_graphs.h. */
#ifndef LW_GRAPHS_CUH
#define LW_GRAPHS_CUH

#include "lw_graphs.h"

template <int... places> struct lw_places_of {
};
template <int count, int... places> struct lw_count_to : lw_count_to<count - 1, count - 1, places...> {
};
template <int... places> struct lw_count_to<0, places...> : lw_places_of<places...> {
};

template <class... Parameters> struct lw_launch_of {
    template <int... places> static void start_with(const lw_kernel_launch *launch, lw_places_of<places...>)
    {
        auto kernel = (void (*)(Parameters...))launch->kernel;
        LW_START_KERNEL(kernel, launch->geometry,
                        *(const Parameters *)(const void *)(launch->arguments + launch->offsets[places])...);
    }

    static void start(const lw_kernel_launch *launch)
    {
        start_with(launch, lw_count_to<sizeof...(Parameters)>());
    }
};

/* False if there is no room for it. */
inline bool lw_append_argument(lw_kernel_launch &launch, const void *value, size_t size, size_t alignment)
{
    size_t offset = (launch.size + alignment - 1) / alignment * alignment;
    if (launch.count == LW_MOST_ARGUMENTS || offset + size > LW_MOST_ARGUMENT_BYTES || alignment > 16)
        return false;
    memset(launch.arguments + launch.size, 0, offset - launch.size);
    memcpy(launch.arguments + offset, value, size);
    launch.offsets[launch.count++] = (unsigned short)offset;
    launch.size = offset + size;
    return true;
}

template <class... Parameters>
void lw_launch_kernel(lw_run *run, const char *where, const char *name, void (*kernel)(Parameters...),
                      const lw_geometry &geometry, typename lw_as_declared<Parameters>::type... arguments)
{
    lw_kernel_launch launch;
    launch.count = launch.size = 0;
    launch.where = where;
    launch.name = name;
    launch.kernel = (void (*)(void))kernel;
    launch.start = lw_launch_of<Parameters...>::start;
    launch.geometry = geometry;
    bool fits = true;
    const bool in_order[] = {
        true, fits &= lw_append_argument(launch, &arguments, sizeof arguments, alignof(Parameters))...};
    (void)in_order;
    if (fits) {
        lw_submit(run, &launch);
    } else {
        lw_before_launch(run, where, name);
        LW_START_KERNEL(kernel, geometry, arguments...);
        lw_after_launch(run);
    }
}

/* Starts a kernel, and does not wait for it. `where` lists the original's loops, "FILE:LINE FILE:LINE". */
#define LW_LAUNCH(run, where, kernel, ...) lw_launch_kernel(run, where, #kernel, kernel, __VA_ARGS__)

#endif
