/* A block runs warp by warp, and a warp lane by lane, each as far as its next barrier. A fiber runs thread
 * after thread until one of them has to wait; only then is another fiber needed. */
#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include "emulated_threads.h"

#include "emulated_races.h"
#include "run.h"

#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { WARP = 32, MOST_THREADS = 1024, STACK_SIZE = 1 << 20, GUARD_SIZE = 65536, NONE = -1 };

typedef enum { UNSTARTED, RELEASED, AT_WARP_BARRIER, AT_BLOCK_BARRIER, FINISHED } thread_state;

/* (first + k * step) % count visits each number below count once. */
typedef struct {
    size_t count, step, next, left;
} shuffle;

enum { MOST_SHARED_BYTES = 48 << 10, JUNK = 0xF9 };

lw_coordinates lw_emulated;
_Alignas(16) char lw_shared_bytes[MOST_SHARED_BYTES];

static void (*kernel)(void *);
static void *arguments;
static unsigned block_size, shared_size;
static unsigned warp_size; /* a narrow team waits for no other, and so counts as a warp */
static shuffle blocks, warps, lanes;
static int warp, running;
static unsigned at_warp_barrier, at_block_barrier, warp_barriers;
static bool spares_finished; /* the block's barrier does */
static unsigned char states[MOST_THREADS];

static char *stacks;
static jmp_buf launcher, fibers[MOST_THREADS];
static int fiber_of[MOST_THREADS], idle_fibers[MOST_THREADS];
static int fiber, fiber_count, idle_count;

/* ---- The order ---- */

static uint64_t random_number(void)
{
    static uint64_t count;
    uint64_t bits = (++count + (lw_set.seed << 40)) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return bits ^ bits >> 29;
}

static bool are_coprime(size_t a, size_t b)
{
    return b ? are_coprime(b, a % b) : a == 1;
}

static shuffle new_shuffle(size_t count)
{
    uint64_t bits = random_number();
    if ((count & (count - 1)) == 0)
        return (shuffle){count, (bits | 1) & (count - 1), (bits >> 32) & (count - 1), count};
    size_t step = bits % count;
    while (!are_coprime(count, step))
        step = (step + 1) % count;
    return (shuffle){count, step, (bits >> 32) % count, count};
}

static size_t draw(shuffle *order)
{
    size_t number = order->next;
    order->left--;
    order->next += order->step;
    if (order->next >= order->count)
        order->next -= order->count;
    return number;
}

static void start_warp_phase(void)
{
    lanes = new_shuffle(LW_MIN(block_size - (unsigned)warp * warp_size, warp_size));
    lw_stamp.warp_phase = lw_stamp.now + 1;
}

static void start_warp(void)
{
    warp = (int)draw(&warps);
    lw_stamp.warp = lw_stamp.now + 1;
    start_warp_phase();
}

static void start_block_phase(void)
{
    warps = new_shuffle((block_size + warp_size - 1) / warp_size);
    lw_stamp.block_phase = lw_stamp.now + 1;
    start_warp();
}

static void start_block(void)
{
    size_t number = draw(&blocks);
    const lw_triple *grid = &lw_emulated.blocks;
    lw_emulated.block = (lw_triple){(unsigned)(number % grid->x), (unsigned)(number / grid->x % grid->y),
                                    (unsigned)(number / grid->x / grid->y)};
    memset(states, UNSTARTED, block_size);
    memset(lw_shared_bytes, JUNK, shared_size);
    lw_stamp.block = lw_stamp.now + 1;
    start_block_phase();
}

static void release(thread_state barrier, unsigned first, size_t count)
{
    for (size_t k = first; k < first + count; k++)
        if (states[k] == barrier)
            states[k] = RELEASED;
}

/* Moves on to the next phase, warp or block. False when the grid is done. */
static bool start_next_lanes(void)
{
    if (at_warp_barrier) {
        if (at_warp_barrier != lanes.count)
            lw_fatal("in the kernel of %s, only %u threads of a warp reach its barrier", lw_emulated_where,
                     at_warp_barrier);
        release(AT_WARP_BARRIER, (unsigned)warp * warp_size, lanes.count);
        at_warp_barrier = 0;
        warp_barriers++;
        start_warp_phase();
    } else if (warps.left) {
        start_warp();
    } else if (at_block_barrier) {
        if (at_block_barrier != block_size && !spares_finished)
            lw_fatal("in the kernel of %s, only %u threads of a block reach its barrier", lw_emulated_where,
                     at_block_barrier);
        release(AT_BLOCK_BARRIER, 0, block_size);
        at_block_barrier = 0;
        start_block_phase();
    } else if (blocks.left) {
        start_block();
    } else {
        return false;
    }
    return true;
}

/* Sets `running` to the thread whose turn it is, or to NONE. */
static void pick_thread(void)
{
    do {
        if (!lanes.left && !start_next_lanes()) {
            running = NONE;
            return;
        }
        running = warp * (int)warp_size + (int)draw(&lanes);
    } while (spares_finished && states[running] == FINISHED);
    lw_stamp.now++;
    const lw_triple *sides = &lw_emulated.threads;
    unsigned row = (unsigned)running / sides->x;
    lw_emulated.thread = (lw_triple){(unsigned)running % sides->x, row % sides->y, row / sides->y};
}

