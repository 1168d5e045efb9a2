#include "ui/views/tier.h"

const char *lw_tier_name(lw_tier tier)
{
    static const char *const names[] = {"novice", "intermediate", "expert"};
    return names[tier];
}

bool lw_tier_named(const char *name, lw_tier *tier, GError **error)
{
    for (*tier = 0; *tier < LW_TIER_COUNT; ++*tier)
        if (name ? g_str_equal(name, lw_tier_name(*tier)) : *tier == LW_INTERMEDIATE)
            return true;
    return lw_fail(error, "there is no tier `%s`; choose novice, intermediate or expert", name);
}
