/* The shape of a pass of sweeps, for lw_sweeps.glsl and for its launcher in lw_sweeps.hpp. Each fits 32 KiB of
 * shared memory with doubles. */

/* The sweeps in a pass; an odd number. */
#define LW_PASS_DEPTH(rank, reach, has_corners) (rank == 2 && reach == 1 && !has_corners ? 7 : 3)
/* A group's threads along a row, and across the rows. */
#define LW_PASS_THREADS_X(rank) (rank == 3 ? 32 : 256)
#define LW_PASS_THREADS_Y(rank) (rank == 3 ? 8 : 1)
/* A thread's cells of a layer, in neighbouring rows. */
#define LW_PASS_OWN(rank) (rank == 3 ? 3 : 1)
