/* Two loops in one function, and one whose guard fails once. With $KERNELS, a list of names, it also has the
 * stand-in driver record 200 launches of each, and as many copies. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 400000 };
static double a[N], b[N];

static void sweep(void)
{
    for (int i = 0; i < N; i++)
        b[i] = a[i] * 0.5 + i;
    for (int i = 0; i < N; i++)
        a[i] = b[i] / (1.5 + a[i]);
}

static void shift(int n, const double *from, double *to)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i + 1] + 1;
}

static void pretend(char *names)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void (*record)(const char *, const char *, size_t) = dlsym(driver, "pretend_named");
    ((int (*)(unsigned))dlsym(driver, "cuInit"))(0);
    for (char *name = strtok(names, " "); name; name = strtok(NULL, " "))
        for (int i = 0; i < 400; i++)
            record(NULL, name, i % 2 ? 1 << 20 : 0);
}

int main(int argc, char **argv)
{
    if (getenv("KERNELS"))
        pretend(getenv("KERNELS"));
    for (int t = 0; t < (argc > 1 ? atoi(argv[1]) : 3); t++)
        sweep();
    shift(N - 1, a, b);
    shift(N - 1, b, b);
    printf("%.6f %.6f\n", a[N / 3], b[N / 7]);
    return 0;
}
