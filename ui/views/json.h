/* What a session found, for programs. docs/commands.md gives the format. */
#ifndef LW_UI_VIEWS_JSON_H
#define LW_UI_VIEWS_JSON_H

#include "session/session.h"

#include <jansson.h>
#include <stdio.h>

void lw_print_json(FILE *stream, const lw_session *session);

/* A string of any bytes, or for a null pointer null. */
json_t *lw_json_text(const char *bytes);

#endif
