#include "claims.h"

int fixed = 6, changed = 6, zero;
enum { SIDE = 10 };

static void inner(int n, int m) { constant(n, 20); varying(m); }
static void outer(int n, int m) { inner(2 * n, m); }
static void counts_down(int n) { varying(n); if (n) counts_down(n - 1); }

int main(int argc, char **argv)
{
    int once, twice = 1, scanned = 1;
    const int area = SIDE * SIDE;
    unsigned char narrow = 300;
    once = area / 4;
    twice = changed = 2;
    scanf("%d", &scanned);
    outer(SIDE, 1);
    outer(SIDE, 2);
    counts_down(3);
    constant(once, 25); constant(fixed, 6); constant(zero, 0); constant(narrow, 44);
    constant(-7 % 3, -1); constant(0u - 1 > 1, 1); constant((0u - 1) >> 31, 1); constant(zero ? argc : 2, 2);
    varying(twice); varying(changed); varying(scanned); varying(argc); varying(1 / zero);
    return 0;
}
