/* What the held program shares with the processes that run attempts: one launch, and an image of the device
 * memory that it uses. After this header stand its regions, its relocations, the image, and room for a second
 * image, which an attempt leaves its results in.
 *
 * An attempt's process gets other addresses from the device. So it moves each pointer, in the arguments and
 * in the image, as far as the region that it belongs to has moved. */
#ifndef LW_LIVE_SNAPSHOT_H
#define LW_LIVE_SNAPSHOT_H

#include "lw_graphs.h"

#include <stdint.h>

enum { LW_NO_REGION = -1, LW_MOST_LABELS = 64, LW_UNSET = 0xF9 };

typedef struct {
    uintptr_t address; /* in the held program */
    size_t size, offset;
} lw_region;

typedef struct {
    size_t offset; /* of a pointer, in the image */
    int region;
} lw_relocation;

/* For the message about a race. */
typedef struct {
    char name[64];
    size_t low, high; /* in the image */
    long origin;
} lw_label;

typedef struct {
    lw_kernel_launch launch; /* whose pointers mean nothing elsewhere; the geometry is the next attempt's */
    char where[256];
    /* For each word of the arguments: its region, and whether it is a pointer that only LW_CHECK passes. */
    int argument_regions[LW_MOST_ARGUMENT_BYTES / sizeof(uintptr_t)];
    bool is_for_checks[LW_MOST_ARGUMENT_BYTES / sizeof(uintptr_t)];
    lw_label labels[LW_MOST_LABELS];
    size_t label_count, region_count, relocation_count;
    size_t image_start, image_size;
} lw_snapshot;

static inline lw_region *lw_regions_of(lw_snapshot *snapshot)
{
    return (lw_region *)(snapshot + 1);
}

static inline lw_relocation *lw_relocations_of(lw_snapshot *snapshot)
{
    return (lw_relocation *)(lw_regions_of(snapshot) + snapshot->region_count);
}

static inline char *lw_image_before(lw_snapshot *snapshot)
{
    return (char *)snapshot + snapshot->image_start;
}

static inline char *lw_image_after(lw_snapshot *snapshot)
{
    return lw_image_before(snapshot) + snapshot->image_size;
}

#endif
