/* Finds the block of the heap that a pointer lies inside, for the data clauses of an array that does not
 * start its block. Each allocation that such a pointer may come from stands within LW_NOTED. */
#ifndef LW_BLOCKS_H
#define LW_BLOCKS_H

extern __SIZE_TYPE__ malloc_usable_size(void *block);

typedef struct lw_block {
    char *start, *end;
    struct lw_block *older;
} lw_block;

__attribute__((weak)) lw_block *lw_newest_block; /* one for all the files */

static __inline__ void *lw_note_block(void *start)
{
    lw_block *block = (lw_block *)__builtin_malloc(sizeof *block);
    if (!block)
        __builtin_abort();
    block->start = block->end = (char *)start;
    if (start)
        block->end += malloc_usable_size(start);
    block->older = lw_newest_block;
    lw_newest_block = block;
    return start;
}

/* A live block is newer than any freed one whose place it has taken, so none need be forgotten. */
static __inline__ lw_block lw_block_of(const void *pointer)
{
    const char *at = (const char *)pointer;
    const lw_block *block, none = {0, 0, 0};
    for (block = lw_newest_block; block; block = block->older)
        if (block->start <= at && at <= block->end)
            return *block;
    if (pointer)
        __builtin_abort(); /* it lies outside its block, or its allocation lacks LW_NOTED */
    return none;
}

#define LW_NOTED(call) ((__typeof__(call))lw_note_block(call))

/* The block's first element, the one past its last, and their number, as subscripts of p. */
#define LW_FIRST(p) ((lw_block_of(p).start - (const char *)(p)) / (long)sizeof *(p))
#define LW_END(p) ((lw_block_of(p).end - (const char *)(p)) / (long)sizeof *(p))
#define LW_COUNT(p) (LW_END(p) - LW_FIRST(p))

#endif
