/* The device's work, in order. Commands gather in a batch, which is submitted when it is full, when the host
 * needs a result, or when the device has nothing else to do. Each batch has its own part of a staging buffer,
 * so the host fills or empties one part while the device copies another. */
#include "context.h"

#include "../device.h"

#include <string.h>

enum { BATCHES = 4, STAGED_BYTES = 4 << 20, MOST_COMMANDS = 256, STAGING_UNIT = 256 };

/* A submission costs the host about as much as ten commands, so short kernels wait for company. */
static const double least_seconds_between_submissions = 100e-6;
/* Being woken takes longer than a short kernel does, so the host first watches for the end. */
static const double most_seconds_awake = 300e-6;

typedef struct {
    VkCommandBuffer commands;
    VkFence fence;
    bool is_submitted;
    size_t count, staged;
    struct {
        void *host;
        size_t offset, size;
    } download; /* that is to leave the staging buffer once the batch is done */
} batch;

static batch batches[BATCHES];
static size_t current;
static lw_vk_buffer staging;
static char *mapped;
static VkQueryPool timestamps;
static const char *site, *last_kernel, *kernel_name;
static bool is_stamping, is_recording;
static double first_submission, last_submission, last_kernel_seconds;
/* Under `is_stamping`, each command has two of the timestamps. */
static lw_vk_work works[BATCHES][MOST_COMMANDS];

void lw_vk_check(VkResult result, const char *action)
{
    if (result == VK_SUCCESS)
        return;
    lw_fatal("Vulkan could not %s (%s, error %d). The last kernel was that of %s; `make emulated` or "
             "LW_CHECK=1 may show more, and LW_DEVICE=none runs the original loops",
             action,
             result == VK_ERROR_DEVICE_LOST
                 ? "the device was lost: a kernel faulted, or ran for longer than the driver allows"
                 : "it may be out of memory",
             result, last_kernel ? last_kernel : "no loop");
}

bool lw_vk_open_commands(void)
{
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                         .queueFamilyIndex = lw_vk.family};
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2 * BATCHES * MOST_COMMANDS};
    is_recording = lw_vk_open_records();
    is_stamping = is_recording || (lw_set.events && lw_vk.timestamp_bits);
    bool is_open = lw_vk.CreateCommandPool(lw_vk.device, &pool_info, NULL, &one.commandPool) == VK_SUCCESS;
    for (size_t k = 0; k < BATCHES && is_open; k++)
        is_open = lw_vk.AllocateCommandBuffers(lw_vk.device, &one, &batches[k].commands) == VK_SUCCESS &&
                  lw_vk.CreateFence(lw_vk.device, &fence, NULL, &batches[k].fence) == VK_SUCCESS;
    return is_open && lw_vk.CreateQueryPool(lw_vk.device, &queries, NULL, &timestamps) == VK_SUCCESS &&
           lw_vk_make_buffer(&staging, BATCHES * STAGED_BYTES + LW_VK_MOST_ARGUMENT_BYTES,
                             VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                             VK_MEMORY_PROPERTY_HOST_CACHED_BIT) &&
           lw_vk.MapMemory(lw_vk.device, staging.memory, 0, VK_WHOLE_SIZE, 0, (void **)&mapped) == VK_SUCCESS;
}

VkBuffer lw_vk_staging_buffer(void)
{
    return staging.buffer;
}

/* ---- Timestamps ---- */

static uint32_t first_stamp_of(size_t nth_batch, size_t command)
{
    return (uint32_t)(2 * (nth_batch * MOST_COMMANDS + command));
}

/* Of the current batch's latest command. */
static void stamp(bool is_end)
{
    const batch *self = &batches[current];
    if (!is_stamping || !self->count)
        return;
    uint32_t first = first_stamp_of(current, self->count - 1);
    if (!is_end) {
        works[current][self->count - 1].kind = NULL;
        lw_vk.CmdResetQueryPool(self->commands, timestamps, first, 2);
    }
    lw_vk.CmdWriteTimestamp(self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, first + is_end);
}

