/* The id of every reason that a verdict can have. Each has a lesson. */
#ifndef LW_ANALYSES_LOOPS_REASONS_H
#define LW_ANALYSES_LOOPS_REASONS_H

/* Of a reduction. */
#define LW_REASON_REDUCTION "reduction"           /* s += x[i] */
#define LW_REASON_SCATTER_UPDATE "scatter-update" /* count[bin[i]]++ */
#define LW_REASON_LAST_VALUE "last-value"         /* if (x[i] > 0) where = i */

/* Of a guarded loop. */
#define LW_REASON_MAY_OVERLAP "may-overlap"       /* two pointers may reach the same memory */
#define LW_REASON_SHARED_ROWS "shared-rows"       /* two entries of a table may point at one row */
#define LW_REASON_SIZE_DEPENDENT "size-dependent" /* a stride, an offset or a step must be large enough */
#define LW_REASON_INDEX_WRAPS "index-wraps"       /* a narrow or unsigned index may wrap round */
#define LW_REASON_INDEX_REPEATS "index-repeats"   /* z[perm[i]] = ... */
#define LW_REASON_RANGES_OVERLAP "ranges-overlap" /* k from start[i] to start[i + 1] */
#define LW_REASON_UNUSED_BRANCH "unused-branch"   /* if (verbose) printf(...) */
#define LW_REASON_DATA_CHECK "data-check"         /* assert(x[i] > 0) */
#define LW_REASON_OWN_SLICE "own-slice"           /* list[i * most + count++] = j */
#define LW_REASON_SET_FIRST "set-first"           /* if (a) t = 1; else if (b) t = 2; y[i] = t; */
#define LW_REASON_ORDERED_START "ordered-start"   /* if (x < lo) lo = x; else if (x > hi) hi = x; */

/* Of a serial loop. */
#define LW_REASON_FLOW_DEPENDENCE "flow-dependence"     /* a[i] = a[i - 1] */
#define LW_REASON_ANTI_DEPENDENCE "anti-dependence"     /* a[i] = a[i + 1] */
#define LW_REASON_OUTPUT_DEPENDENCE "output-dependence" /* a[i / 2] = x[i] */
#define LW_REASON_CARRIED_SCALAR "carried-scalar"
#define LW_REASON_EARLY_EXIT "early-exit" /* break, return, goto, exit, or a test that reads the data */
#define LW_REASON_INPUT_OUTPUT "input-output"
#define LW_REASON_HIDDEN_STATE "hidden-state" /* rand, strtok, errno, a timer, a volatile object */

/* Of an undecided loop. */
#define LW_REASON_UNKNOWN_CALL "unknown-call"
#define LW_REASON_UNKNOWN_CONSTRUCT "unknown-construct" /* assembly, a backward goto, a punned variable */
#define LW_REASON_UNKNOWN_SUBSCRIPT "unknown-subscript"
#define LW_REASON_UNKNOWN_POINTER "unknown-pointer"
#define LW_REASON_UNKNOWN_SCALAR "unknown-scalar" /* perhaps carried, perhaps private or a reduction */
#define LW_REASON_UNKNOWN_SCRATCH "unknown-scratch"
#define LW_REASON_UNKNOWN_TRIPS "unknown-trips"
#define LW_REASON_RUNS_ONCE "runs-once" /* do ... while (0) */
#define LW_REASON_ALLOCATES "allocates"
#define LW_REASON_BUDGET "budget"
#define LW_REASON_COMPILE_ERROR "compile-error"

#endif
