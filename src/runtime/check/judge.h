/* The check itself: which trials are run, and what is concluded from them. */
#ifndef LW_CHECK_JUDGE_H
#define LW_CHECK_JUDGE_H

#include "activity.h"
#include "trial.h"

typedef enum {
    LW_VERIFIED,
    LW_NO_KERNEL,       /* the same results, but from the original loops */
    LW_ILL_CONDITIONED, /* other results, but rounding alone moves the original's as far */
    LW_DIFFERENT,
    LW_PORT_FAILED, /* it crashed or hung */
    LW_ORIGINAL_FAILED,
} lw_outcome;

typedef struct {
    lw_outcome outcome;
    const lw_trial *original, *port; /* `port` is null if the original failed */
    lw_comparison comparison;
    lw_activity activity;
    lw_words notes; /* paragraphs on the evidence, for the user */
    /* Whole runs, the fastest of each. Both are 0 unless a GPU gave the same results. */
    double original_seconds, port_seconds;
    struct lw_judge *judge;
} lw_findings;

lw_findings lw_judge(lw_bench *bench);
/* The same, untimed, for a run of the port after it has been changed and built again. The runs of the
 * original that `first` rests on are reused. */
lw_findings lw_judge_changed(const lw_findings *first, const lw_trial *port);
/* Whether a further run of the port that was judged gives its results again. */
bool lw_is_repeated(const lw_findings *found, const lw_trial *again);

const char *lw_outcome_name(lw_outcome outcome);
int lw_outcome_status(lw_outcome outcome);

#endif
