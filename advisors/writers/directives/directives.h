/* The targets that add directives to the user's own loops, and need no runtime of ours. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_DIRECTIVES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_DIRECTIVES_H

#include "advisors/writers/port.h"

extern const lw_target lw_openacc_target, lw_openmp_target, lw_threads_target;

#endif
