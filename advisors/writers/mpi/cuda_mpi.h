/* The target for several GPUs. docs/mpi.md describes what it writes. */
#ifndef LW_ADVISORS_WRITERS_MPI_CUDA_MPI_H
#define LW_ADVISORS_WRITERS_MPI_CUDA_MPI_H

#include "advisors/writers/port.h"

extern const lw_target lw_mpi_target;

#endif
