#define N 1000
double x[N], y[N];

double pressure(double density);

void compute(int n)
{
    for (int i = 0; i < n; i++)
        y[i] = pressure(x[i]);
}