/* ---- Fibers ---- */

static void run_fiber(void);

__attribute__((noreturn)) static void enter_new_fiber(void)
{
    ucontext_t context;
    fiber = fiber_count++;
    char *stack = stacks + (size_t)fiber * STACK_SIZE;
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    getcontext(&context);
    context.uc_stack.ss_sp = stack;
    context.uc_stack.ss_size =
        STACK_SIZE - (size_t)fiber % 64 * 320; /* so that the tops share no cache set */
    context.uc_link = NULL;
    makecontext(&context, run_fiber, 0);
    setcontext(&context);
    lw_fatal("the emulation cannot start a fiber");
}

/* Goes to where `running` can go on, and returns when somebody comes back to `from`. */
static void switch_from(jmp_buf from)
{
    if (_setjmp(from))
        return;
    if (running == NONE)
        _longjmp(launcher, 1);
    if (states[running] == UNSTARTED && !idle_count)
        enter_new_fiber();
    fiber = states[running] == UNSTARTED ? idle_fibers[--idle_count] : fiber_of[running];
    _longjmp(fibers[fiber], 1);
}

static void run_fiber(void)
{
    for (;;) {
        while (running != NONE && states[running] == UNSTARTED) {
            kernel(arguments);
            states[running] = FINISHED;
            pick_thread();
        }
        idle_fibers[idle_count++] = fiber;
        switch_from(fibers[fiber]);
    }
}

static void wait_at(thread_state barrier)
{
    int own = fiber;
    states[running] = (unsigned char)barrier;
    fiber_of[running] = own;
    pick_thread();
    switch_from(fibers[own]);
}

/* ---- What kernels call ---- */

void lw_emulated_abandon(void)
{
    at_warp_barrier = at_block_barrier = 0;
    fiber_count = idle_count = 0;
    _longjmp(launcher, 1);
}

void lw_emulated_wait_for_warp(void)
{
    at_warp_barrier++;
    wait_at(AT_WARP_BARRIER);
}

void lw_emulated_wait_for_block(void)
{
    at_block_barrier++;
    wait_at(AT_BLOCK_BARRIER);
}

void lw_emulated_wait_for_unfinished(void)
{
    spares_finished = true;
    lw_emulated_wait_for_block();
}

void lw_emulated_exchange(void *value, size_t size, unsigned bits)
{
    /* Two sets, since a lane may offer its next value before its partner has taken this one. */
    static char offers[2][WARP * LW_EXCHANGE_LIMIT];
    char *offered = offers[warp_barriers % 2];
    unsigned lane = (unsigned)running % warp_size;
    if (block_size % WARP)
        lw_fatal("the kernel of %s reduces, so its blocks must be whole warps", lw_emulated_where);
    memcpy(offered + lane * size, value, size);
    lw_emulated_wait_for_warp();
    memcpy(value, offered + (lane ^ bits) * size, size);
}

bool lw_emulated_arrives_last(unsigned *arrivals, unsigned count)
{
    *arrivals = (*arrivals + 1) % count;
    if (*arrivals == 0)
        lw_stamp.kernel = lw_stamp.block;
    return *arrivals == 0;
}

void lw_emulated_atomic_copy(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

void lw_emulate(const lw_geometry *geometry, void (*thread)(void *), void *closure)
{
    size_t stack_bytes = (size_t)MOST_THREADS * STACK_SIZE;
    if (!stacks)
        stacks = mmap(NULL, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                      -1, 0);
    if (stacks == MAP_FAILED)
        lw_fatal("the emulation has no address space for its stacks; raise `ulimit -v`");
    kernel = thread;
    spares_finished = false;
    arguments = closure;
    lw_emulated.blocks = (lw_triple){geometry->blocks[0], geometry->blocks[1], geometry->blocks[2]};
    lw_emulated.threads = (lw_triple){geometry->threads[0], geometry->threads[1], geometry->threads[2]};
    block_size = geometry->threads[0] * geometry->threads[1] * geometry->threads[2];
    if (!lw_block_count(geometry) || !block_size || block_size > MOST_THREADS)
        lw_fatal("the kernel of %s needs a block of 1 to 1024 threads", lw_emulated_where);
    warp_size = geometry->has_teams ? LW_MIN(geometry->threads[0], WARP) : WARP;
    shared_size = geometry->shared_bytes;
    if (shared_size > MOST_SHARED_BYTES)
        lw_fatal("the kernel of %s needs more shared memory than a block has", lw_emulated_where);

    lw_watch_kernel((lw_interval){(uintptr_t)stacks, (uintptr_t)stacks + stack_bytes}, closure);
    blocks = new_shuffle(lw_block_count(geometry));
    start_block();
    pick_thread();
    switch_from(launcher);
    lw_stop_watching();
}
