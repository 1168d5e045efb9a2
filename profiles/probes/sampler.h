/* Included ahead of each file of a program that is being profiled. It is C89, and includes nothing, so that
 * the file's own feature macros still take effect. See sampler.c. */
extern volatile short lw_active[];
void lw_hand_in(int loop, unsigned long runs, unsigned long trips);

struct lw_visit {
    int loop;
    short was_active; /* by recursion */
};

static __inline__ __attribute__((always_inline)) struct lw_visit lw_enter(int loop, int may_recur)
{
    struct lw_visit visit;
    visit.loop = loop;
    visit.was_active = may_recur ? lw_active[loop] : 0;
    lw_active[loop] = 1;
    return visit;
}

static __inline__ __attribute__((always_inline)) void lw_leave(struct lw_visit *visit)
{
    lw_active[visit->loop] = visit->was_active;
}

/* No pointer can reach these counters, so the compiler adds up a loop's trips outside it. */
#define LW_COUNTERS(n) static unsigned long lw_runs_##n, lw_trips_##n;
#define LW_HAND_IN(n) lw_hand_in(n, lw_runs_##n, lw_trips_##n);

#define LW_TIME(n, may_recur)                                                                                \
    struct lw_visit lw_visit_##n __attribute__((cleanup(lw_leave))) = lw_enter(n, may_recur);
#define LW_RUN(n) lw_runs_##n++;
#define LW_TRIP(n) lw_trips_##n++;
