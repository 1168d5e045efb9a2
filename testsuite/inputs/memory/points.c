/* Grids of awkward shapes, in which every point counts its visits. Arguments: the rows, and the length of a line. */
#include <stdio.h>
#include <stdlib.h>

static unsigned long digest(long count, const int *numbers)
{
    unsigned long sum = 0;
    for (long i = 0; i < count; i++)
        sum = sum * 31 + numbers[i];
    return sum;
}

int main(int argc, char **argv)
{
    int rows = atoi(argv[1]), length = atoi(argv[2]);
    int(*tall)[4] = calloc(rows, sizeof *tall), (*deep)[2][2] = calloc(rows, sizeof *deep);
    int *line = calloc(length + 1, sizeof *line), *other = calloc(length + 1, sizeof *other);
    for (int i = 0; i < rows; i++) /* tall */
        for (int j = 1; j < 4; j++)
            tall[i][j] += i + j;
    for (int i = 0; i < rows; i++) /* deep */
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 2; k++)
                deep[i][j][k] += 4 * i + 2 * j + k + 1;
    for (int i = 0; i < length; i++) { /* strips */
        line[i] += other[i] + i + 1;
    }
    printf("%lu %lu %lu\n", digest(4L * rows, *tall), digest(4L * rows, **deep), digest(length + 1, line));
    return 0;
}
