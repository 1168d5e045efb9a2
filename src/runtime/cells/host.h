/* The process in which cells run, and which holds their data. The engine builds it for each session.
 *
 * They talk over the socket at descriptor 3, in packets of words that each end in a zero:
 *
 *     to the host    run|load LIBRARY OPTIONS ARGUMENT...
 *     from it        plot TITLE ROWS COLUMNS    of the doubles in the file "plot"; it waits for a packet
 *                    done
 *                    failed SERIAL CAUSE        in that step, or at -1 in loading; the data live on
 *                    lost CAUSE                 and it ends
 *
 * Among the OPTIONS, r checks races, t allows times, w times the whole cell, and l binds lazily.
 */
#ifndef LW_CELLS_HOST_H
#define LW_CELLS_HOST_H

#include "lw_cell.h"

#include <stdbool.h>
#include <stdint.h>

extern bool lw_host_checks_races, lw_host_gives_times;
extern const char *lw_host_folder;

void lw_host_send(const char *const *words); /* up to a null */
void lw_host_await_reply(void);
/* Whether an address lies in a cell's library; and in one of its host variables. */
bool lw_host_is_in_cell(uintptr_t address);
bool lw_host_is_variable(uintptr_t address);
/* Both stop the cell if the device reports an error. */
void lw_host_copy(void *to, const void *from, size_t size);
void lw_host_wait(void);
/* Ends the cell for the cause that lw_cell_stop was given, if it was given one. */
void lw_host_stop_if_asked(void);

/* In emulation.c. If a kernel is running, goes back to its launch. */
void lw_leave_emulated_kernel(void);
void lw_start_emulated_cell(void);

#endif
