/* A comment gives all that `check` must find at its line, as SEVERITY ID. Other lines have no finding. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static double a[N], b[N];

static void one_queue_keeps_its_order(int steps)
{
#pragma acc data copy(a, b)
    {
        for (int step = 0; step < steps; step++) {
#pragma acc parallel loop async
            for (int i = 1; i < N; i++)
                b[i] = a[i - 1];
#pragma acc parallel loop async
            for (int i = 0; i < N; i++)
                a[i] += b[i];
            if (step % 10 == 0) {
#pragma acc update self(a) wait
                printf("%g\n", a[1]);
            }
        }
#pragma acc wait
    }
}

static void region_ends_too_soon(void)
{
#pragma acc data copy(a)
    {
#pragma acc parallel loop async(1) /* error missing-wait */
        for (int i = 0; i < N; i++)
            a[i] = i;
#pragma acc wait(2)
    }
#pragma acc wait
}

static void two_queues(void)
{
#pragma acc data copy(a, b)
    {
#pragma acc parallel loop async(1)
        for (int i = 0; i < N / 2; i++)
            a[i] = i;
#pragma acc parallel loop async(2)
        for (int i = N / 2; i < N; i++)
            a[i] = -i;
#pragma acc wait(1, 2) async(3)
#pragma acc parallel loop async(3) /* error missing-wait */
        for (int i = 0; i < N; i++)
            b[i] = a[i];
#pragma acc parallel loop async(1)
        for (int i = 0; i < N; i++)
            b[i] *= 2;
#pragma acc wait(1, 3)
    }
}

static void sum_is_read_too_soon(void)
{
    double sum = 0;
#pragma acc parallel loop copyin(a) reduction(+ : sum) async /* error missing-wait */
    for (int i = 0; i < N; i++)
        sum += a[i];
    printf("%g\n", sum);
#pragma acc wait
}

static void waits_only_when_it_must(int is_due)
{
#pragma acc data copy(a)
    {
        if (is_due) {
#pragma acc update self(a) async /* warning missing-wait */
        }
        if (is_due) {
#pragma acc wait
        }
        a[0] = 1;
#pragma acc wait
#pragma acc update device(a)
    }
}

int main(int argc, char **argv)
{
    one_queue_keeps_its_order(atoi(argv[argc - 1]));
    region_ends_too_soon();
    two_queues();
    sum_is_read_too_soon();
    waits_only_when_it_must(rand() & 1);
}
