/* --help, the man page and the shells' completions. All are made from the commands themselves, so that none
 * can fall behind them. In a list of commands, the one with no name is first. */
#ifndef LW_UI_MANUAL_MANUAL_H
#define LW_UI_MANUAL_MANUAL_H

#include "ui/command.h"

void lw_print_overview(lw_arena *arena, const lw_commands *commands);
void lw_print_help(lw_arena *arena, const lw_command *command, const lw_options *options);
void lw_print_man_page(lw_arena *arena, const lw_commands *commands);

/* `words` follow "loopwright", and the last is the one being typed. Prints a line for each thing that could
 * stand there, whatever has been typed of it: WORD, a tab and what it means; or ":files", ":folders" or
 * ":sources" (C files and folders). No plug-in is loaded. */
void lw_print_completions(lw_arena *arena, const lw_commands *commands, const lw_strings *words);

#endif
