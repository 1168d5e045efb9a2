#ifndef LW_UI_COMMANDS_COMMANDS_H
#define LW_UI_COMMANDS_COMMANDS_H

#include "ui/command.h"

extern const lw_command lw_browse_command; /* what runs when no command is named */
extern const lw_command lw_analyze_command;
extern const lw_command lw_explain_command;
extern const lw_command lw_learn_command;
extern const lw_command lw_apply_command;
extern const lw_command lw_decisions_command;
extern const lw_command lw_live_command;
extern const lw_command lw_port_command;
extern const lw_command lw_tune_command;
extern const lw_command lw_verify_command;
extern const lw_command lw_compare_command;
extern const lw_command lw_import_command;
extern const lw_command lw_runs_command;
extern const lw_command lw_graph_command;
extern const lw_command lw_kernels_command;
extern const lw_command lw_report_command;
extern const lw_command lw_profile_command;
extern const lw_command lw_bytecode_command;
extern const lw_command lw_calibrate_command;
extern const lw_command lw_check_command;
extern const lw_command lw_cells_command;
extern const lw_command lw_jupyter_command;
extern const lw_command lw_dump_command;

#endif
