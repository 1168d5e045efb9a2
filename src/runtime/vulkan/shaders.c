/* From a shader to its pipelines: whether the device can run it, and its launches. */
#include "context.h"

#include "../device.h"
#include "../run.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PUSHED_BYTES = 128 };

typedef struct {
    unsigned threads[3];
    VkPipeline handle;
} pipeline;

typedef struct lw_shader_state {
    const char *lack; /* why it cannot run here, or null */
    VkShaderModule module;
    LW_LIST(pipeline) pipelines;
} shader_state;

typedef struct {
    lw_shader *shader;
    lw_geometry *geometry;
} use;

/* Of the current run. */
static LW_LIST(use) uses;
static lw_cell *cut_short;
static bool offers_sweep;

static VkPipelineLayout layout;
static VkDescriptorSet long_arguments;

/* ---- Pipelines ---- */

/* One layout serves all shaders. Arguments that are too long to push are read from the staging buffer. */
static void make_layout(void)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = 1,
                                                .pBindings = &binding};
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    lw_vk_check(lw_vk.CreateDescriptorSetLayout(lw_vk.device, &set_info, NULL, &set_layout),
                "lay out arguments");
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, MOST_PUSHED_BYTES}};
    lw_vk_check(lw_vk.CreatePipelineLayout(lw_vk.device, &info, NULL, &layout), "lay out arguments");

    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &set_layout};
    lw_vk_check(lw_vk.CreateDescriptorPool(lw_vk.device, &pool, NULL, &set.descriptorPool),
                "lay out arguments");
    lw_vk_check(lw_vk.AllocateDescriptorSets(lw_vk.device, &set, &long_arguments), "lay out arguments");
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = long_arguments,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = &(VkDescriptorBufferInfo){lw_vk_staging_buffer(), 0, LW_VK_MOST_ARGUMENT_BYTES}};
    lw_vk.UpdateDescriptorSets(lw_vk.device, 1, &write, 0, NULL);
}

/* Null if the driver cannot compile it. */
static VkPipeline pipeline_for(shader_state *state, const unsigned *threads)
{
    pipeline made = {{threads[0], threads[1], threads[2]}, VK_NULL_HANDLE};
    for (size_t k = 0; k < state->pipelines.count; k++)
        if (memcmp(state->pipelines.items[k].threads, threads, sizeof made.threads) == 0)
            return state->pipelines.items[k].handle;
    if (!layout)
        make_layout();
    static const VkSpecializationMapEntry entries[] = {
        {0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}, {4, 16, 4}};
    const unsigned constants[] = {threads[0], threads[1], threads[2], lw_set.strict, lw_vk.is_cpu};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = state->module,
                  .pName = "main",
                  .pSpecializationInfo = &(VkSpecializationInfo){5, entries, sizeof constants, constants}},
        .layout = layout};
    if (lw_vk.CreateComputePipelines(lw_vk.device, VK_NULL_HANDLE, 1, &info, NULL, &made.handle) !=
        VK_SUCCESS)
        made.handle = VK_NULL_HANDLE;
    LW_APPEND(state->pipelines, made);
    return made.handle;
}

static void make_module(shader_state *state, lw_code written)
{
    lw_code code = lw_vk_with_c_arithmetic(written, !lw_set.strict);
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.count * sizeof *code.words,
                                     .pCode = code.words};
    lw_vk_check(lw_vk.CreateShaderModule(lw_vk.device, &info, NULL, &state->module), "load a shader");
    lw_release((void *)code.words);
}

/* Makes each team a group. A team of less than a warp would leave most of one idle, so it becomes either a
 * whole warp or one thread, with others beside it. Returns the groups along x. */
