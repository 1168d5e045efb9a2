/* What a launcher calls to run a shader, beside lw_launch.h. lw_vulkan.hpp adds typed forms. */
#ifndef LW_VULKAN_H
#define LW_VULKAN_H

#include "../lw_sweeps.h"

#ifdef __cplusplus
extern "C" {
#endif

/* SPIR-V. */
typedef struct {
    const unsigned *words;
    size_t count;
} lw_code;

/* Make it static, and set only the forms. The first that the device can run is used. */
typedef struct {
    lw_code forms[2];
    struct lw_shader_state *state;
} lw_shader;

/* Before lw_ready, which then fits the geometry to the device's limits, or fails if the device lacks
 * something. */
void lw_use_shader(lw_run *run, lw_shader *shader, lw_geometry *geometry);
/* After lw_ready, for a shader that the run can do without, and whose groups are those of lw_grid. */
bool lw_can_run(lw_shader *shader);
/* Whether the device has ended a loop of this run early, so that lw_end will have the original loop run. */
bool lw_was_cut_short(void);
/* For the records of the next launch. */
void lw_name_kernel(const char *name);
/* Starts it, and does not wait. The arguments are laid out as in a struct, with 16 bytes to spare after them.
 */
void lw_dispatch(lw_shader *shader, const lw_geometry *geometry, char *arguments, size_t size);

/* ---- Passes of several sweeps; see lw_sweeps.glsl ---- */

typedef struct {
    int depth, reach, own;
    unsigned threads[3];
} lw_pass_shape;

/* Before lw_ready, in a run that will offer a sweep. */
void lw_expect_sweep(lw_run *run);
bool lw_can_pass(lw_shader *shader, lw_pass_shape shape, const lw_sweep *sweep);
/* With no `second`, it makes one sweep. The sizes are those of the shader's two kinds of point. */
void lw_dispatch_pass(lw_shader *shader, lw_pass_shape shape, const lw_sweep *first, const lw_sweep *second,
                      bool starts_with_later, size_t earlier_size, size_t later_size);

#ifdef __cplusplus
}
#endif

#endif
