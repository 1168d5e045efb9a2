#include "analyses/loops/reuse.h"

#include "analyses/loops/publish.h"

/* A stencil with no centre reads each row again two iterations later. */
enum { FURTHEST_REUSE = 2 };

static const lw_term *address_of(const lw_touch *touch)
{
    return lw_term_add(touch->base->term, touch->offset);
}

double lw_share_of_loads_reused(const lw_loop *root, const lw_loop *inner)
{
    const lw_nest *nest = lw_nest_of(root);
    const lw_level *level = lw_level_of(nest, inner->stmt);
    if (!level)
        return 0;
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    LW_EACH(touch, nest->listed)
        if ((*touch)->base && !(*touch)->is_write && address_of(*touch)->depth >= level->depth)
            g_hash_table_add(addresses, (void *)address_of(*touch));
    double reused = 0;
    GHashTableIter each;
    void *address = NULL;
    g_hash_table_iter_init(&each, addresses);
    while (g_hash_table_iter_next(&each, &address, NULL)) {
        bool is_reused = false;
        for (int ahead = 1; ahead <= FURTHEST_REUSE; ahead++) {
            const lw_term *next =
                lw_term_substitute(address, level->counter, lw_term_plus(level->counter, ahead));
            is_reused |= next != address && g_hash_table_contains(addresses, next);
        }
        reused += is_reused;
    }
    return reused / MAX(g_hash_table_size(addresses), 1);
}