static size_t group_teams(lw_geometry *geometry)
{
    enum { WARP = 32, MOST_MEMBERS_FOR_ONE = 8, TEAMS_OF_ONE = 128 };
    unsigned *threads = geometry->threads;
    size_t teams = (size_t)geometry->blocks[0] * threads[1];
    bool is_narrow = threads[0] < WARP && threads[1] > 1,
         is_one = is_narrow && threads[0] <= MOST_MEMBERS_FOR_ONE;
    threads[0] = is_one ? 1 : is_narrow ? WARP : threads[0];
    threads[1] = is_one ? TEAMS_OF_ONE : 1;
    return (teams - 1) / threads[1] + 1;
}

/* Kernels stride, so any number of groups will do. False if the groups are too large. */
static bool fit(lw_geometry *geometry)
{
    const VkPhysicalDeviceLimits *most = &lw_vk.limits;
    unsigned *threads = geometry->threads;
    size_t along_x = geometry->has_teams ? group_teams(geometry) : geometry->blocks[0];
    for (size_t axis = 0; axis < 3; axis++) {
        if (threads[axis] > most->maxComputeWorkGroupSize[axis])
            return false;
        size_t groups = LW_MIN(axis ? geometry->blocks[axis] : along_x, most->maxComputeWorkGroupCount[axis]);
        geometry->blocks[axis] = (unsigned)LW_MIN(groups, INT32_MAX / threads[axis]);
    }
    return threads[0] * threads[1] * threads[2] <= most->maxComputeWorkGroupInvocations;
}

void lw_vk_dispatch(const lw_shader *shader, const lw_geometry *geometry, const void *arguments, size_t size)
{
    VkPipeline handle = pipeline_for(shader->state, geometry->threads);
    lw_vk_check(handle && size <= LW_VK_MOST_ARGUMENT_BYTES ? VK_SUCCESS : VK_ERROR_UNKNOWN,
                "compile a shader");
    bool is_pushed = size <= MOST_PUSHED_BYTES;
    size_t offset = 0;
    VkCommandBuffer commands = lw_vk_next_command(arguments, is_pushed ? 0 : size, &offset);
    lw_vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, handle);
    if (is_pushed)
        lw_vk.CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)size, arguments);
    else
        lw_vk.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &long_arguments,
                                    1, &(uint32_t){(uint32_t)offset});
    lw_vk_record_dispatch(commands, geometry);
}

void lw_dispatch(lw_shader *shader, const lw_geometry *geometry, char *arguments, size_t size)
{
    VkDeviceAddress alarm = cut_short ? (uintptr_t)lw_device_cell(cut_short) : lw_vk_lasting_alarm();
    size = LW_ROUND_UP(size, sizeof alarm);
    memcpy(arguments + size, &alarm, sizeof alarm);
    lw_geometry fitted = *geometry;
    fit(&fitted);
    lw_vk_dispatch(shader, &fitted, arguments, size + sizeof alarm);
}

bool lw_was_cut_short(void)
{
    int alarm = 0;
    if (cut_short)
        lw_device_download(&alarm, lw_device_cell(cut_short), sizeof alarm);
    return alarm != 0;
}

/* ---- Whether the device's doubles are C's ---- */

enum { TRIALS = 64 };

typedef struct {
    double a, b, results[4];
} trial;

/* A quotient or a root may be an ulp or two out; a sum or a product may not. */
static bool is_right(const trial *self)
{
    const double expected[] = {self->a + self->b, self->a * self->b, self->a / self->b, sqrt(self->a)};
    for (size_t k = 0; k < 4; k++) {
        double seen = self->results[k], slack = k < 2 || isinf(expected[k]) ? 0 : 0x1p-51 * fabs(expected[k]);
        if (isnan(expected[k]) ? !isnan(seen) : seen != expected[k] && !(fabs(seen - expected[k]) <= slack))
            return false;
    }
    return true;
}

