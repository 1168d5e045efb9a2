/* How long work tells where it is, and learns that it is no longer wanted. */
#ifndef LW_BASE_PROGRESS_H
#define LW_BASE_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

/* All zeros is nobody. */
typedef struct {
    /* Called often, on the working thread. `activity` is a string literal, and `total` is 0 if its steps are
     * not counted. False cancels the work. */
    bool (*report)(const char *activity, size_t done, size_t total, void *data);
    void *data;
} lw_progress;

/* Whether to go on. `progress` may be null. */
static inline bool lw_proceed(const lw_progress *progress, const char *activity, size_t done, size_t total)
{
    return !progress || !progress->report || progress->report(activity, done, total, progress->data);
}

#endif
