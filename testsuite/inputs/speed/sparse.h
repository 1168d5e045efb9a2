/* The matrix of sparse.c and of its peer: a stencil of 7 or 27 points on a periodic cube. */
#ifndef ANYWHERE
#define ANYWHERE
#endif

static inline ANYWHERE int column_of(int side, int width, int row, int k)
{
    int digits = width == 27 ? k : k == 0 ? 4 : k == 1 ? 10 : k == 5 ? 16 : k == 6 ? 22 : k + 10;
    int x = (row % side + digits % 3 - 1 + side) % side;
    int y = (row / side % side + digits / 3 % 3 - 1 + side) % side;
    int z = (row / side / side + digits / 9 - 1 + side) % side;
    return (z * side + y) * side + x;
}

static inline ANYWHERE double value_of(int width, int row, int k)
{
    return (1 + (row + k) % 3) / (2.0 * width);
}
