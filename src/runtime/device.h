/* The back end: cuda_*.c for a GPU, emulated_*.c for the CPU. Work is done in the order in which it is asked
 * for. A failure stops the program with a message, except where a result can tell of it. */
#ifndef LW_DEVICE_H
#define LW_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

extern const bool lw_device_is_emulated;
/* How many blocks keep the whole device busy. */
extern const unsigned lw_device_blocks;

/* Any thread may call this, once. `text` gets the device's name, or why there is none. */
bool lw_device_open(char *text, size_t size);

/* Null if the device has too little memory left. The result is aligned to 256 bytes. */
char *lw_device_allocate(size_t size);
void lw_device_free(char *block, size_t size);

/* After either returns, the host's buffer is free for other use. */
void lw_device_upload(char *device, const void *host, size_t size);
void lw_device_download(void *host, const char *device, size_t size);
void lw_device_copy(char *to, const char *from, size_t size);
void lw_device_fill(char *to, int byte, size_t size);

/* For the messages of ranks/. The first copies `rows` pieces of `width` bytes, whose starts are a pitch
 * apart, and either side may be the host. The second swaps host memory that suits such copies for more, or
 * returns null. */
void lw_device_copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                         size_t rows);
char *lw_device_resize_staging(char *old, size_t size);

/* Around each launch. With `is_timed`, the second waits for the kernel and returns its seconds. */
void lw_device_before_kernel(const char *where, bool is_timed);
double lw_device_after_kernel(bool is_timed);
void lw_device_wait(void);

/* In run.c. Sweeps or launches may be held back, by one holder at a time, who says with the first how to
 * start them. All else that touches device memory or waits calls the second beforehand. */
void lw_hold_with(void (*release)(void));
void lw_release_held(void);

/* For graphs.c. The first replaces the one graph with these launches, which must last as long as it does. */
struct lw_kernel_launch;
bool lw_device_make_graph(const struct lw_kernel_launch *launches, size_t count);
void lw_device_start_graph(void);
bool lw_device_is_profiled(void);

/* Tells a profiler on whose behalf the next calls are made; null for nobody's. */
void lw_device_mark(const char *where);

#endif
