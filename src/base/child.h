/* Child processes, which run code that may crash or hang. */
#ifndef LW_BASE_CHILD_H
#define LW_BASE_CHILD_H

#include "base/arena.h"

/* To be called just after fork. The child drops its parent's signal handlers, and ends with its parent. */
void lw_leave_parent(void);
/* The same, and it also ends after `seconds` of processor time. */
void lw_enter_child(double seconds);
/* Whether a status from waitpid says that it came to that limit. */
bool lw_ran_out_of_time(int status);

enum { LW_MOST_HANDED = 4 };

typedef struct {
    lw_strings words;
    const char *folder; /* null for ours */
    char **environment; /* likewise */
    int socket_type;
    int socket_number; /* that the child's end has there */
    /* Descriptors of ours, and the numbers that they have in the child. They stay ours to close. */
    int handed[LW_MOST_HANDED], numbers[LW_MOST_HANDED];
    size_t handed_count;
    int *output_pipes; /* if not null, gets our ends of pipes from its stdout and its stderr */
} lw_child_request;

/* Starts a program, in a process group of its own that the terminal's keys do not reach, and gives our end of
 * a socket to it. It leaves no core file, and ends with its parent. The caller must wait for it. */
bool lw_start_with_socket(const lw_child_request *request, GPid *pid, int *socket, GError **error);

#endif
