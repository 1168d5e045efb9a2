/* What the commands that read a C program share: INPUT, the tier, and the compiler's errors. */
#ifndef LW_UI_INPUT_H
#define LW_UI_INPUT_H

#include "session/session.h"
#include "ui/command.h"
#include "ui/views/tier.h"

/* lw_parse_options, with -p and --target, and with --tier unless `tier` is null. The first `skipped` operands
 * are the command's own, and stay in the call's words. */
bool lw_parse_input(lw_call *call, const GOptionEntry *entries, size_t skipped, lw_request *request,
                    lw_tier *tier, GError **error);

bool lw_names_input(const lw_request *request);

/* Takes the first of the request's paths, for a command whose options decide how many operands it has. */
const char *lw_take_operand(lw_request *request);

/* Opens a session, and prints the errors in the user's files to stderr. */
lw_session *lw_open_input(const lw_call *call, const lw_request *request, GError **error);
/* The same, and then says which stored decisions apply, what is wrong with them or with the store, and
 * where the verdicts and the program's own directives differ. */
lw_session *lw_open_aloud(const lw_call *call, const lw_request *request, GError **error);

/* The exit status of a command that did its work on whichever files were good. */
lw_exit lw_input_status(const lw_session *session);

#endif
