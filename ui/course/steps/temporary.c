#define N 1000
double x[N], y[N];

void compute(int n)
{
    double t;
    for (int i = 0; i < n; i++) {
        t = x[i] - 0.5;
        y[i] = t * t;
    }
}
