/* The ranks of the job: joining it, waiting for each other, and leaving it. */
#ifndef LW_RANKS_WORLD_H
#define LW_RANKS_WORLD_H

#include "intervals.h"

#include <mpi.h>

typedef struct {
    int rank, size;
    bool is_open;             /* MPI may be called */
    bool takes_device_memory; /* as a message's buffer */
} lw_world_state;
extern lw_world_state lw_world;

/* What this rank has done. All are doubles, so that they travel as an array. */
typedef struct {
    double seconds, transfer_seconds, wait_seconds;
    double bytes_sent, messages; /* of halos */
    double bytes_gathered;       /* that it gave every host */
    double device_bytes, host_bytes;
} lw_rank_figures;
extern lw_rank_figures lw_figures;

/* All ranks count each exchange, whether or not they take part. Returns a tag for its messages. */
int lw_begin_step(void);
/* Ends the job if a rank that this one needs has left. */
void lw_await(MPI_Request *requests, size_t count);

void lw_broadcast(void *bytes, size_t size, int root);
/* The same for several pieces, each `shift` bytes from where the set has it. */
void lw_broadcast_set(const lw_intervals *pieces, uintptr_t shift, int root);
void lw_combine_all(void *values, int count, MPI_Datatype type, MPI_Op operation);

enum { LW_LONGEST_MESSAGE = 1 << 30 }; /* MPI counts in ints */

/* In once.c: from now on only the first rank reads and writes the standard streams. */
void lw_share_streams(void);
/* In runs.c. */
void lw_hook_ranks(void);

#endif
