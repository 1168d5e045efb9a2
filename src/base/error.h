/* Failure is a return value with a GError, whose message names the cause and a way forward. */
#ifndef LW_BASE_ERROR_H
#define LW_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets `*error`, unless `error` is null, and returns false. */
bool lw_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