/* Likewise. A command that is not described is not recorded. */
static void describe(lw_vk_work work)
{
    work.site = site ? site : "-";
    works[current][batches[current].count - 1] = work;
}

static double seconds_between(uint64_t from, uint64_t to)
{
    return (double)((to - from) & UINT64_MAX >> (64 - lw_vk.timestamp_bits)) * lw_vk.limits.timestampPeriod /
           1e9;
}

static void read_stamps(size_t nth_batch)
{
    static uint64_t ticks[MOST_COMMANDS][2], first_tick;
    size_t count = batches[nth_batch].count;
    lw_vk_check(lw_vk.GetQueryPoolResults(lw_vk.device, timestamps, first_stamp_of(nth_batch, 0),
                                          2 * (uint32_t)count, sizeof ticks, ticks, sizeof **ticks,
                                          VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "time its kernels");
    first_tick = first_tick ? first_tick : ticks[0][0];
    for (size_t k = 0; k < count; k++) {
        const lw_vk_work *work = &works[nth_batch][k];
        double seconds = seconds_between(ticks[k][0], ticks[k][1]);
        if (work->kind && work->geometry.blocks[0])
            last_kernel_seconds = seconds;
        if (work->kind && is_recording)
            lw_vk_record(work, first_submission - lw_vk.load_time + seconds_between(first_tick, ticks[k][0]),
                         seconds);
    }
}

/* ---- Batches ---- */

static void finish(batch *self)
{
    if (!self->is_submitted)
        return;
    double until = lw_now() + (lw_vk.is_cpu ? 0 : most_seconds_awake);
    while (lw_now() < until && lw_vk.GetFenceStatus(lw_vk.device, self->fence) == VK_NOT_READY)
        continue;
    lw_vk_check(lw_vk.WaitForFences(lw_vk.device, 1, &self->fence, VK_TRUE, UINT64_MAX),
                "finish its kernels");
    lw_vk_check(lw_vk.ResetFences(lw_vk.device, 1, &self->fence), "finish its kernels");
    if (is_stamping)
        read_stamps((size_t)(self - batches));
    if (self->download.size)
        memcpy(self->download.host, mapped + self->download.offset, self->download.size);
    *self = (batch){.commands = self->commands, .fence = self->fence};
}

static void order_before(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = access};
    lw_vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                             stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void submit(void)
{
    batch *self = &batches[current];
    if (!self->count)
        return;
    stamp(true);
    if (self->download.size)
        order_before(self->commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &self->commands};
    lw_vk_check(lw_vk.EndCommandBuffer(self->commands), "record its commands");
    lw_vk_check(lw_vk.QueueSubmit(lw_vk.queue, 1, &info, self->fence), "start its kernels");
    self->is_submitted = true;
    last_submission = lw_now();
    first_submission = first_submission > 0 ? first_submission : last_submission;
    current = (current + 1) % BATCHES;
    finish(&batches[current]);
}

static bool is_idle(void)
{
    const batch *last = &batches[(current + BATCHES - 1) % BATCHES];
    return !last->is_submitted || lw_vk.GetFenceStatus(lw_vk.device, last->fence) != VK_NOT_READY;
}

VkCommandBuffer lw_vk_next_command(const void *bytes, size_t size, size_t *offset)
{
    if (batches[current].count == MOST_COMMANDS || batches[current].staged + size > STAGED_BYTES)
        submit();
    batch *self = &batches[current];
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    stamp(true);
    if (self->count++ == 0)
        lw_vk_check(lw_vk.BeginCommandBuffer(self->commands, &begin), "record its commands");
    order_before(self->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                 VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                     VK_ACCESS_TRANSFER_WRITE_BIT);
    stamp(false);
    size_t start = current * STAGED_BYTES + self->staged;
    self->staged += LW_ROUND_UP(size, STAGING_UNIT);
    if (bytes)
        memcpy(mapped + start, bytes, size);
    if (offset)
        *offset = start;
    return self->commands;
}

static void finish_all(void)
{
    submit();
    for (size_t k = 1; k < BATCHES; k++)
        finish(&batches[(current + k) % BATCHES]);
    lw_vk_check_lasting_alarm();
}

void lw_device_wait(void)
{
    lw_release_held();
    finish_all();
}

/* ---- Copies ---- */

void lw_device_upload(char *device, const void *host, size_t size)
{
    lw_release_held();
    for (size_t done = 0, from = 0; done < size; done += STAGED_BYTES) {
        VkBufferCopy part = {.size = LW_MIN(size - done, STAGED_BYTES)};
        VkCommandBuffer commands = lw_vk_next_command((const char *)host + done, part.size, &from);
        VkBuffer target = lw_vk_buffer_at(device + done, &part.dstOffset);
        part.srcOffset = from;
        lw_vk.CmdCopyBuffer(commands, staging.buffer, target, 1, &part);
        describe((lw_vk_work){.kind = "copy", .name = "h2d", .bytes = part.size});
    }
}

void lw_device_download(void *host, const char *device, size_t size)
{
    lw_release_held();
    for (size_t done = 0, to = 0; done < size; done += STAGED_BYTES) {
        VkBufferCopy part = {.size = LW_MIN(size - done, STAGED_BYTES)};
        VkCommandBuffer commands = lw_vk_next_command(NULL, part.size, &to);
        VkBuffer source = lw_vk_buffer_at(device + done, &part.srcOffset);
        part.dstOffset = to;
        lw_vk.CmdCopyBuffer(commands, source, staging.buffer, 1, &part);
        describe((lw_vk_work){.kind = "copy", .name = "d2h", .bytes = part.size});
        batches[current].download = (__typeof__(batches->download)){(char *)host + done, to, part.size};
        submit();
    }
    lw_device_wait();
}

void lw_device_copy(char *to, const char *from, size_t size)
{
    lw_release_held();
    if (!size || to == from)
        return;
    VkBufferCopy all = {.size = size};
    VkBuffer source = lw_vk_buffer_at(from, &all.srcOffset), target = lw_vk_buffer_at(to, &all.dstOffset);
    lw_vk.CmdCopyBuffer(lw_vk_next_command(NULL, 0, NULL), source, target, 1, &all);
    describe((lw_vk_work){.kind = "copy", .name = "d2d", .bytes = size});
}

/* Vulkan fills only whole words. */
void lw_device_fill(char *to, int byte, size_t size)
{
    uint32_t word = 0x01010101U * (unsigned char)byte;
    size_t head = LW_MIN(-(uintptr_t)to % sizeof word, size), tail = (size - head) % sizeof word;
    lw_device_upload(to, &word, head);
    lw_device_upload(to + size - tail, &word, tail);
    if (size == head + tail)
        return;
    VkDeviceSize offset = 0;
    VkBuffer target = lw_vk_buffer_at(to + head, &offset);
    lw_vk.CmdFillBuffer(lw_vk_next_command(NULL, 0, NULL), target, offset, size - head - tail, word);
    describe((lw_vk_work){.kind = "copy", .name = "memset", .bytes = size - head - tail});
}

/* ---- Kernels ---- */

void lw_device_before_kernel(const char *where, bool is_timed)
{
    (void)is_timed;
    last_kernel = where;
}

void lw_name_kernel(const char *name)
{
    kernel_name = name;
}

void lw_vk_record_dispatch(VkCommandBuffer commands, const lw_geometry *geometry)
{
    const unsigned *groups = geometry->blocks;
    lw_vk.CmdDispatch(commands, groups[0], groups[1], groups[2]);
    if (kernel_name)
        describe((lw_vk_work){.kind = "kernel", .name = kernel_name, .geometry = *geometry});
    kernel_name = NULL;
}

double lw_device_after_kernel(bool is_timed)
{
    double start = lw_now();
    if (!is_timed) {
        if (start - last_submission > least_seconds_between_submissions && is_idle())
            submit();
        return 0;
    }
    finish_all();
    return is_stamping ? last_kernel_seconds : lw_now() - start;
}

void lw_device_mark(const char *where)
{
    site = where;
}
