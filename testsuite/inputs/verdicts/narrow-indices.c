/* Indices narrower than int, which wrap round only where the test lets them. */
#include <stdio.h>
#include <stdlib.h>

static unsigned a[1000], b[1000];

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 900 : 700;
    unsigned short last = 0;
    for (short i = 0; i < n; i++) /* expect: parallel */
        a[i] = 3 * a[i] + i;
    for (last = 1; last < n; last++) /* expect: parallel */
        b[last] = 5 * b[last] + a[last - 1];
    for (short i = 0; i < n; i += 3) /* expect: parallel|guarded */
        a[i] = 7 * a[i] + 1;
    unsigned char slot = 250;
    for (short i = 0; i < n; i++, slot++) /* expect: unsafe */
        a[slot] = 3 * a[slot] + i;
    for (short i = 0; i < n; i++) /* expect: unsafe */
        b[(unsigned char)i] = 3 * b[(unsigned char)i] + i;
    unsigned sum = last + slot;
    for (int i = 0; i < 1000; i++) /* expect: serial */
        sum = 31 * sum + a[i] + 2 * b[i];
    printf("%u\n", sum);
    return 0;
}
