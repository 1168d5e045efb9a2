/* Arrays that a loop names but never loads from or stores to. */
#include <stdio.h>
#include <stdlib.h>

static const int traces = 0;
static double history[300], table[40], y[300];

static void note(double *into, int i) { into[i] = i; }
static long place_of(const double *p) { return p - table; }

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 60;
    double local[40], *p = local + n % 7, *q = table + n % 5, sum = 0;
    for (int i = 0; i < n; i++) { /* kernel */
        y[i] = i;
        if (traces) {
            history[i] += y[i];
            note(history, i);
        }
    }
    for (int i = 0; i < n; i++)
        y[i] += (double)(p - local) * i;
    for (int i = 0; i < n; i++)
        y[i] += q == &table[n % 5] ? 1 : 100;
    for (int i = 0; i < n; i++)
        y[i] += (double)place_of(q);
    for (int i = 0; i < n; i++) /* kernel */
        sum += y[i];
    printf("%g %g\n", sum, history[0]);
    return 0;
}
