/* Rows of a declared array that are handed to a function: the caller's subscripts stay within their extents,
   but the function may still run past the row that it is given. */
#include <stdio.h>
#include <stdlib.h>

static double cells[12][12][12][4];

static void relax(const double before[4], double here[4])
{
    for (int m = 0; m < 4; m++)
        here[m] -= 0.25 * before[m] + m;
}

static void spill(double *here)
{
    here[4] += here[0] + 1;
}

int main(int argc, char **argv)
{
    int ni = argc > 1 ? atoi(argv[1]) % 12 : 9, nj = argc + 6, nk = argc + 7;
    double sum = 0;

    for (int i = 1; i < ni; i++)         /* expect: serial */
        for (int j = 0; j < nj; j++)     /* expect: parallel */
            for (int k = 0; k < nk; k++) /* expect: parallel */
                relax(cells[i - 1][j][k], cells[i][j][k]);
    for (int k = 0; k < nk; k++) /* expect: serial */
        spill(cells[2][3][k]);
    for (int i = 0; i < ni; i++) { /* expect: parallel */
        relax(&cells[i][0][1][0], &cells[i][0][0][0]);
        relax(&cells[i][nj - 2][nk][0], &cells[i][nj - 1][nk][0]);
    }
    for (int k = 0; k < nk; k++) /* expect: serial */
        spill(&cells[4][3][k][0]);
    for (int c = 0; c < 12 * 12 * 12; c++)
        sum = 0.999 * sum + cells[c / 144][c / 12 % 12][c % 12][c % 4];
    printf("%.10g\n", sum);
    return 0;
}
