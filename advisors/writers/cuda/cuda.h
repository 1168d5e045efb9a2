/* The CUDA target. docs/ports.md describes what it writes. */
#ifndef LW_ADVISORS_WRITERS_CUDA_CUDA_H
#define LW_ADVISORS_WRITERS_CUDA_CUDA_H

#include "advisors/writers/port.h"

extern const lw_target lw_cuda_target;

#endif
