#include "ui/screen/listing.h"

#include "rewrite/edits.h"
#include "ui/screen/highlight.h"
#include "ui/text.h"

struct lw_listings {
    lw_arena *arena;
    GHashTable *by_file;
};

lw_listings *lw_new_listings(void)
{
    lw_listings *listings = g_atomic_rc_box_new(lw_listings);
    listings->arena = lw_arena_new();
    listings->by_file = lw_pointer_map(listings->arena);
    return listings;
}

lw_listings *lw_hold_listings(lw_listings *listings)
{
    return g_atomic_rc_box_acquire(listings);
}

static void free_contents(void *listings)
{
    lw_arena_free(((lw_listings *)listings)->arena);
}

void lw_release_listings(void *listings)
{
    g_atomic_rc_box_release_full(listings, free_contents);
}

static void split_lines(lw_arena *arena, lw_listing *listing, uint32_t begin, uint32_t size)
{
    const char *text = listing->text;
    while (begin < size) {
        uint32_t end = begin;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        LW_PUSH(arena, listing->lines, (lw_source_line){begin, end});
        begin = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
}

const lw_listing *lw_listing_of(lw_listings *listings, const lw_file *file)
{
    lw_listing *listing = g_hash_table_lookup(listings->by_file, file);
    if (listing)
        return listing;
    lw_arena *arena = listings->arena;
    g_autofree char *name = g_path_get_basename(file->path);
    listing = LW_NEW(arena, lw_listing);
    listing->path = lw_strdup(arena, file->path);
    listing->name = lw_printable_line(arena, g_strdelimit(name, "\n", ' '), -1);
    if (file->text) {
        listing->text = lw_arena_adopt(arena, g_memdup2(file->text, file->size), g_free);
        listing->styles = lw_highlight(arena, file->text, file->size);
        split_lines(arena, listing, lw_text_start(file), file->size);
    }
    g_hash_table_insert(listings->by_file, (void *)file, listing);
    return listing;
}
