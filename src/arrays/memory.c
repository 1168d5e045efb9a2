/* Bases, their memory on each side, and which side's copy is valid. */
#include "arrays/engine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20, STEPS_IN_OCTAVE = 8, SPARES_ALWAYS_KEPT = 64 << 20 };

/* ---- Pools. A time loop wants the same sizes again and again, and fresh memory is slow on both sides. ----
 */

static size_t block_size(size_t bytes)
{
    size_t step = MAX(((size_t)1 << (g_bit_storage(bytes) - 1)) / STEPS_IN_OCTAVE, LINE);
    return (MAX(bytes, 1) + step - 1) / step * step;
}

static void *allocate(const lw_bc_engine *engine, lw_bc_side side, size_t size)
{
    if (side == LW_BC_DEVICE)
        return engine->device->allocate(size);
    void *block = NULL;
    bool is_large = size >= 2 * (size_t)HUGE_PAGE;
    if (posix_memalign(&block, is_large ? HUGE_PAGE : LINE, size) == 0 && is_large)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void release_spares(lw_bc_engine *engine, lw_bc_side side)
{
    lw_bc_pool *pool = &engine->pools[side];
    GHashTableIter each;
    GPtrArray *blocks = NULL;
    for (g_hash_table_iter_init(&each, pool->spares); g_hash_table_iter_next(&each, NULL, (void **)&blocks);)
        for (guint i = 0; i < blocks->len; i++)
            (side == LW_BC_DEVICE ? engine->device->release : free)(blocks->pdata[i]);
    g_hash_table_remove_all(pool->spares);
    engine->counters.bytes_held -= pool->spare_bytes;
    pool->spare_bytes = 0;
}

/* The spares never come to much more than the most that was in use at once. */
static void *take_block(lw_bc_engine *engine, lw_bc_side side, size_t size)
{
    lw_bc_pool *pool = &engine->pools[side];
    GPtrArray *spares = g_hash_table_lookup(pool->spares, GSIZE_TO_POINTER(size));
    void *block = spares && spares->len ? g_ptr_array_steal_index_fast(spares, spares->len - 1) : NULL;
    if (block) {
        pool->spare_bytes -= size;
    } else {
        if (pool->spare_bytes > MAX(pool->most_used_bytes, SPARES_ALWAYS_KEPT) ||
            !(block = allocate(engine, side, size))) {
            release_spares(engine, side);
            block = allocate(engine, side, size);
        }
        if (!block)
            return NULL;
        engine->counters.bytes_held += size;
        engine->counters.most_bytes_held = MAX(engine->counters.most_bytes_held, engine->counters.bytes_held);
    }
    pool->used_bytes += size;
    pool->most_used_bytes = MAX(pool->most_used_bytes, pool->used_bytes);
    return block;
}

static void return_block(lw_bc_pool *pool, void *block, size_t size)
{
    GPtrArray *spares = g_hash_table_lookup(pool->spares, GSIZE_TO_POINTER(size));
    if (!spares)
        g_hash_table_insert(pool->spares, GSIZE_TO_POINTER(size), spares = g_ptr_array_new());
    g_ptr_array_add(spares, block);
    pool->spare_bytes += size;
    pool->used_bytes -= size;
}

void lw_bc_open_pools(lw_bc_engine *engine)
{
    for (lw_bc_side side = LW_BC_HOST; side <= LW_BC_DEVICE; side++)
        engine->pools[side].spares =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void lw_bc_close_pools(lw_bc_engine *engine)
{
    while (engine->bases.head) {
        lw_bc_base *base = engine->bases.head->data;
        base->pending = 0;
        lw_bc_free(engine, base);
    }
    for (lw_bc_side side = LW_BC_HOST; side <= LW_BC_DEVICE; side++) {
        release_spares(engine, side);
        g_hash_table_unref(engine->pools[side].spares);
    }
}

/* ---- Bases ---- */

lw_bc_base *lw_bc_new_base(lw_bc_engine *engine, lw_bc_type type, int64_t count)
{
    const int64_t most = INT64_C(1) << 56;
    if (!lw_bc_type_name(type)) {
        lw_bc_fail("unknown-type", "a base needs one of the types of lw_bc_type");
        return NULL;
    }
    if (count < 0 || count > most) {
        lw_bc_fail("bad-shape", "a base cannot have %" PRId64 " elements", count);
        return NULL;
    }
    lw_bc_base *base = g_new(lw_bc_base, 1);
    *base = (lw_bc_base){engine, type, count, (size_t)count * lw_bc_size_of(type), .link.data = base};
    g_queue_push_tail_link(&engine->bases, &base->link);
    return base;
}

void lw_bc_drop_memory(lw_bc_base *base)
{
    for (lw_bc_side side = LW_BC_HOST; side <= LW_BC_DEVICE; side++) {
        if (base->memory[side])
            return_block(&base->engine->pools[side], base->memory[side], block_size(base->bytes));
        base->memory[side] = NULL;
        base->is_valid[side] = false;
    }
}

void lw_bc_settle(lw_bc_base *base)
{
    lw_bc_engine *engine = base->engine;
    bool waits = base->pending && base->is_freed && (base->memory[LW_BC_HOST] || base->memory[LW_BC_DEVICE]);
    if (waits != base->is_waiting) {
        engine->waiting_bases = waits ? engine->waiting_bases + 1 : engine->waiting_bases - 1;
        engine->waiting_bytes =
            waits ? engine->waiting_bytes + base->bytes : engine->waiting_bytes - base->bytes;
        base->is_waiting = waits;
    }
    if (base->pending)
        return;
    if (base->is_discarded)
        base->is_valid[LW_BC_HOST] = base->is_valid[LW_BC_DEVICE] = base->is_lost = false;
    if (base->is_freed) {
        lw_bc_drop_memory(base);
        g_queue_unlink(&engine->bases, &base->link);
        g_free(base);
    }
}

void lw_bc_free(lw_bc_engine *engine, lw_bc_base *base)
{
    if (base && base->engine == engine) {
        base->is_freed = true;
        lw_bc_settle(base);
    }
}

/* ---- Sides ---- */

static void *memory_of(lw_bc_base *base, lw_bc_side side)
{
    if (!base->memory[side] &&
        !(base->memory[side] = take_block(base->engine, side, block_size(base->bytes))))
        lw_bc_fail(
            "out-of-memory",
            "the %s has no room for an array of %zu bytes, beside the %zu in use; free some arrays, or "
            "work in smaller pieces",
            side == LW_BC_HOST ? "host" : "device", base->bytes, base->engine->pools[side].used_bytes);
    return base->memory[side];
}

void *lw_bc_place(lw_bc_base *base, lw_bc_side side, lw_bc_access access)
{
    lw_bc_engine *engine = base->engine;
    lw_bc_side other = side == LW_BC_HOST ? LW_BC_DEVICE : LW_BC_HOST;
    if (!memory_of(base, side))
        return NULL;
    if (access != LW_BC_OVERWRITE && !base->is_valid[side] && base->is_valid[other]) {
        if (!engine->device->copy(base->memory[side], base->memory[other], base->bytes, side))
            return NULL;
        *(side == LW_BC_HOST ? &engine->counters.bytes_to_host : &engine->counters.bytes_to_device) +=
            base->bytes;
    }
    base->is_valid[side] = true;
    base->is_valid[other] &= access == LW_BC_READ;
    return base->memory[side];
}

static bool make_current(lw_bc_engine *engine, lw_bc_base *base, bool needs_values)
{
    if (!lw_bc_check_base(engine, base) || (base->pending && !lw_bc_flush(engine)))
        return false;
    base->is_discarded = false;
    base->is_lost &= needs_values;
    return lw_bc_check_values(base);
}

bool lw_bc_check_values(const lw_bc_base *base)
{
    return !base->is_lost ||
           lw_bc_fail("lost-values", "the batch that was to compute this array failed, so it "
                                     "has no values; compute it again");
}

void *lw_bc_share(lw_bc_engine *engine, lw_bc_base *base, lw_bc_side side, lw_bc_access access)
{
    if ((side != LW_BC_HOST && side != LW_BC_DEVICE) || access < LW_BC_READ || access > LW_BC_UPDATE) {
        lw_bc_fail("bad-access",
                   "lw_bc_share needs one of the values of lw_bc_side, and one of lw_bc_access");
        return NULL;
    }
    return make_current(engine, base, access != LW_BC_OVERWRITE)
               ? lw_bc_place(base, engine->device ? side : LW_BC_HOST, access)
               : NULL;
}

bool lw_bc_is_valid_on(const lw_bc_base *base, lw_bc_side side)
{
    return !base->engine->device || base->is_valid[side == LW_BC_DEVICE] ||
           !base->is_valid[side != LW_BC_DEVICE];
}

bool lw_bc_lend(lw_bc_engine *engine, lw_bc_base *base, lw_bc_loan *loan)
{
    if (!make_current(engine, base, true) || !memory_of(base, LW_BC_HOST) ||
        (engine->device && !memory_of(base, LW_BC_DEVICE)))
        return false;
    *loan = (lw_bc_loan){base->memory[LW_BC_HOST], base->memory[LW_BC_DEVICE], base->bytes,
                         base->is_valid[LW_BC_HOST], base->is_valid[LW_BC_DEVICE]};
    return true;
}

void lw_bc_take_back(lw_bc_base *base, bool is_valid_on_host, bool is_valid_on_device)
{
    base->is_valid[LW_BC_HOST] = is_valid_on_host && base->memory[LW_BC_HOST];
    base->is_valid[LW_BC_DEVICE] = is_valid_on_device && base->memory[LW_BC_DEVICE];
}
