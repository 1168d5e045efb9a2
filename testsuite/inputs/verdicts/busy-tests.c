/* Loop tests that touch memory. The one that fails does so too, one step past the last iteration. */
#include <stdio.h>
#include <stdlib.h>

static unsigned a[4000], b[4000];

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 900 : 700;
    for (int i = 0; i < n; i++) /* expect: unsafe */
        for (int j = 0; a[2 * i + j] = i, j < 2; j++)
            b[2 * i + j] += i;
    for (int i = 0; i < n; i++) /* expect: parallel */
        for (int j = 0; a[3 * i + j] ^= i, j < 2; j++)
            b[2 * i + j] += a[3 * i + j];
    for (int i = 0; i < n; i++) { /* expect: unsafe */
        unsigned next = 0;
        for (int j = 0; next = a[2 * i + j], j < 2; j++)
            a[2 * i + j] = 3 * next + 1;
        b[i] = next;
    }
    for (int i = 0; a[i < n ? i : 0] = i, i < n; i++) /* expect: unsafe */
        b[i] += 2;
    unsigned sum = 0;
    for (int i = 0; i < 4000; i++) /* expect: serial */
        sum = 31 * sum + a[i] + 2 * b[i];
    printf("%u\n", sum);
    return 0;
}
