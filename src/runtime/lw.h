/* What a port's host code calls. This file is C89 and includes nothing, so that it can come first.
 *
 * A ported loop becomes
 *
 *     if (!lw_heat_31(n, u, v)) {
 *         for (i = 1; i < n - 1; i++) ...    the original, with no hooks
 *         lw_after_loop();
 *     }
 *
 * Arrays stay on the device after a kernel, so a hook stands before host code that touches them. Memory is
 * in numbered classes: what two pointers may both reach is in one class. A class is tracked if every object
 * in it is registered and every host access to it has a hook. Heap blocks register themselves (runtime.mk
 * lists the allocators); variables are registered by the macros below.
 *
 * Hooks dereference nothing, accept any pointer, keep errno, and return at once if there is nothing to do.
 * `site` is a string literal, "FILE:LINE", to which the bytes that move are charged. */
#ifndef LW_H
#define LW_H

#ifdef __cplusplus
extern "C" {
#endif

/* Around a launcher's call. The compiler would take the original loop for a branch that is often skipped, and
 * in `main` might then optimise it for size. */
#if defined __GNUC__ && __GNUC__ >= 9
#define LW_MAY_DECLINE(call) __builtin_expect_with_probability(call, 0, 1.0)
#else
#define LW_MAY_DECLINE(call) __builtin_expect(call, 0)
#endif

/* Must follow the original loop whenever its launcher has returned 0. */
void lw_after_loop(void);
#define lw_after_loop()                                                                                      \
    (__builtin_expect(lw_original_loops == LW_PASSING, 1) ? (void)(lw_original_loops = 0) : lw_after_loop())

/* The original loops that this thread is in. One that LW_IS_TINY let pass counts as LW_PASSING. */
extern __thread int lw_original_loops;
#define LW_PASSING 0x40000000

/* May stand before a launcher that has lw_allow_passes, whose call would cost more than a tiny loop does.
 * True: go straight to the original loop. `host_seconds` is as for lw_expect, and is evaluated only if host
 * memory is valid. Threads may lose a few of the counts. */
#define LW_IS_TINY(passes, host_seconds)                                                                     \
    __builtin_expect(!lw_is_watching && !lw_original_loops && lw_takes_pass(&(passes), host_seconds), 1)

typedef struct lw_tiny_passes {
    double lw_longest;
    unsigned long lw_used, lw_given;
} lw_tiny_passes;
/* Any number of files may have this line. */
#define LW_DEFINE_PASSES(name) __attribute__((__weak__, __visibility__("hidden"))) lw_tiny_passes name

static __inline__ __attribute__((__always_inline__)) int lw_takes_pass(lw_tiny_passes *lw_of,
                                                                       double lw_seconds)
{
    unsigned long lw_count = __atomic_load_n(&lw_of->lw_used, __ATOMIC_RELAXED);
    if (lw_count >= __atomic_load_n(&lw_of->lw_given, __ATOMIC_RELAXED) || !(lw_seconds <= lw_of->lw_longest))
        return 0;
    /* An empty loop is no fall-back. */
    __atomic_store_n(&lw_of->lw_used, lw_count + (lw_seconds > 0), __ATOMIC_RELAXED);
    lw_original_loops = LW_PASSING;
    return 1;
}

/* For those estimates. */
#define LW_AT(type, pointer, offset) (*(type const *)(const void *)((const char *)(pointer) + (offset)))

static __inline__ long lw_lesser(long lw_a, long lw_b)
{
    return lw_a < lw_b ? lw_a : lw_b;
}

static __inline__ long lw_greater(long lw_a, long lw_b)
{
    return lw_a > lw_b ? lw_a : lw_b;
}

static __inline__ long lw_quotient(long lw_a, long lw_b)
{
    return lw_b == 0 || lw_b == -1 ? lw_a * lw_b : lw_a / lw_b;
}

/* The test of an original loop whose time is hard to foretell. If its first iterations show that the GPU will
 * pay, the launcher is called again and runs the rest. */
#if defined _OPENMP || defined _OPENACC
#define LW_UNTIL_HANDED_OVER(test, launch) test
#else
#define LW_UNTIL_HANDED_OVER(test, launch)                                                                   \
    (test) && !(__builtin_expect(lw_is_on_trial, 0) && lw_is_handed_over() && (launch))
#endif
extern __thread int lw_is_on_trial;
int lw_is_handed_over(void);

/* Before a host loop around ported ones: about how many trips it will make. Only the choice between the GPU
 * and the host depends on it. */
void lw_host_repeats(int lw_loop_number, double lw_trips);

/* ---- Hooks. "Writes" means "may read and may write". ---- */

/* The whole allocation that the pointer points into. */
void lw_host_reads(const volatile void *lw_pointer, const char *lw_site);
void lw_host_writes(const volatile void *lw_pointer, const char *lw_site);

/* Just these bytes, as far as they lie in any allocation. "Overwrites" promises a store to every byte before
 * any is read. */
void lw_host_reads_range(const volatile void *lw_first, long lw_bytes, const char *lw_site);
void lw_host_writes_range(const volatile void *lw_first, long lw_bytes, const char *lw_site);
void lw_host_overwrites_range(const volatile void *lw_first, long lw_bytes, const char *lw_site);

/* Every allocation of a class. Classes are numbered from 0. */
#define LW_EVERY_CLASS (-1)
void lw_host_reads_class(int lw_class_number, const char *lw_site);
void lw_host_writes_class(int lw_class_number, const char *lw_site);

/* While the device holds nothing, a hook costs one test and no call. */
#ifdef __cplusplus
extern bool lw_is_watching;
#else
__extension__ extern _Bool lw_is_watching;
#endif
#define LW_IF_WATCHING(hook) (__builtin_expect(lw_is_watching, 0) ? hook : (void)0)
#define lw_host_reads(pointer, site) LW_IF_WATCHING(lw_host_reads(pointer, site))
#define lw_host_writes(pointer, site) LW_IF_WATCHING(lw_host_writes(pointer, site))
#define lw_host_reads_range(first, bytes, site) LW_IF_WATCHING(lw_host_reads_range(first, bytes, site))
#define lw_host_writes_range(first, bytes, site) LW_IF_WATCHING(lw_host_writes_range(first, bytes, site))
#define lw_host_overwrites_range(first, bytes, site)                                                         \
    LW_IF_WATCHING(lw_host_overwrites_range(first, bytes, site))
#define lw_host_reads_class(number, site) LW_IF_WATCHING(lw_host_reads_class(number, site))
#define lw_host_writes_class(number, site) LW_IF_WATCHING(lw_host_writes_class(number, site))

/* Before a clock is read: waits for the kernels and their results. */
void lw_host_timer(const char *lw_site);

/* A call that launches, with a hook for what the rest of its expression may touch afterwards. */
#define LW_THEN(call, hook)                                                                                  \
    (__extension__({                                                                                         \
        __auto_type lw_value = (call);                                                                       \
        hook;                                                                                                \
        lw_value;                                                                                            \
    }))

/* memcpy and memset on tracked memory, done on the side where the data are. They need no hooks. Like a
 * kernel, they may leave the only valid copy of the target on the device. */
void *lw_memcpy(void *lw_to, const void *lw_from, __SIZE_TYPE__ lw_bytes, int lw_to_class,
                const char *lw_site);
void *lw_memset(void *lw_to, int lw_byte, __SIZE_TYPE__ lw_bytes, int lw_to_class, const char *lw_site);

/* ---- Variables. Each macro is a declaration, which follows the variable's own and ends with `;`. ---- */

/* At file scope. */
#define LW_TRACK_GLOBAL(name)                                                                                \
    static void __attribute__((__constructor__)) lw_track_##name(void)                                       \
    {                                                                                                        \
        lw_track(&name, sizeof name, 0);                                                                     \
    }                                                                                                        \
    extern int lw_is_handed_over(void)

/* A static variable in a function. */
#define LW_TRACK_STATIC(name)                                                                                \
    void *lw_tracked_##name __attribute__((__unused__)) = lw_track(&name, sizeof name, 0)

/* An automatic variable or a parameter, until its block ends. */
#define LW_TRACK_LOCAL(name)                                                                                 \
    void *lw_tracked_##name __attribute__((__unused__, __cleanup__(lw_untrack))) =                           \
        lw_track(&name, sizeof name, &lw_tracked_##name)

#if defined __GNUC__ && __GNUC__ >= 11
__attribute__((__access__(__none__, 1), __access__(__none__, 3)))
#endif
void *
lw_track(const volatile void *lw_object, __SIZE_TYPE__ lw_bytes, void **lw_scope);
void lw_untrack(void **lw_scope);

#ifdef __cplusplus
}
#endif

#endif
