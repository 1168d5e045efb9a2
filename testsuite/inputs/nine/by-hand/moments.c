/* moments.c in OpenACC, by hand. WAY is 1 and 2 for reductions over few gangs, of workers or of one warp, and 3 for
   partial results that the host combines, which avoids the compiler's contended atomics. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1000, lags = argc > 2 ? atoi(argv[2]) : 5;
    double *series = malloc(sizeof(double) * n);
    static char foothold[1]; /* a small block that stays, beside which launches find room for their arguments */
#pragma acc enter data create(foothold)
#pragma acc enter data create(series[0:n])
#pragma acc parallel loop gang vector present(series[0:n])
    for (int i = 0; i < n; i++)
        series[i] = i % 1009 * (i % 31) / 1000.0 + i % 7;
    for (int lag = 1; lag <= lags; lag++) {
        double first = 0, second = 0, fourth = 0, least = INFINITY, most = -INFINITY;
#if WAY == 3
        enum { PARTS = 4224 };
        static double partial[PARTS][5];
        int length = (n - lag + PARTS - 1) / PARTS;
#pragma acc parallel loop gang num_gangs(PARTS) present(series[0:n]) copyout(partial)
        for (int part = 0; part < PARTS; part++) {
            double s1 = 0, s2 = 0, s4 = 0, low = INFINITY, high = -INFINITY;
            int end = (part + 1) * length < n - lag ? (part + 1) * length : n - lag;
#pragma acc loop vector reduction(+:s1, s2, s4) reduction(min:low) reduction(max:high)
            for (int i = part * length; i < end; i++) {
                double d = series[i + lag] - series[i];
                s1 += fabs(d);
                s2 += d * d;
                s4 += d * d * d * d;
                low = d < low ? d : low;
                high = d > high ? d : high;
            }
            partial[part][0] = s1;
            partial[part][1] = s2;
            partial[part][2] = s4;
            partial[part][3] = low;
            partial[part][4] = high;
        }
        for (int part = 0; part < PARTS; part++) {
            first += partial[part][0];
            second += partial[part][1];
            fourth += partial[part][2];
            least = fmin(least, partial[part][3]);
            most = fmax(most, partial[part][4]);
        }
#else
#if WAY == 1
#pragma acc parallel loop gang worker vector num_gangs(132) num_workers(16) present(series[0:n]) \
    reduction(+:first, second, fourth) reduction(min:least) reduction(max:most)
#elif WAY == 2
#pragma acc parallel loop gang vector num_gangs(528) present(series[0:n]) \
    reduction(+:first, second, fourth) reduction(min:least) reduction(max:most)
#endif
        for (int i = 0; i < n - lag; i++) {
            double d = series[i + lag] - series[i];
            first += fabs(d);
            second += d * d;
            fourth += d * d * d * d;
            least = d < least ? d : least;
            most = d > most ? d : most;
        }
#endif
        printf("lag %d: %.7e %.7e %.7e from %.7e to %.7e\n", lag, first / n, second / n, fourth / n, least, most);
    }
#pragma acc exit data delete(series[0:n])
    free(series);
    return 0;
}
