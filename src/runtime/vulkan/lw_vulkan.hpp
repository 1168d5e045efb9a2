/* The one header that a Vulkan port's launchers include. They are those of a CUDA port, and need C++ for
 * their templates but none of its library. */
#ifndef LW_VULKAN_HPP
#define LW_VULKAN_HPP

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define __host__
#define __device__

/* Starts a kernel, and does not wait for it. `where` lists the original's loops, "FILE:LINE FILE:LINE". */
#define LW_LAUNCH(run, where, kernel, geometry, ...)                                                         \
    do {                                                                                                     \
        lw_before_launch(run, where, #kernel);                                                               \
        lw_name_kernel(#kernel); \
        kernel.start(geometry, __VA_ARGS__);                                                      \
        lw_after_launch(run);                                                                                \
    } while (0)

#include "../lw_launcher.cuh"
#include "../lw_neighbours.h"
#include "lw_vulkan.h"

#define LW_CODE(words)                                                                                       \
    {                                                                                                        \
        words, sizeof words / sizeof *words                                                                  \
    }

/* For arguments of these sizes with their padding, and what lw_dispatch adds. */
constexpr size_t lw_room_for()
{
    return 16;
}
template <class... Sizes> constexpr size_t lw_room_for(size_t first, Sizes... others)
{
    return first + 8 + lw_room_for(others...);
}

template <class T> int lw_append(char *bytes, size_t &size, T value)
{
    size += -size % alignof(T);
    memcpy(bytes + size, &value, sizeof value);
    size += sizeof value;
    return 0;
}

/* As the members of a struct. Returns where the last one ends. */
template <class... Types> size_t lw_lay_out(char *bytes, Types... values)
{
    size_t size = 0;
    const int in_order[] = {lw_append(bytes, size, values)...};
    (void)in_order;
    return size;
}

/* A shader whose block of arguments has these types. */
template <class... Types> struct lw_kernel {
    lw_shader shader;

    void start(const lw_geometry &geometry, Types... values)
    {
        char bytes[lw_room_for(sizeof(Types)...)] = {};
        lw_dispatch(&shader, &geometry, bytes, lw_lay_out(bytes, values...));
    }
};

#endif
