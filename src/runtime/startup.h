/* The device's start, which takes a quarter of a second, and the program's start and end. */
#ifndef LW_STARTUP_H
#define LW_STARTUP_H

#include "support.h"

typedef enum { LW_STOPPED, LW_STARTING, LW_RUNNING, LW_ABSENT } lw_device_state;

typedef struct {
    bool has_device;
    char text[256]; /* its name, or why there is none */
    double seconds; /* for which the program waited */
} lw_startup;

/* These five need lw_lock. */
lw_device_state lw_state_of_device(void);
void lw_start_in_background(void);
/* The same, but the emulation, which takes no time to start, is running when it returns. */
void lw_start_ahead(void);
/* Starts the device, or waits until it has started. False if there is none. */
bool lw_need_device(void);
/* Once the settings have been read, and before the program's own code. */
void lw_start_runtime(void);

const lw_startup *lw_startup_so_far(void);
/* The program is ending, and waits for a start in the background, which may give up between its steps. */
bool lw_start_is_abandoned(void);

#endif
