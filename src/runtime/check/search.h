/* The search for the fastest variants: which are tried, in what order, and what it takes to win. It builds
 * and runs nothing itself, and has a rig do that. */
#ifndef LW_CHECK_SEARCH_H
#define LW_CHECK_SEARCH_H

#include "variants.h"

typedef enum {
    LW_TIME_OF_LOOP,    /* its kernels, and its runs on the host */
    LW_TIME_OF_RUN,     /* the whole program, with the GPU started beforehand */
    LW_TIME_OF_PROCESS, /* the whole program, as the user runs it */
} lw_measure;

typedef enum {
    LW_VARIANT_WON,
    LW_VARIANT_LEVEL, /* within the noise of the best so far, or too little faster */
    LW_VARIANT_LOST,
    LW_VARIANT_VERIFIED, /* and not timed */
    LW_VARIANT_DIFFERENT,
    LW_VARIANT_FAILED,
    LW_VARIANT_UNTRIED,
} lw_variant_outcome;

typedef struct {
    const lw_variant *variant; /* null for all loops on the host */
    lw_variant_outcome outcome;
    const char *reason; /* sentences */
    /* Medians of `runs` runs, of the variant and of the best before it. They are 0 if it was not timed. */
    double seconds, rival_seconds;
    int runs;
    lw_measure measure;
} lw_attempt;

typedef struct lw_search lw_search;
typedef struct lw_built lw_built; /* a port that was built and verified */

typedef struct {
    /* Builds a selection, and verifies it. Null, with the attempt's outcome and reason set, if that fails. */
    lw_built *(*build)(lw_search *search, lw_selection selection, lw_attempt *attempt);
    /* Runs it once. Negative, with the same set, if the run fails or has other results. */
    double (*time)(lw_search *search, lw_built *built, lw_measure measure, size_t loop, lw_attempt *attempt);
    double (*seconds_left)(lw_search *search);
    /* Is told of each attempt once it is over. The search is then in a state to be kept. */
    void (*note)(lw_search *search, const lw_attempt *attempt);
} lw_rig;

/* What one run of the port as it was written showed of a loop. */
typedef struct {
    bool used_device;
    double kernel_seconds; /* see LW_TIME_OF_LOOP */
    double ported_seconds; /* with its launches and copies, and a share of the copies that host code forced */
    double host_seconds;   /* of the original loop */
} lw_loop_survey;

struct lw_search {
    const lw_rig *rig;
    const lw_variants *variants;
    bool is_timed; /* if not, variants are only verified, and none is chosen */
    lw_loop_survey *loops;
    double run_seconds, process_seconds, original_seconds;
    lw_built *best; /* at first, the port as it was written */
    /* What lw_run_search fills in: */
    const lw_variant **chosen; /* a selection */
    lw_attempt *attempts;
    size_t attempt_count;
    bool ran_out; /* of time */
};

void lw_run_search(lw_search *search);
const char *lw_variant_outcome_name(lw_variant_outcome outcome);

#endif
