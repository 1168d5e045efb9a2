/* Writing a results file, which is JSON in ASCII. Paths and arguments are bytes in no known encoding, so each
 * byte is written as the code point of the same number. */
#ifndef LW_CHECK_JSON_H
#define LW_CHECK_JSON_H

#include "trial.h"

typedef struct lw_json lw_json;

/* Starts the bench's results file with what was run, where and when. */
lw_json *lw_begin_results(const lw_bench *bench, const char *kind, int format);
/* Replaces the file, by renaming. */
void lw_end_results(lw_json *json);

/* `key` is null within a list. */
void lw_open_group(lw_json *json, const char *key, char bracket);
void lw_close_group(lw_json *json, char bracket);
void lw_put_text(lw_json *json, const char *key, const char *text);
void lw_put_number(lw_json *json, const char *key, double value);
void lw_put_flag(lw_json *json, const char *key, bool value);

#endif
