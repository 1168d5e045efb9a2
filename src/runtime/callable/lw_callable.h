/* How to call a port that was built as a library. One thread at a time may do so.
 *
 * The library checks nothing. interface.json says what the arguments must be. */
#ifndef LW_CALLABLE_H
#define LW_CALLABLE_H

#include <stdbool.h>
#include <stdint.h>

/* The library has `void lw_call_NAME(lw_slot *)` for each function. Slot 0 gets the result, and the arguments
 * follow it. */
typedef union {
    int64_t integer;
    double real;
    void *pointer;
} lw_slot;

/* Memory that the arguments point into, for the time of one call. No two loans overlap. */
typedef struct {
    char *host;
    char *device; /* the caller's copy there; if null, the host's is valid before and after */
    uint64_t bytes;
    /* Whether all of a side is valid, as at least one must be. The call updates them. */
    uint64_t host_is_valid, device_is_valid;
} lw_loan;

/* Returns null, or says how the function tried to end the program. The loans are returned in either case.
 * `class_number` is the interface's class, or -1 if it has none; then no loan may have a device. */
const char *lw_library_call(void (*function)(lw_slot *), lw_slot *slots, lw_loan *loans, int count,
                            int class_number);
/* Writes out what the functions have printed. */
void lw_library_flush(void);

/* ---- The rest is not in library-cpu.so. ---- */

/* Once, before any call. Returns null if it has started the device, and otherwise why the loops will run on
 * the host; no loan may then have a device. */
const char *lw_library_open(void);
/* So far: launches, fall-backs of loops that had work to do, and the bytes that went up and came down. */
void lw_library_counts(uint64_t counts[4]);

/* For lw_library_call. */
void lw_accept_loans(lw_loan *loans, int count, int class_number);
void lw_return_loans(lw_loan *loans, int count);
/* The stack between these addresses is about to be abandoned. */
void lw_abandon_frames(uintptr_t low, uintptr_t high);

/* What the program's own files call in place of exit, abort, and a failed assert. */
__attribute__((noreturn)) void lw_exit_call(int status);
__attribute__((noreturn)) void lw_abort_call(void);
__attribute__((noreturn)) void lw_fail_call(const char *test, const char *file, unsigned line,
                                            const char *function);

#endif
