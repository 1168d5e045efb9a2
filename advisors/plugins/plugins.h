/* Plug-ins, as the rest of loopwright sees them. A plug-in's code runs only in a child process, and all that
 * comes back is text: lessons, facts and advice. So it can change no verdict, no plan and no port. */
#ifndef LW_ADVISORS_PLUGINS_PLUGINS_H
#define LW_ADVISORS_PLUGINS_PLUGINS_H

#include "advisors/advice.h"

typedef struct lw_plugins lw_plugins;
typedef struct lw_plugin_findings lw_plugin_findings;

/* Learns what the files offer, and adds their lessons to the process's. `paths` ends with a null. Null on
 * failure. */
const lw_plugins *lw_load_plugins(lw_arena *arena, char *const *paths, GError **error);

/* Runs the plug-ins, in order, on each loop of the plan. What they find is about the loops, and so holds for
 * any plan of those loops. `plugins` may be null. Null on failure. */
const lw_plugin_findings *lw_run_plugins(lw_arena *arena, const lw_plugins *plugins, const lw_plan *plan,
                                         GError **error);

typedef struct {
    const char *plugin, *name, *value;
} lw_plugin_fact;
typedef LW_VEC(lw_plugin_fact) lw_plugin_facts;

/* In both, `findings` may be null. Each message says which plug-in it is from. */
lw_advices lw_plugin_advice_on(const lw_plugin_findings *findings, const lw_loop *loop);
lw_plugin_facts lw_plugin_facts_on(const lw_plugin_findings *findings, const lw_loop *loop);

#endif
