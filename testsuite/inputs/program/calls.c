#include "claims.h"

double a[4], b[4], c[4], *chosen;
int compared, counter, depth;

static void fill_a(void) { a[0] = 1; }
static void fill_b(void) { b[0] = 1; }
static void fill_c(void) { c[0] = 1; }
static void choose(double *p) { chosen = p; }
static const struct { void (*first)(void), (*second)(void); } steps[] = {{fill_a, fill_b}, {fill_a, fill_b}};
static int compare(const void *x, const void *y) { may_alias(x, a); no_alias(y, b); return compared++; }
static void odd(int n);
static void even(int n) { if (n) odd(n - 1); }
static void odd(int n) { depth++; if (n) even(n - 1); else puts("odd"); }
static void at_end(void) { printf("%f\n", c[0]); }
static void never_called(double *p, double *q) { double own[2]; may_alias(p, q); may_alias(p, a); no_alias(p, own); }

int main(int argc, char **argv)
{
    void (*pick)(double *) = choose;
    pick(b);
    may_alias(chosen, b); no_alias(chosen, a); stays(a);
    atexit(at_end);
    writes_a_1: spares_b_1: spares_c_1: lacks_unknown_1: steps[argc].first();
    writes_a_2: writes_compared_1: spares_b_2: qsort(a, 4, sizeof *a, compare);
    writes_depth_1: has_io_1: lacks_exit_1: even(argc);
    writes_counter_1: printf("x%n", &counter);
    reads_counter_1: spares_counter_1: printf("%%n%s", (char *)&counter);
    has_state_1: lacks_io_1: rand();
    has_timer_1: clock();
    has_exit_1: assert(argc);
    lacks_io_2: lacks_unknown_2: fill_c(), sqrtf(isnan(a[0]));
    has_unknown_1: spares_a_1: getloadavg(NULL, 0);
    reads_c_1: exit(0);
}
