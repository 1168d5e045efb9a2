/* What the files that shape grids share. */
#ifndef LW_GEOMETRY_H
#define LW_GEOMETRY_H

#include "run.h"

enum { WARP = 32, BLOCK = 256, THREADS_TO_FILL = 1 << 17 };
enum { PROCESSORS = 132 }; /* an H100's or H200's; on another GPU it costs only speed */

static const long most_blocks[3] = {1L << 30, 65535, 65535};

/* The least power of two that covers the extent, or `most`. */
static inline unsigned covering(long extent, unsigned most)
{
    unsigned threads = 1;
    while (threads < most && threads < extent)
        threads *= 2;
    return threads;
}

static inline unsigned blocks_along(int axis, long extent, unsigned threads)
{
    return (unsigned)LW_MIN((extent - 1) / threads + 1, most_blocks[axis]);
}

#endif
