#define N 1000
double x[N], y[N];

void compute(int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i] + 1;
}
