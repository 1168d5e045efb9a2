#define N 1000
double x[N], y[N];

void compute(int n)
{
    double previous = 0;
    for (int i = 0; i < n; i++) {
        y[i] = x[i] * x[i] - previous;
        previous = x[i] * x[i];
    }
}
