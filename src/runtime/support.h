/* What every part of the runtime needs: its own memory, the lock, the settings, a clock and a way to stop. */
#ifndef LW_SUPPORT_H
#define LW_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LW_ROUND_UP(size, unit) (((size) + (unit)-1) / (unit) * (unit))

/* The runtime's own blocks are not registered. These stop the program if there is no memory. */
void *lw_zeroed(size_t size);
void *lw_resized(void *block, size_t size);
void lw_release(void *block);

#define LW_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
#define LW_APPEND(list, ...)                                                                                 \
    do {                                                                                                     \
        if ((list).count == (list).capacity) {                                                               \
            (list).capacity = (list).capacity ? 2 * (list).capacity : 1;                                     \
            (list).items = lw_resized((list).items, (list).capacity * sizeof(__typeof__(*(list).items)));    \
        }                                                                                                    \
        (list).items[(list).count++] = (__VA_ARGS__);                                                        \
    } while (0)

/* One lock covers the device and what is on it. Calls nest, and the outermost pair keeps errno. */
void lw_lock(void);
void lw_unlock(void);
bool lw_holds_lock(void);

/* For a count that is used without the lock, and of which threads may lose a few. */
#define LW_GET(count) __atomic_load_n(&(count), __ATOMIC_RELAXED)
#define LW_PUT(count, value) __atomic_store_n(&(count), value, __ATOMIC_RELAXED)

/* A number that no earlier call gave, and never 0. Needs the lock. */
uint64_t lw_fresh_number(void);

typedef enum { LW_START_WHEN_NEEDED, LW_START_IN_BACKGROUND, LW_START_EARLY } lw_start;

typedef enum {
    LW_PRODUCTS_AS_THEY_PAY,
    LW_PRODUCTS_BY_LOOPS,
    LW_PRODUCTS_BY_TILES,
    LW_PRODUCTS_BY_LIBRARY
} lw_product_way;

typedef enum { LW_PAIRS_AS_THEY_PAY, LW_PAIRS_DIRECT, LW_PAIRS_BY_CELLS, LW_PAIRS_BY_VERLET } lw_pair_way;

typedef enum { LW_SWEEPS_AS_THEY_PAY, LW_SWEEPS_HELD, LW_SWEEPS_ALONE } lw_sweep_way;

/* From the environment; docs/runtime.md describes them. */
typedef struct {
    bool trace, check, strict, events, force, cold_timers, no_device, graphs, retreats;
    lw_start start;
    lw_product_way products;
    lw_pair_way pairs;
    lw_sweep_way sweeps;
    const char *stats;
    int device; /* which GPU, counting round; only a rank takes another than the first */
    size_t device_memory;
    long hand_over; /* after so many iterations; 0 to go by the clock */
    uint64_t seed;
    double tolerance; /* 0 for each type's own */
} lw_settings;
extern lw_settings lw_set;
void lw_read_settings(void);

double lw_now(void);

/* Whether a load from these bytes would succeed. */
bool lw_is_readable(uintptr_t address, size_t size);
/* The part of that answer that needs no system call: they are in a static variable or on this stack. */
bool lw_is_near(uintptr_t address, size_t size);

enum { LW_EXIT_STATUS = 70 };
/* Prints "lw: " and the message, and ends the program without running its exit handlers. */
__attribute__((noreturn, format(printf, 1, 2))) void lw_fatal(const char *format, ...);

#endif
