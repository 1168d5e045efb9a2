#ifndef LW_UI_CLI_H
#define LW_UI_CLI_H

/* Runs one command line, and returns the exit status. */
int lw_main(int argc, char **argv);

#endif
