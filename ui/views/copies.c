#include "ui/views/copies.h"

#include "advisors/wording.h"
#include "ui/text.h"
#include "ui/views/history.h"

const char *lw_times_text(lw_arena *arena, double times)
{
    if (times == 0)
        return "not reached";
    return times < 1.5 ? "once" : lw_format(arena, "up to %s times", lw_count_text(arena, times));
}

const char *lw_copies_text(lw_arena *arena, const lw_run *run, const char *site)
{
    if (!run)
        return NULL;
    double up = 0, down = 0;
    LW_EACH(total, run->totals)
        if (g_str_equal(total->site, site) && g_str_equal(total->kind, "copy")) {
            up += g_str_equal(total->name, "h2d") ? total->bytes : 0;
            down += g_str_equal(total->name, "d2h") ? total->bytes : 0;
        }
    LW_EACH(region, run->regions)
        if (!run->totals.count && g_str_equal(region->site, site)) {
            up = region->bytes_up;
            down = region->bytes_down;
        }
    lw_strings parts = {0};
    if (up > 0)
        LW_PUSH(arena, parts, lw_format(arena, "%s up", lw_bytes_text(arena, up)));
    if (down > 0)
        LW_PUSH(arena, parts, lw_format(arena, "%s down", lw_bytes_text(arena, down)));
    return parts.count ? lw_join(arena, &parts, ", ") : NULL;
}

bool lw_stayed_on_host(const lw_run *run, const lw_loop *loop)
{
    const lw_run_region *region = run ? lw_region_in_run(run, loop->id) : NULL;
    return region && region->fallbacks > 0 && region->device_runs == 0;
}

const char *lw_other_copies_text(lw_arena *arena, const lw_run *run, const lw_movement *movement)
{
    if (!run)
        return NULL;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(region, run->regions)
        g_hash_table_add(known, (void *)region->site);
    LW_EACH(data, movement->data)
        LW_EACH(touch, data->hosts)
            g_hash_table_add(known, (void *)touch->site);
    lw_strings parts = {0};
    LW_EACH(total, run->totals) {
        const char *copies =
            g_hash_table_add(known, (void *)total->site) ? lw_copies_text(arena, run, total->site) : NULL;
        bool is_clock = false;
        LW_EACH(site, movement->clocks)
            is_clock |= g_str_equal(*site, total->site);
        if (copies)
            LW_PUSH(arena, parts,
                    lw_format(arena, "%s at %s%s", copies,
                              g_str_equal(total->site, "-") ? "no one line" : total->site,
                              is_clock ? ", before it read the clock" : ""));
    }
    return parts.count ? lw_format(arena, "The run also copied %s.", lw_join(arena, &parts, "; ")) : NULL;
}

const char *lw_copies_source(lw_arena *arena, const lw_run *run)
{
    if (!run)
        return lw_format(arena, "Sizes and counts are estimates. %s", lw_how_to_measure);
    return lw_format(arena,
                     "What is marked as measured is from run %" G_GINT64_FORMAT
                     ", on %s. Other sizes and counts are estimates.",
                     run->number, run->device);
}
