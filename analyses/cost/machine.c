#include "analyses/cost/machine.h"

#include <glib.h>
#include <math.h>
#include <stddef.h>

const lw_machine lw_default_machine = {
    .name = "NVIDIA H200",
    .host_cores = 16,
    .host_clock = 2.11e9,
    .host_add_seconds = 9.79e-10,
    .host_cache_bytes = 2.1e6,
    .host_shared_bytes = 4.25e7,
    .host_shared_bandwidth = 1.69e10,
    .host_bandwidth = 1.03e10,
    .host_total_bandwidth = 1.05e11,
    .host_fork_seconds = 6.14e-6,
    .startup_seconds = 0.346,
    .launch_seconds = 5.26e-6,
    .sync_seconds = 1.05e-5,
    .copy_seconds = 9.22e-6,
    .upload_bandwidth = 6.35e9,
    .download_bandwidth = 8.56e9,
    .device_processors = 132,
    .device_clock = 1.98e9,
    .device_threads = 132 * 2048,
    .device_cache_bytes = 6.29e7,
    .device_bandwidth = 4.24e12,
    .device_double_flops = 3.31e13,
    .device_float_flops = 6.43e13,
    .device_atomic_seconds = 1.78e-9,
    .network_seconds = 5e-6,
    .network_bandwidth = 2.5e10,
    .processor_blocks = 32,
    .processor_registers = 65536,
    .processor_schedulers = 4,
    .processor_shared_bytes = 233472,
    .register_grain = 256,
    .shared_grain_bytes = 128,
    .least_shared_bytes = 1152,
};

#define FIGURE(field)                                                                                        \
    {                                                                                                        \
#field, offsetof(lw_machine, field)                                                                  \
    }

static const struct {
    const char *name;
    size_t offset;
} figures[] = {
    FIGURE(host_cores),
    FIGURE(host_clock),
    FIGURE(host_add_seconds),
    FIGURE(host_cache_bytes),
    FIGURE(host_shared_bytes),
    FIGURE(host_shared_bandwidth),
    FIGURE(host_bandwidth),
    FIGURE(host_total_bandwidth),
    FIGURE(host_fork_seconds),
    FIGURE(startup_seconds),
    FIGURE(launch_seconds),
    FIGURE(sync_seconds),
    FIGURE(copy_seconds),
    FIGURE(upload_bandwidth),
    FIGURE(download_bandwidth),
    FIGURE(device_processors),
    FIGURE(device_clock),
    FIGURE(device_threads),
    FIGURE(device_cache_bytes),
    FIGURE(device_bandwidth),
    FIGURE(device_double_flops),
    FIGURE(device_float_flops),
    FIGURE(device_atomic_seconds),
    FIGURE(network_seconds),
    FIGURE(network_bandwidth),
    FIGURE(processor_blocks),
    FIGURE(processor_registers),
    FIGURE(processor_schedulers),
    FIGURE(processor_shared_bytes),
    FIGURE(register_grain),
    FIGURE(shared_grain_bytes),
    FIGURE(least_shared_bytes),
};

bool lw_machine_set(lw_machine *machine, const char *name, double value)
{
    if (!isfinite(value) || value <= 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (g_str_equal(figures[i].name, name)) {
            G_STRUCT_MEMBER(double, machine, figures[i].offset) = value;
            return true;
        }
    return false;
}
