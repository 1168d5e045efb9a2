/* Child processes that run a library which may crash or hang. */
#ifndef LW_BASE_CHILD_H
#define LW_BASE_CHILD_H

#include <stdbool.h>

/* To be called just after fork. The child drops its parent's signal handlers, and ends with its parent. */
void lw_leave_parent(void);
/* The same, and it also ends after `seconds` of processor time. */
void lw_enter_child(double seconds);
/* Whether a status from waitpid says that it came to that limit. */
bool lw_ran_out_of_time(int status);

#endif
