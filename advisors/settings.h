/* What an expert may set on a loop. Each knob describes itself, and its values are text, so a UI that lists
 * lw_knobs_of and hands back an lw_setting needs to know none of them. docs/settings.md lists today's. */
#ifndef LW_ADVISORS_SETTINGS_H
#define LW_ADVISORS_SETTINGS_H

#include "advisors/plan.h"

/* Every knob takes this value, which hands the choice back to loopwright. */
#define LW_AUTOMATIC "auto"

typedef struct {
    const char *value;   /* "grid:j,i" */
    const char *meaning; /* a phrase */
    bool is_current;
    /* Estimated, never measured: the loop's kernels and transfers over one run of the program. 0 if the value
     * is refused, or if the model does not tell it from the others. */
    double seconds;
    const char *refusal;       /* sentences, with the witness in them; null if it may be chosen */
    const lw_witness *witness; /* if the refusal is a dependence */
} lw_knob_value;

typedef struct {
    const char *name; /* "mapping", "size:n". It has no spaces, and survives edits elsewhere in the file. */
    const char *meaning; /* one line */
    const char *lesson;
    const char *value; /* the one in force, spelt out even if loopwright chose it */
    const char *why;   /* a sentence */
    bool is_set;       /* by the user */
    bool is_fact;      /* setting it is the user's word about the program, and no choice about the port */
    /* If values beyond those listed may be typed: their form, "THREADS or XxY". Else null. */
    const char *form;
    LW_VEC(lw_knob_value) values; /* LW_AUTOMATIC is first */
} lw_knob;
typedef LW_VEC(lw_knob) lw_knobs;

/* The knobs of one loop as `plan` stands. Every loop has the first, its mapping. */
lw_knobs lw_knobs_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop);

/* Whether `setting` may join the settings of `plan`. The error has the witness, or the limit that is broken,
 * or the names that the loop has. */
bool lw_check_setting(const lw_plan *plan, lw_setting setting, GError **error);
/* A copy of `settings` in which `setting` takes the place of any of its loop and name. LW_AUTOMATIC only
 * removes. The strings are copied. */
lw_settings lw_with_setting(lw_arena *arena, const lw_settings *settings, lw_setting setting);
/* From "name=value". */
bool lw_parse_setting(lw_arena *arena, const lw_loop *loop, const char *text, lw_setting *setting,
                      GError **error);

/* What a plan made of one of the settings that it was given. */
typedef struct {
    lw_setting setting;
    bool is_fact;
    const char *lesson;
    const char *message; /* a sentence on its effect, or on why it has none */
    bool is_in_force;    /* not if it has become illegal, or its loop is not ported */
} lw_setting_effect;
typedef LW_VEC(lw_setting_effect) lw_setting_effects;

/* One for each of the settings, in order. */
lw_setting_effects lw_effects_of_settings(lw_arena *arena, const lw_plan *plan);

#endif
