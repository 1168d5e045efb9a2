/* The id of everything that `check` can find. Each has a lesson. */
#ifndef LW_ANALYSES_DIRECTIVES_IDS_H
#define LW_ANALYSES_DIRECTIVES_IDS_H

#define LW_CHECK_RACE "directive-race"
#define LW_CHECK_MISSING_PRIVATE "missing-private"
#define LW_CHECK_MISSING_FIRSTPRIVATE "missing-firstprivate"
#define LW_CHECK_MISSING_LASTPRIVATE "missing-lastprivate"
#define LW_CHECK_MISSING_REDUCTION "missing-reduction"
#define LW_CHECK_WRONG_REDUCTION "wrong-reduction"
#define LW_CHECK_MISSING_ATOMIC "missing-atomic"

#define LW_CHECK_MISSING_DATA "missing-data"
#define LW_CHECK_WRONG_DIRECTION "wrong-direction"
#define LW_CHECK_SHORT_SECTION "short-section"
#define LW_CHECK_STALE_DATA "stale-data"
#define LW_CHECK_MISSING_WAIT "missing-wait"

#define LW_CHECK_TRANSFER_IN_LOOP "transfer-in-loop"
#define LW_CHECK_UNCOALESCED "uncoalesced"

#define LW_CHECK_BAD_DIRECTIVE "bad-directive"
#define LW_CHECK_UNPROVEN "unproven-directive"
#define LW_CHECK_NOT_CHECKED "not-checked"

#define LW_CHECK_IDS                                                                                         \
    LW_CHECK_RACE, LW_CHECK_MISSING_PRIVATE, LW_CHECK_MISSING_FIRSTPRIVATE, LW_CHECK_MISSING_LASTPRIVATE,    \
        LW_CHECK_MISSING_REDUCTION, LW_CHECK_WRONG_REDUCTION, LW_CHECK_MISSING_ATOMIC,                       \
        LW_CHECK_MISSING_DATA, LW_CHECK_WRONG_DIRECTION, LW_CHECK_SHORT_SECTION, LW_CHECK_STALE_DATA,        \
        LW_CHECK_MISSING_WAIT, LW_CHECK_TRANSFER_IN_LOOP, LW_CHECK_UNCOALESCED, LW_CHECK_BAD_DIRECTIVE,      \
        LW_CHECK_UNPROVEN, LW_CHECK_NOT_CHECKED

#endif
