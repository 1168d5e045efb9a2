/* Arenas, and the strings, vectors and maps that live in them. Whatever dies together is allocated from one
 * arena and freed with it. Running out of memory ends the process, as it does in GLib. */
#ifndef LW_BASE_ARENA_H
#define LW_BASE_ARENA_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct lw_arena lw_arena;

lw_arena *lw_arena_new(void);
void lw_arena_free(lw_arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lw_arena, lw_arena_free)

/* Zeroed memory, aligned for any type. */
void *lw_alloc(lw_arena *arena, size_t size) __attribute__((returns_nonnull));
#define LW_NEW(arena, type) ((type *)lw_alloc(arena, sizeof(type)))
#define LW_NEW_ARRAY(arena, type, count) ((type *)lw_alloc(arena, sizeof(type) * (count)))

/* Hands `object` to the arena, which calls `destroy` on it when freed, newest first. Returns `object`. */
void *lw_arena_adopt(lw_arena *arena, void *object, GDestroyNotify destroy);

char *lw_strdup(lw_arena *arena, const char *text);
char *lw_format(lw_arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Hash tables that the arena owns, keyed by address and by text. They own neither keys nor values. */
GHashTable *lw_pointer_map(lw_arena *arena);
GHashTable *lw_string_map(lw_arena *arena);

/* A growing array. All zeros is an empty one. Pushing may move the items. */
#define LW_VEC(type)                                                                                         \
    struct {                                                                                                 \
        __typeof__(type) *items;                                                                             \
        size_t count, capacity;                                                                              \
    }

/* Appends the last argument, which is evaluated before the vector grows. */
#define LW_PUSH(arena, vec, ...)                                                                             \
    do {                                                                                                     \
        __typeof__(*(vec).items) lw_pushed_ = __VA_ARGS__;                                                   \
        (vec).items = lw_vec_reserve(arena, (vec).items, (vec).count, &(vec).capacity,                       \
                                     sizeof(__typeof__(lw_pushed_)[1]));                                     \
        (vec).items[(vec).count++] = lw_pushed_;                                                             \
    } while (0)

/* A loop in which `item` points at each element in turn. The vector must not grow meanwhile. */
#define LW_EACH(item, vec)                                                                                   \
    for (__typeof__(*(vec).items) *item = (vec).items; item && item < (vec).items + (vec).count; item++)

/* Returns storage that holds the first `count` of `items` and has room for one more. */
void *lw_vec_reserve(lw_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

typedef LW_VEC(const char *) lw_strings;
const char *lw_join(lw_arena *arena, const lw_strings *parts, const char *separator);

#endif
