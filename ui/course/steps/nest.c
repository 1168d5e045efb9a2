#define N 1000
double a[N][N];

void smooth(int n)
{
    for (int row = 0; row < n; row++)
        for (int column = 1; column < n; column++)
            a[row][column] += 0.5 * a[row][column - 1];
}
