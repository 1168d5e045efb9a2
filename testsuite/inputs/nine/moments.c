/* Statistics of a series' differences at many lags: three moments and both extremes. Arguments: its length, and the lags. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, lags = argc > 2 ? atoi(argv[2]) : 5;
    double *series = malloc(sizeof(double) * n);
    for (int i = 0; i < n; i++)
        series[i] = i % 1009 * (i % 31) / 1000.0 + i % 7;
    for (int lag = 1; lag <= lags; lag++) {
        double first = 0, second = 0, fourth = 0, least = INFINITY, most = -INFINITY;
        for (int i = 0; i < n - lag; i++) {
            double d = series[i + lag] - series[i];
            first += fabs(d);
            second += d * d;
            fourth += d * d * d * d;
            least = fmin(least, d);
            most = fmax(most, d);
        }
        printf("lag %d: %.7e %.7e %.7e from %.7e to %.7e\n", lag, first / n, second / n, fourth / n, least, most);
    }
    free(series);
    return 0;
}
