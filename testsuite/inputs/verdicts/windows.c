/* A window that memmove slides along. It reads the old bytes, even where it also writes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int a[1000], b[1000], window[8];

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) % 900 : 700;
    for (int i = 0; i < n; i++) /* expect: parallel */
        a[i] = i * 7 % 31;
    for (int i = 0; i < n; i++) { /* expect: serial */
        window[0] = a[i];
        memmove(window + 1, window, 3 * sizeof *window);
        b[i] = window[3];
    }
    for (int i = 0; i < n; i++) { /* expect: parallel */
        for (int j = 0; j < 3; j++)
            window[j] = a[i + j];
        memmove(window + 1, window, 3 * sizeof *window);
        b[i] += window[3];
    }
    unsigned sum = 0;
    for (int i = 0; i < 1000; i++) /* expect: serial */
        sum = 31 * sum + b[i];
    printf("%u\n", sum);
    return 0;
}
