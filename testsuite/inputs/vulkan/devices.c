/* Loops that ask different things of a device. Each is named in a comment. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 300, BINS = 7 };
static int whole[N];
static float bins[BINS];
static double reals[N], sums[BINS];
static unsigned states[N];
static unsigned char bytes[N];

int main(int argc, char **argv)
{
    int steps = argc > 1 ? atoi(argv[1]) : 10;
    for (int i = 0; i < N; i++) /* integers */
        whole[i] = i * i % 11;
    for (int i = 0; i < N; i++) /* floats-added */
        bins[whole[i] % BINS] += sqrtf(i * i) / 2;
    for (int i = 0; i < N; i++) /* doubles */
        reals[i] = whole[i] + 1e-12 * i;
    for (int i = 0; i < N; i++) /* doubles-added */
        sums[whole[i] % BINS] += reals[i];
    for (int i = 0; i < N; i++) /* bytes */
        bytes[i] = 3 * i;
    for (int i = 0; i < 8; i++) /* seeds */
        states[i] = 7 * i;
    /* It updates in place, so what a kernel that was cut short has stored must be taken back. */
    for (int i = 0; i < 8; i++) { /* long */
        unsigned state = states[i];
        for (int a = 0; a < steps; a++)
            for (int b = 0; b < steps + (i == 5); b++)
                state = state * 1664525u + 1013904223u;
        states[i] = state;
    }
    printf("%d %.1f %.13f %.9f %d %u %u\n", whole[N - 1], bins[2], reals[N - 1], sums[4], bytes[N - 1], states[0], states[5]);
    return 0;
}
