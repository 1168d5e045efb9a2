/* The views that show a session. Those of a loop are the detail pane's tabs. */
#ifndef LW_UI_SCREEN_VIEWS_H
#define LW_UI_SCREEN_VIEWS_H

#include "ui/screen/state.h"

/* views.c */
extern const lw_view lw_why_view, lw_data_view, lw_limits_view, lw_model_view, lw_registers_view;
extern const lw_view lw_lesson_view, lw_lessons_view, lw_glossary_view, lw_gain_view, lw_patch_view,
    lw_errors_view, lw_decisions_view, lw_targets_view;
/* forms.c */
extern const lw_view lw_options_view, lw_settings_view;
/* comparison.c */
extern const lw_view lw_comparison_view;
/* figures.c. A timeline's argument is a run's number, or nothing for the latest on a GPU. */
extern const lw_view lw_timeline_view, lw_roofline_view, lw_scaling_view, lw_calls_view, lw_dependences_view,
    lw_movement_view, lw_history_view;

/* Why there is no graph or chart to write to a file, or null. */
const char *lw_needs_figure(const lw_screen *screen);
void lw_start_exporting(lw_screen *screen);
/* In the history: marks the run under the cursor, or compares it with the marked one. */
void lw_compare_run(lw_screen *screen);
/* The latest run of these sources on a GPU, or null. If the store cannot be read, the page says so. */
const lw_run *lw_latest_gpu_run(lw_page *page, const lw_query *query);

#endif
