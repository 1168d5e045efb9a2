/* What the kinds of knob share with each other and with the planner. To add a knob, fill in an lw_knob_kind
 * and list it in settings.c. */
#ifndef LW_ADVISORS_SETTINGS_KNOBS_H
#define LW_ADVISORS_SETTINGS_KNOBS_H

#include "advisors/advice.h"
#include "advisors/planner.h"
#include "advisors/settings.h"

#define LW_KNOB_MAPPING "mapping"
#define LW_KNOB_BLOCK "block"
#define LW_KNOB_DATA "data"
#define LW_KNOB_SIZE "size:"
#define LW_MAPPING_BY_ONE "single"

/* A question about one loop of a finished plan. Answers go into `arena`. */
typedef struct {
    lw_arena *arena;
    lw_planner *planner;
    const lw_loop *loop;
    const lw_region *region; /* if the loop is one */
} lw_inquiry;

typedef struct {
    const char *lesson;
    bool is_fact;
    /* Appends the loop's knobs of this kind, with the value in force and why, and of each other value that
     * is worth showing only its text. */
    void (*list)(const lw_inquiry *about, lw_knobs *knobs);
    /* The meaning of a value, and its estimate or its refusal. The value may be any text. */
    lw_knob_value (*weigh)(const lw_inquiry *about, const char *name, const char *value);
} lw_knob_kind;

extern const lw_knob_kind lw_mapping_knob, lw_block_knob, lw_data_knob, lw_guard_knobs, lw_size_knobs,
    lw_switch_knobs, lw_extent_knobs, lw_distribution_knob;

/* ---- settings.c ---- */

/* The value that the plan was given; null if there is none. */
const char *lw_given(lw_planner *planner, const lw_loop *loop, const char *name);
void lw_offer(const lw_inquiry *about, lw_knob *knob, const char *value);
/* `name`, with "#2" and so on after it if it is in `taken`, to which it is added. */
const char *lw_distinct_name(lw_arena *arena, GHashTable *taken, const char *name);

/* ---- layouts.c: mappings as text ---- */

lw_attempt lw_try_mapping(lw_planner *planner, const lw_loop *loop, const char *value);
const char *lw_mapping_value(lw_arena *arena, lw_planner *planner, const lw_region *region);
/* Those that the planner weighs, and for each other loop of the nest the plainest, which is refused. */
lw_strings lw_mapping_values(lw_arena *arena, lw_planner *planner, const lw_loop *loop);

/* ---- threads.c ---- */

lw_attempt lw_try_block(lw_planner *planner, const lw_attempt *mapped, const char *value);
/* The loop as its settings map it, leaving out those that are illegal. Sets the weighing's `is_tuned`. */
const lw_attempt *lw_attempt_as_set(lw_planner *planner, lw_weighing *weighing);
/* Why no setting can make a region of the loop; null if one can. */
const char *lw_obstacle_to_region(const lw_inquiry *about);

/* ---- optimisations.c ---- */

bool lw_is_switch(const lw_setting *setting);
bool lw_is_on_in_vain(const lw_plan *plan, const lw_setting *setting);
/* False if the optimisation is switched off for the loop, or for one around it. Sets `*is_wished` if it is
 * on. */
bool lw_heeds_switch(lw_planner *planner, const lw_loop *loop, const char *name, bool *is_wished);
bool lw_is_wished_for(lw_planner *planner, const lw_loop *loop, const char *name);
/* As lw_heeds_switch, for all that the kernel has. */
bool lw_heeds_switches(lw_planner *planner, const lw_loop *loop, const lw_kernel *kernel, bool *is_wished);
/* Appends a piece of advice for each optimisation that the region has. It may be null. */
void lw_advise_of_optimisations(lw_arena *arena, const lw_region *region, lw_advices *advices);

/* ---- data.c ---- */

/* Notes a data setting in the planner, before the first pass. False if it means nothing for the loop. */
bool lw_note_data_setting(lw_planner *planner, const lw_loop *loop, const char *value);

/* ---- facts.c ---- */

bool lw_is_size(const lw_setting *setting);
void lw_give_size(lw_costs *costs, const lw_setting *setting); /* ignores any other setting */
/* Moves the guards that the user has vouched for to the region's `assumed`. */
void lw_assume_guards(lw_planner *planner, lw_region *region);

/* ---- extents.c, distribution.c: what the user's settings add to a region ---- */

void lw_assume_extents(lw_planner *planner, lw_region *region);
unsigned lw_distributed_axes(lw_planner *planner, const lw_region *region);

/* ---- refutation.c ---- */

/* A sentence that names a call for which the guard fails; null if none is known. */
const char *lw_refute_guard(lw_arena *arena, lw_program_facts *whole, const lw_loop *loop,
                            const lw_guard *guard);

#endif
