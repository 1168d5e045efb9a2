/* How much a view says, and in which words. */
#ifndef LW_UI_VIEWS_TIER_H
#define LW_UI_VIEWS_TIER_H

#include "base/error.h"

typedef enum { LW_NOVICE, LW_INTERMEDIATE, LW_EXPERT, LW_TIER_COUNT } lw_tier;

const char *lw_tier_name(lw_tier tier);
/* A null name gives the default tier. */
bool lw_tier_named(const char *name, lw_tier *tier, GError **error);

#endif
