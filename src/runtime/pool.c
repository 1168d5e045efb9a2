#include "pool.h"

#include "device.h"

enum {
    CHUNK_SIZE = 32 << 20,
    SHARED_LIMIT = CHUNK_SIZE / 4, /* a larger block gets a chunk of its own */
    SPARE_LIMIT = 8,
    JUNK = 0xF9,
};

typedef struct lw_chunk {
    char *base;
    size_t size, used, blocks;
    bool is_shared;
} lw_chunk;

lw_intervals lw_foreign_memory;

static LW_LIST(lw_chunk *) chunks;
static size_t bytes_held;

bool lw_is_foreign(lw_interval range)
{
    return lw_bytes_inside(&lw_foreign_memory, range) == lw_length(range);
}

/* Empty chunks are kept, because programs allocate and free the same sizes on every step. */
static void keep_spares(size_t most)
{
    size_t kept = 0, spares = 0;
    for (size_t k = 0; k < chunks.count; k++)
        spares += chunks.items[k]->blocks == 0;
    for (size_t k = 0; k < chunks.count; k++) {
        lw_chunk *chunk = chunks.items[k];
        if (chunk->blocks == 0 && spares > most) {
            spares--;
            bytes_held -= chunk->size;
            lw_device_free(chunk->base, chunk->size);
            lw_release(chunk);
        } else {
            chunks.items[kept++] = chunk;
        }
    }
    chunks.count = kept;
}

static lw_chunk *new_chunk(size_t size, bool is_shared)
{
    char *base = size <= lw_set.device_memory - bytes_held ? lw_device_allocate(size) : NULL;
    if (!base)
        return NULL;
    lw_chunk *chunk = lw_zeroed(sizeof *chunk);
    *chunk = (lw_chunk){.base = base, .size = size, .is_shared = is_shared};
    bytes_held += size;
    LW_APPEND(chunks, chunk);
    return chunk;
}

static lw_chunk *chunk_for(size_t size, size_t alignment)
{
    bool is_shared = size <= SHARED_LIMIT;
    for (size_t k = chunks.count; k-- > 0;) {
        lw_chunk *chunk = chunks.items[k];
        bool suits = is_shared ? chunk->is_shared : chunk->blocks == 0 && chunk->size / 2 <= size;
        if (suits && LW_ROUND_UP(chunk->used, alignment) + size <= chunk->size)
            return chunk;
    }
    keep_spares(SPARE_LIMIT);
    lw_chunk *chunk = new_chunk(is_shared ? CHUNK_SIZE : size, is_shared);
    if (chunk)
        return chunk;
    keep_spares(0);
    for (size_t less = CHUNK_SIZE / 2; less > size && is_shared && !chunk; less /= 2)
        chunk = new_chunk(less, true);
    return chunk ? chunk : new_chunk(size, is_shared);
}

bool lw_take_block(lw_block *block, size_t size, size_t phase)
{
    if (size > lw_set.device_memory)
        return false;
    size_t alignment = size < 1024 ? 16 : 256, padded = LW_ROUND_UP(LW_MAX(size + phase, 1), 16);
    lw_chunk *chunk = chunk_for(padded, alignment);
    if (!chunk)
        return false;
    char *aligned = chunk->base + LW_ROUND_UP(chunk->used, alignment);
    *block = (lw_block){aligned + phase, chunk->base + chunk->used, aligned + padded, chunk};
    chunk->used = (size_t)(block->end - chunk->base);
    chunk->blocks++;
    if (lw_device_is_emulated)
        lw_device_fill(aligned, JUNK, padded);
    return true;
}

void lw_return_block(lw_block *block)
{
    lw_chunk *chunk = block->chunk;
    if (!chunk)
        return;
    if (--chunk->blocks == 0)
        chunk->used = 0;
    else if (block->end == chunk->base + chunk->used)
        chunk->used = (size_t)(block->start - chunk->base);
    *block = (lw_block){0};
}
