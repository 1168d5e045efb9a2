/* What a port must get right when its updates, or its kernels, do not run after all. */
#include <stdio.h>
#include <stdlib.h>

static unsigned a[1000], b[1000], c[1000];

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

/* Split in two, the first half would keep b[4] to itself while the second stores it. */
static void gather_then_store(int n, int count)
{
    for (int i = 0; i < n; i++) { /* expect: parallel|reduction */
        for (int j = 0; j < count; j++)
            b[4] += a[j];
        if (count == 0)
            b[i] = i + 1;
    }
}

/* The guard must compare the pointer with the variable's own address. */
static void running_total(int n, int is_aliased)
{
    unsigned seen = 1, other = 2, *total = is_aliased ? &seen : &other;
    for (int i = 0; i < n; i++) { /* expect: guarded */
        b[i] ^= seen;
        *total += a[i];
    }
    a[0] = seen + other;
}

/* The inner loops' sums go to elements that are not every iteration's to touch, or that may not exist. */
static void sums_of_some(int n, unsigned *optional)
{
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = 0; j < 50; j++)
            if (i % 2 == 0)
                b[i / 2] += a[j];
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = 0; j < 50; j++)
            if (optional)
                optional[i] += a[j];
        b[i] += 1;
    }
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
        running_total(n, round % 2);
        gather_then_store(n / 50, 3 - round);
        sums_of_some(n / 2, round % 2 ? c : NULL);
    }
    unsigned sum = 0;
    for (int i = 0; i < 1000; i++) /* expect: serial */
        sum = 31 * sum + a[i] + 2 * b[i] + 3 * c[i];
    printf("%u\n", sum);
    return 0;
}
