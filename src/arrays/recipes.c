/* The cache of recipes: in memory by their outlines, and on the disk beside the kernels that they name. */
#include "arrays/engine.h"

#include <jansson.h>
#include <string.h>

enum { MOST_RECIPES = 1024 };

/* ---- On the disk ---- */

#define STEP_FORMAT "{s:s, s:o, s:o, s:o, s:i, s:s}"
#define SOURCE_FORMAT "[iiiIbbs]"

static json_t *packed_step(const lw_bc_step *step)
{
    json_t *sources = json_array();
    LW_EACH(each, step->sources)
        json_array_append_new(sources, json_pack(SOURCE_FORMAT, each->kind, each->number, each->part,
                                                 (json_int_t)each->value.integer, each->is_read,
                                                 each->is_written, each->name));
    return json_pack(STEP_FORMAT, "kernel", step->kernel->name, "sources", sources, "tasks",
                     lw_bc_pack_numbers(&step->tasks), "last_uses", lw_bc_pack_numbers(&step->last_uses),
                     "rival", (int)step->rival, "why_apart", step->why_apart ? step->why_apart : "");
}

static void write_recipe(lw_bc_library *library, const char *name, const lw_bc_recipe *recipe)
{
    json_t *steps = json_array();
    LW_EACH(step, recipe->steps)
        json_array_append_new(steps, packed_step(step));
    lw_bc_write_record(library, name,
                       json_pack("{s:i, s:o}", "cell_bytes", recipe->cell_bytes, "steps", steps));
}

static bool read_source(lw_arena *arena, json_t *packed, lw_bc_step *step)
{
    int kind = 0, number = 0, part = 0, is_read = 0, is_written = 0;
    json_int_t value = 0;
    const char *name = NULL;
    if (json_unpack(packed, SOURCE_FORMAT, &kind, &number, &part, &value, &is_read, &is_written, &name))
        return false;
    LW_PUSH(arena, step->sources,
            (lw_bc_source){(lw_bc_source_kind)kind,
                           number,
                           part,
                           {.integer = value},
                           is_read,
                           is_written,
                           lw_strdup(arena, name)});
    return true;
}

static bool read_step(lw_bc_library *library, json_t *packed, lw_bc_recipe *recipe)
{
    lw_arena *arena = recipe->arena;
    json_t *sources = NULL, *tasks = NULL, *last_uses = NULL;
    const char *kernel = NULL, *why = NULL;
    int rival = 0;
    if (json_unpack(packed, STEP_FORMAT, "kernel", &kernel, "sources", &sources, "tasks", &tasks, "last_uses",
                    &last_uses, "rival", &rival, "why_apart", &why))
        return false;
    lw_bc_step step = {.kernel = lw_bc_find_kernel(library, kernel),
                       .tasks = lw_bc_unpack_numbers(arena, tasks),
                       .last_uses = lw_bc_unpack_numbers(arena, last_uses),
                       .rival = (size_t)rival,
                       .why_apart = *why ? lw_strdup(arena, why) : NULL};
    for (size_t i = 0; i < json_array_size(sources); i++)
        if (!read_source(arena, json_array_get(sources, i), &step))
            return false;
    LW_PUSH(arena, recipe->steps, step);
    return step.kernel != NULL;
}

static bool read_recipe(lw_bc_library *library, const char *name, lw_bc_recipe *recipe)
{
    json_auto_t *record = lw_bc_read_record(library, name);
    json_t *steps = NULL;
    bool is_read = json_unpack(record, "{s:i, s:o}", "cell_bytes", &recipe->cell_bytes, "steps", &steps) == 0;
    for (size_t i = 0; is_read && i < json_array_size(steps); i++)
        is_read = read_step(library, json_array_get(steps, i), recipe);
    if (!is_read)
        recipe->steps.count = 0;
    return is_read;
}

static bool read_or_make(lw_bc_engine *engine, const lw_bc_outline *outline, lw_bc_recipe *recipe)
{
    g_autofree char *key = g_base64_encode(engine->key->data, engine->key->len);
    const char *name = lw_bc_name_record(recipe->arena, &engine->library, outline->side, key);
    if (read_recipe(&engine->library, name, recipe))
        return true;
    if (!lw_bc_make_recipe(engine, outline, recipe))
        return false;
    write_recipe(&engine->library, name, recipe);
    return true;
}

/* ---- In memory ---- */

static guint hash_key(const void *pointer)
{
    const GByteArray *key = pointer;
    uint64_t hash = 0, word = 0;
    for (size_t i = 0; i + sizeof word <= key->len; i += sizeof word) {
        memcpy(&word, key->data + i, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return (guint)(hash >> 32);
}

static gboolean same_key(const void *left, const void *right)
{
    const GByteArray *a = left, *b = right;
    return a->len == b->len && memcmp(a->data, b->data, a->len) == 0;
}

static void free_recipe(void *recipe)
{
    lw_arena_free(((lw_bc_recipe *)recipe)->arena);
}

GHashTable *lw_bc_new_recipes(void)
{
    return g_hash_table_new_full(hash_key, same_key, (GDestroyNotify)g_byte_array_unref, free_recipe);
}

const lw_bc_recipe *lw_bc_recipe_for(lw_bc_engine *engine, const lw_bc_outline *outline)
{
    lw_bc_write_key(outline, engine->key);
    lw_bc_recipe *recipe = g_hash_table_lookup(engine->recipes, engine->key);
    engine->was_cached = true;
    if (recipe)
        return recipe;
    double start = lw_bc_now();
    uint64_t compilations = engine->counters.compilations;
    lw_arena *arena = lw_arena_new();
    recipe = LW_NEW(arena, lw_bc_recipe);
    recipe->arena = arena;
    if (!read_or_make(engine, outline, recipe)) {
        lw_arena_free(arena);
        return NULL;
    }
    /* The device may still have times to report to the old steps. */
    if (g_hash_table_size(engine->recipes) >= MOST_RECIPES && (!engine->device || engine->device->wait()))
        g_hash_table_remove_all(engine->recipes);
    g_hash_table_insert(engine->recipes,
                        g_byte_array_append(g_byte_array_new(), engine->key->data, engine->key->len), recipe);
    engine->was_cached = engine->counters.compilations == compilations;
    engine->compiling_seconds += lw_bc_now() - start;
    return recipe;
}