static const char *try_doubles(void)
{
    trial trials[TRIALS] = {
        {.a = NAN, .b = 1}, {.a = INFINITY, .b = 2}, {.a = 1, .b = 0}, {.a = 1e300, .b = 3e-7}};
    for (int k = 4; k < TRIALS; k++)
        trials[k] = (trial){.a = 1e3 / k + k / 7.0, .b = k / 13.0 - 2.1};
    trial *tiny = &trials[TRIALS - 1];
    *tiny = (trial){.a = DBL_MIN, .b = 0.5};
    char *device = lw_device_allocate(sizeof trials);
    if (!device)
        return "the device has too little memory";
    static shader_state probe;
    make_module(&probe, lw_vk_probe);
    lw_device_upload(device, trials, sizeof trials);
    lw_vk_dispatch(&(lw_shader){.state = &probe},
                   &(lw_geometry){.blocks = {1, 1, 1}, .threads = {TRIALS, 1, 1}}, (const void *)&device,
                   sizeof device);
    lw_device_download(trials, device, sizeof trials);
    lw_device_free(device, sizeof trials);
    if (lw_set.trace && tiny->results[1] == 0)
        fprintf(stderr, "lw: note: the device takes doubles under %.2g for zero\n", DBL_MIN);
    for (const trial *each = trials; each < tiny; each++)
        if (!is_right(each))
            return "the device's doubles are less accurate than C's";
    return NULL;
}

/* ---- Whether a run suits the device ---- */

static const char *lack_for(lw_code code)
{
    static const char *fault_in_doubles;
    static bool has_tried_doubles;
    for (lw_feature feature = 0; feature < LW_FEATURES; feature++)
        if (!lw_vk.has[feature] && lw_vk_needs(code, feature))
            return lw_vk_lack_of(feature);
    if (!lw_vk_needs(code, LW_DOUBLES))
        return NULL;
    fault_in_doubles = has_tried_doubles ? fault_in_doubles : try_doubles();
    has_tried_doubles = true;
    return fault_in_doubles;
}

static shader_state *state_of(lw_shader *shader)
{
    if (shader->state)
        return shader->state;
    shader_state *state = shader->state = lw_zeroed(sizeof *state);
    const lw_code *form = &shader->forms[shader->forms[1].words && lack_for(shader->forms[0])];
    state->lack = lack_for(*form);
    if (!state->lack)
        make_module(state, *form);
    return state;
}

static bool suits_device(lw_run *run)
{
    if (lw_vk.is_cpu && run->has_estimate && !lw_vk.was_named)
        return lw_fail(run, LW_NO_DEVICE,
                       "Vulkan's only device is the CPU, which would be slower; LW_FORCE=1 uses it");
    for (const use *each = uses.items; each < uses.items + uses.count; each++) {
        shader_state *state = state_of(each->shader);
        if (state->lack)
            return lw_fail(run, LW_NO_DEVICE, state->lack);
        if (!fit(each->geometry))
            return lw_fail(run, LW_NO_DEVICE, "the device cannot run groups of the size that was set");
        if (!pipeline_for(state, each->geometry->threads))
            return lw_fail(run, LW_NO_DEVICE, "the driver cannot compile the shader");
    }
    cut_short =
        lw_vk.is_cpu && !(offers_sweep && lw_set.sweeps == LW_SWEEPS_HELD) ? lw_alarm(run, true) : NULL;
    return !run->failure;
}

bool lw_can_run(lw_shader *shader)
{
    return !state_of(shader)->lack;
}

bool lw_vk_can_compile(lw_shader *shader, const unsigned *threads)
{
    return lw_can_run(shader) && fit(&(lw_geometry){.threads = {threads[0], threads[1], threads[2]}}) &&
           pipeline_for(shader->state, threads);
}

static void join(lw_run *run)
{
    if (run->suits_device)
        return;
    uses.count = 0;
    offers_sweep = false;
    run->suits_device = suits_device;
}

void lw_use_shader(lw_run *run, lw_shader *shader, lw_geometry *geometry)
{
    join(run);
    LW_APPEND(uses, (use){shader, geometry});
}

void lw_expect_sweep(lw_run *run)
{
    join(run);
    offers_sweep = true;
}
