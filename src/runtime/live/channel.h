/* How a process of a live session talks to loopwright: in lines, whose fields are parted by tabs.
 *
 * It inherits the socket, and the shared memory that holds the snapshot, under fixed numbers. Its files are
 * in the folder $LW_LIVE_FOLDER. */
#ifndef LW_LIVE_CHANNEL_H
#define LW_LIVE_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>

enum { LW_CHANNEL = 200, LW_SHARED_MEMORY, LW_MOST_FIELDS = 8, LW_LONGEST_LINE = 4096 };

typedef struct {
    const char *fields[LW_MOST_FIELDS]; /* those that the line lacks are empty */
    char text[LW_LONGEST_LINE];
} lw_order;

/* Waits for a line. The process ends if loopwright has. */
void lw_take_order(lw_order *order);
bool lw_order_is(const lw_order *order, const char *word);
long lw_order_number(const lw_order *order, int field);
/* Sends a line. */
__attribute__((format(printf, 1, 2))) void lw_answer(const char *format, ...);
/* It lasts until the next call. */
const char *lw_session_file(const char *name);

#endif
