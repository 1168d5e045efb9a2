/* What was parsed before, kept for as long as all that it was made from stays the same. */
#ifndef LW_FRONT_CACHE_H
#define LW_FRONT_CACHE_H

#include "front/jobs.h"

/* Gives each job the image that it had before, if that still holds. `cache` may be null, here and below. */
void lw_recall_images(lw_unit_cache *cache, lw_jobs *jobs);
/* `image` is what was read from the job's bytes, and has not been linked. */
void lw_remember_image(lw_unit_cache *cache, const lw_job *job, const lw_image *image);

/* lw_record_make, which is not run again while only the text of C files and headers has changed. */
bool lw_recall_make(const lw_input *input, lw_arena *arena, const char *folder, lw_jobs *entries,
                    lw_strings *link_flags, GError **error);

#endif
