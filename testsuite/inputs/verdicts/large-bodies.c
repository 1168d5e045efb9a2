/* What a solver for conservation laws does in each cell: many small functions fill a struct and a few vectors,
   one of them cannot fail, and the stages of a step pass one array under two names. */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 12, PARTS = 4 };
struct state { double up[PARTS], down[PARTS]; unsigned low : 4, high : 4; };
static int failures[SIDE][SIDE];
static double even[SIDE][SIDE][PARTS], odd[SIDE][SIDE][PARTS];

#define ROW(r) to[r] = from[0] / (r + 2) + from[1] / 3 - from[2] / 5 + from[3] / 7
#define FIVE_TIMES(work) work; work; work; work; work

static int mix(const double *from, double *to)
{
    static double damping = 0.9;
    ROW(0); ROW(1); ROW(2); ROW(3);
    for (int k = 0; k < PARTS; k++)
        to[k] *= damping;
    return 0;
}

/* Nothing calls this. */
void clear(double *x) { *x = 0; }

static void stage(int n, double (*from)[SIDE][PARTS], double (*to)[SIDE][PARTS])
{
    struct state s;
    for (int i = 0; i < n; i++)       /* expect: guarded */
        for (int j = 0; j < n; j++) { /* expect: guarded */
            if (mix(from[i][j], s.up))
                failures[i][j] = 1;
            FIVE_TIMES(mix(s.up, s.down); mix(s.down, s.up));
            for (int k = 0; k < PARTS; k++)
                to[i][j][k] = s.up[PARTS - 1 - k] + i - j;
        }
}

static void shift(int n, double (*from)[SIDE][PARTS], double (*to)[SIDE][PARTS])
{
    for (int i = 0; i < n; i++) /* expect: guarded */
        for (int j = 0; j < n - 1; j++)
            to[i][j][0] = from[i][j + 1][0] / 2;
}

static const int rank = 3;

static double folded(int count, const double *x)
{
    double table[rank][count], pairs[count][2], *rows[rank];
    for (int r = 0; r < rank; r++)
        for (int k = 0; k < count; k++)
            table[r][k] = pairs[k][r % 2] = x[k] + r;
    return table[1][2] * pairs[3][1] - table[rank - 1][count - 1] + sizeof table + sizeof rows;
}

static void near_misses(int n)
{
    double a[PARTS] = {0}, b[PARTS] = {0}, c[PARTS] = {0}, d[PARTS] = {0};
    struct state s = {.high = 1};
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        for (int k = 0; k < PARTS; k += 2)
            a[k] = i;
        mix(a, even[i][0]);
        a[1] = i;
    }
    for (int i = 0; i < n; i++) /* expect: unsafe */
        for (int k = 0; k < PARTS; k++) {
            b[k] = i + k;
            even[i][1][k] = b[PARTS - 1 - k];
        }
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        for (int k = 0; k < PARTS; k++)
            if (even[i][1][k] > 2)
                c[k] = i;
        mix(c, even[i][2]);
    }
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        for (int turn = 0; turn < i % 2; turn++)
            mix(even[i][0], d);
        mix(d, even[i][3]);
    }
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        s.low = i;
        even[i][4][0] = s.high;
        s.high = s.low;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % SIDE : SIDE;
    double sum = 0;
    near_misses(n);
    stage(n, even, odd);
    stage(n, odd, odd);
    shift(n, odd, odd);
    for (int i = 0; i < n; i++) /* expect: parallel */
        odd[i][5][1] = folded(PARTS, odd[i][2]);
    for (int c = 0; c < SIDE * SIDE * PARTS; c++)
        sum = 0.999 * sum + odd[c / PARTS / SIDE][c / PARTS % SIDE][c % PARTS] + failures[0][0];
    printf("%.10g\n", sum);
    return 0;
}
