/* What a command of the command line is made of. Each has a file under ui/commands, and a row in the table in
 * ui/cli.c and in the one in ui/manual/guide.c. Results go to stdout; progress and errors go to stderr. */
#ifndef LW_UI_COMMAND_H
#define LW_UI_COMMAND_H

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    LW_EXIT_DONE = 0,
    LW_EXIT_DIFFERENT = 1, /* the results differ, or a directive is wrong */
    LW_EXIT_BAD_INPUT = 2, /* or bad usage */
    LW_EXIT_NO_KERNEL = 3, /* the results are the same, but no kernel ran */
} lw_exit;

typedef struct lw_call lw_call;
typedef LW_VEC(GOptionEntry) lw_options;

typedef struct {
    const char *name;
    const char *operands; /* "DIR [-- ARGS...]" */
    const char *summary;  /* one line, in lower case, with no full stop */
    /* It calls lw_parse_options before it does anything else, and returns if that fails. If it sets `*error`,
     * that is printed, and the exit status is the one returned. */
    lw_exit (*run)(lw_call *call, GError **error);
} lw_command;
typedef LW_VEC(const lw_command *) lw_commands;

/* One use of a command. */
struct lw_call {
    lw_arena *arena; /* freed when the command returns */
    const lw_command *command;
    lw_strings words;    /* between the command's name and `--`; lw_parse_options leaves only the operands */
    lw_strings trailing; /* after `--` */
    bool has_trailing;   /* there was a `--`, even with nothing after it */
    const char *store;   /* the store's folder, which may not exist yet; set by lw_parse_options */
    lw_options *listing; /* if not null, lw_parse_options only lists the options here, and fails */
};

/* Where a command's name would stand among the words after "loopwright": first, or after a --store. */
size_t lw_command_position(const lw_strings *words);
const lw_command *lw_command_named(const lw_commands *commands, const char *name); /* may be null */
/* The word at `skipped`, if there is one, is the command's name. */
lw_call lw_make_call(lw_arena *arena, const lw_command *command, const lw_strings *words, size_t skipped);

/* "loopwright port", or "loopwright" alone for the command that has no name. */
const char *lw_command_title(lw_arena *arena, const lw_command *command);
/* Its operands, split where " | " parts one way of using it from another. */
lw_strings lw_command_forms(lw_arena *arena, const lw_command *command);
bool lw_takes_input(const lw_command *command);
/* A command's options, but for where their values go. */
lw_options lw_command_options(lw_arena *arena, const lw_command *command);
/* The one that "-o", "--output" or "--output=DIR" means, or null. */
const GOptionEntry *lw_option_named(const lw_options *options, const char *word);

/* Takes `entries` (which may be null) and --store out of the call's words, and answers --help by ending the
 * process. The caller frees what the entries receive. Take text as G_OPTION_ARG_FILENAME, which keeps bytes.
 */
bool lw_parse_options(lw_call *call, const GOptionEntry *entries, GError **error);

/* Sets `*error` to the message and the command's usage line, and returns LW_EXIT_BAD_INPUT. */
lw_exit lw_usage_error(const lw_call *call, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
