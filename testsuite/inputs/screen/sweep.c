#include <math.h>
#include <stdio.h>
enum { ROWS = 20000, COLUMNS = 4000 };
double cell[ROWS][COLUMNS];
int main(void)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 1; j < COLUMNS; j++)
            cell[i][j] = sin(cell[i][j - 1] + i) + exp(cos(j + cell[i][j - 1]));
    printf("%g\n", cell[7][9]);
}
