#define N 1000
double x[N], y[N];

void compute(int n)
{
    for (int i = 1; i < n; i++)
        x[i] = x[i - 1] + 0.25;
}
