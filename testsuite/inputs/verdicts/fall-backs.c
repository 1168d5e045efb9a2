/* What a port must get right when its updates, or its kernels, do not run after all. */
#include <stdio.h>
#include <stdlib.h>

static unsigned a[1000], b[1000];

/* One arm gathers into an element that the other arm stores. */
static void gather_or_store(int n, int gathers)
{
    for (int i = 0; i < n; i++) /* expect: parallel|reduction */
        if (gathers)
            a[4] += b[i];
        else
            a[i] = 3 * a[i] + i;
}

/* When the index wraps round, the trips and the bounds that were worked out for it mean nothing. */
static void ring(int n)
{
    for (unsigned char i = 251; i != (unsigned char)(n + 251); i++) /* expect: guarded */
        b[i + 1] = 5 * a[i] + i;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 900 : 700;
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 1000; i++) { /* expect: parallel */
            a[i] += i + round;
            b[i] ^= a[i];
        }
        ring(n % 50 + 10 * round);
        gather_or_store(n, round % 2);
    }
    unsigned sum = 0;
    for (int i = 0; i < 1000; i++) /* expect: serial */
        sum = 31 * sum + a[i] + 2 * b[i];
    printf("%u\n", sum);
    return 0;
}
