/* What hand-written CUDA needs of the emulation, beyond what ports do. */
#ifndef LW_CELLS_EMULATION_H
#define LW_CELLS_EMULATION_H

#include "../emulated_threads.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LW_ON_HOST, LW_ON_DEVICE, LW_ON_BOTH, LW_OUT_OF_BOUNDS } lw_whereabouts;

/* Null if there is no room. `name` is the text that gave the pointer's address. */
void *lw_cell_allocate(const char *name, size_t size, lw_whereabouts where);
bool lw_cell_free(void *block);
void lw_cell_free_all(void);
lw_whereabouts lw_cell_locate(const volatile void *start, size_t size);
/* Stops the cell if a kernel could not use the pointer, or these bytes. */
void lw_cell_check_argument(const char *kernel, int position, const volatile void *pointer);
void lw_cell_check_atomic(const void *place, size_t size);

void lw_cell_launch(const char *kernel, const lw_geometry *geometry, void (*thread)(void *), void *closure);
/* Each lane of the warp offers up to 8 bytes. Returns all 32 offers, and sets the mask of the lanes that
 * exist. */
const unsigned long long *lw_cell_gather(unsigned long long offer, unsigned *lanes);
/* A barrier that counts the threads for which `holds` does. */
int lw_cell_count_in_block(bool holds);
void lw_cell_note_no_time(void);
extern int lw_cell_last_error;

#ifdef __cplusplus
}
#endif

#endif
