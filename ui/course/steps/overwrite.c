#define N 1000
double x[N], y[N];

void compute(int n)
{
    for (int i = 0; i < n - 1; i++)
        x[i] = 0.7 * x[i] + 0.3 * x[i + 1];
}
