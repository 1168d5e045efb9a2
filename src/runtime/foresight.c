/* How many runs of a ported loop are still to come, from the trips of the host loops around it. */
#include "lw.h"
#include "run.h"

/* Loops that share a place only lose their counts. */
enum { PLACES = 127 };

/* The share of its runs that a loop is trusted for, until its time on the host is known and its size has
 * stayed the same. The sizes in a triangular nest fall to a third of the first, on average. */
static const double wary_share = 0.25;

typedef struct {
    int number;
    unsigned long round; /* counts the loop's runs */
    double trips;
} host_loop;

static __thread host_loop host_loops[PLACES];

static host_loop *place_of(int number)
{
    return &host_loops[(unsigned)number % PLACES];
}

void lw_host_repeats(int number, double trips)
{
    host_loop *loop = place_of(number);
    *loop = (host_loop){number, loop->round + 1, trips > 0 && trips < 1e18 ? trips : 0};
}

double lw_trips_of(int number)
{
    return place_of(number)->number == number ? place_of(number)->trips : 0;
}

double lw_trips_up_to(int number, double most)
{
    return LW_MIN(lw_trips_of(number), most);
}

void lw_expect_runs(lw_run *run, double runs, int outermost, lw_runs_basis basis)
{
    lw_history *history = run->history;
    unsigned long round = outermost == LW_NO_LOOP ? 0 : place_of(outermost)->round;
    unsigned long tiny_runs = lw_tiny_runs(history->account);
    history->runs_in_round += (double)tiny_runs - (double)history->tiny_runs_counted;
    history->tiny_runs_counted = tiny_runs;
    if (round != history->round)
        history->runs_in_round = 0;
    double left = LW_MAX(runs - history->runs_in_round, 0);
    bool is_steady = history->slowness > 0 && history->last_host_seconds == run->host_seconds;
    run->runs_ahead = is_steady && basis != LW_RUNS_AS_PROFILED ? left : wary_share * left;
    /* Until a host loop is seen to run again, it is taken to be the last. */
    run->has_known_end = left > 0 && (basis == LW_RUNS_IN_ALL || (basis == LW_RUNS_AT_LEAST && round == 1));
    history->round = round;
    history->runs_in_round += run->done == 0;
    history->last_host_seconds = run->host_seconds;
}
