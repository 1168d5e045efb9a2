/* Launches of the shaders that make several sweeps in one pass; see lw_sweeps.glsl.
 *
 * A device that is the CPU may end long loops in silence. A held sweep cannot be taken back, so such a device
 * holds none unless LW_SWEEPS=held asks it to, and then a loop that is cut short stops the program. */
#include "context.h"

#include "../device.h"
#include "../run.h"

#include <string.h>

enum { SHARED_BYTES = 32 << 10, GROUPS_AT_ONCE_IN_BOX = 2, GROUPS_AT_ONCE = 4 };

typedef struct {
    VkDeviceAddress cut_short;
    lw_device_plane even, odd;
    lw_whole_layers whole_even, whole_odd;
    int layers, rows, columns, length, sweeps, starts_with_later;
    char points[2 * LW_MOST_POINT_BYTES];
} arguments;

static lw_vk_buffer alarm;
static const volatile int *raised;

VkDeviceAddress lw_vk_lasting_alarm(void)
{
    if (!lw_vk.is_cpu || alarm.buffer)
        return alarm.address;
    void *mapped = NULL;
    if (!lw_vk_make_buffer(&alarm, sizeof *raised,
                           VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 0) ||
        lw_vk.MapMemory(lw_vk.device, alarm.memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS || !mapped)
        lw_fatal("Vulkan has no memory left in which to watch its loops");
    raised = memset(mapped, 0, sizeof *raised);
    return alarm.address;
}

void lw_vk_check_lasting_alarm(void)
{
    if (raised && *raised)
        lw_fatal("this device ended a long loop of a sweep early; run without LW_SWEEPS=held");
}

bool lw_can_pass(lw_shader *shader, lw_pass_shape shape, const lw_sweep *sweep)
{
    return (!lw_vk.is_cpu || lw_set.sweeps == LW_SWEEPS_HELD) && sweep->columns <= LW_WIDEST_FOR_TOWERS &&
           lw_vk.limits.maxComputeSharedMemorySize >= SHARED_BYTES &&
           lw_vk_can_compile(shader, shape.threads);
}

/* The shader takes a row for a layer. */
static lw_device_plane as_box(lw_device_plane plane, int rank)
{
    plane.layer_pitch = rank == 2 ? plane.pitch : plane.layer_pitch;
    return plane;
}

void lw_dispatch_pass(lw_shader *shader, lw_pass_shape shape, const lw_sweep *first, const lw_sweep *second,
                      bool starts_with_later, size_t earlier_size, size_t later_size)
{
    bool is_box = first->rank == 3;
    arguments given = {.cut_short = lw_vk_lasting_alarm(),
                       .even = as_box(first->from, first->rank),
                       .odd = as_box(second ? second->from : first->to, first->rank),
                       .layers = (int)(is_box ? first->layers : first->rows),
                       .rows = is_box ? (int)first->rows : 1,
                       .columns = (int)first->columns,
                       .sweeps = second ? shape.depth : 1,
                       .starts_with_later = starts_with_later};
    given.whole_even = lw_whole_layers_of(first, given.even, shape.reach);
    given.whole_odd = lw_whole_layers_of(first, given.odd, shape.reach);
    const lw_sweep *earlier = starts_with_later ? second : first, *later = starts_with_later ? first : second;
    if (earlier)
        memcpy(given.points, earlier->point, earlier_size);
    if (later)
        memcpy(given.points + earlier_size, later->point, later_size);

    int halo = given.sweeps * shape.reach;
    int wide = (int)shape.threads[0] - 2 * halo;
    int high = is_box ? (int)shape.threads[1] * shape.own - 2 * halo : 1;
    long across = (given.columns - 1) / wide + 1, down = (given.rows - 1) / high + 1;
    given.length =
        lw_tower_length(given.layers, across * down, halo, is_box ? GROUPS_AT_ONCE_IN_BOX : GROUPS_AT_ONCE);
    lw_geometry geometry = {
        .blocks = {(unsigned)across, (unsigned)down, (unsigned)((given.layers - 1) / given.length + 1)},
        .threads = {shape.threads[0], shape.threads[1], 1}};
    lw_name_kernel(first->name);
    lw_vk_dispatch(shader, &geometry, &given, sizeof given);
}
