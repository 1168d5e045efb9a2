#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <string.h>

enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20 };

typedef struct {
    void *object;
    GDestroyNotify destroy;
} adopted;

struct lw_arena {
    GArray *owned; /* of adopted; the blocks are among them */
    char *next;
    size_t room, block_size;
};

lw_arena *lw_arena_new(void)
{
    lw_arena *arena = g_new0(lw_arena, 1);
    arena->owned = g_array_new(FALSE, FALSE, sizeof(adopted));
    arena->block_size = FIRST_BLOCK;
    return arena;
}

void lw_arena_free(lw_arena *arena)
{
    if (!arena)
        return;
    for (size_t i = arena->owned->len; i-- > 0;) {
        adopted *each = &g_array_index(arena->owned, adopted, i);
        each->destroy(each->object);
    }
    g_array_free(arena->owned, TRUE);
    g_free(arena);
}

void *lw_arena_adopt(lw_arena *arena, void *object, GDestroyNotify destroy)
{
    adopted entry = {object, destroy};
    if (object)
        g_array_append_val(arena->owned, entry);
    return object;
}

void *lw_alloc(lw_arena *arena, size_t size)
{
    size = (MAX(size, 1) + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (size > arena->block_size / 4)
        return lw_arena_adopt(arena, g_malloc0(size), g_free);
    if (size > arena->room) {
        arena->block_size = MIN(2 * arena->block_size, (size_t)LARGEST_BLOCK);
        arena->next = lw_arena_adopt(arena, g_malloc0(arena->block_size), g_free);
        arena->room = arena->block_size;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

char *lw_strdup(lw_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(lw_alloc(arena, size), text, size);
}

char *lw_format(lw_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return lw_strdup(arena, text);
}

GHashTable *lw_pointer_map(lw_arena *arena)
{
    return lw_arena_adopt(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

GHashTable *lw_string_map(lw_arena *arena)
{
    return lw_arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal),
                          (GDestroyNotify)g_hash_table_unref);
}

void *lw_vec_reserve(lw_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, 4);
    void *larger = lw_alloc(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

const char *lw_join(lw_arena *arena, const lw_strings *parts, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < parts->count; i++)
        g_string_append_printf(out, "%s%s", i ? separator : "", parts->items[i]);
    return lw_arena_adopt(arena, g_string_free(out, false), g_free);
}
