/* The scratch folder, in which programs run so that they never write to the user's files.
 *
 * Its `root` stands for /, and holds a copy of the working folder at that folder's own absolute path. Only
 * what is small and near the top is copied. The preloaded library supplies the rest when the program asks for
 * it, and turns writes to any other place into the root too. */
#ifndef LW_CHECK_SCRATCH_H
#define LW_CHECK_SCRATCH_H

#include "support.h"

#include <time.h>

typedef struct {
    const char *base; /* holds all else, and is removed when the process exits */
    const char *root;
    const char *working_folder; /* the user's, canonical */
    const char *copy;           /* of the working folder */
    time_t filled_at;           /* every copied file is older than this */
} lw_scratch;

lw_scratch *lw_open_scratch(const char *working_folder);
/* Makes a fresh root. The folder `left_out`, if it is within the working folder, is not copied. */
void lw_fill_scratch(lw_scratch *scratch, const char *left_out);
/* Moves the root to `destination`. Returns the files that were written, as sorted absolute paths within it.
 */
lw_words lw_collect_scratch(const lw_scratch *scratch, const char *destination);
size_t lw_scratch_room(const lw_scratch *scratch);

/* Copies from where an open file stands to its end. */
void lw_copy_to(int source, const char *path);
/* Does nothing if there is no such file, or if `destination` is null. */
void lw_copy_out(const char *path, const char *destination);
void lw_remove_folder(const char *path);

#endif
