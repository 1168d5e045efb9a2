/* Runs an edit step's program at several sizes, and prints all that it leaves in x and y. */
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { N = 1000, MOST_SECONDS = 2, MOST_WAITING_SECONDS = 60, MOST_OUTPUT = 1 << 22 };

extern double x[N], y[N];
void compute(int n);

int main(void)
{
    static const int sizes[] = {7, 0, 1, 2, N};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_OUTPUT, MOST_OUTPUT});
    alarm(MOST_WAITING_SECONDS);
    for (size_t run = 0; run < sizeof sizes / sizeof *sizes; run++) {
        int n = sizes[run];
        for (int i = 0; i < N; i++) {
            x[i] = 1 + sin(i + 0.1 * n);
            y[i] = cos(i);
        }
        compute(n);
        for (int i = 0; i < N; i++)
            printf("with n = %d, x[%d] is %.12g\nwith n = %d, y[%d] is %.12g\n", n, i, x[i], n, i, y[i]);
    }
}
