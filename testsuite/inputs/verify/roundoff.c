/* With no argument, a float sum that the serial order gets wrong. With one, a chaotic map. */
#include <stdio.h>

enum { N = 200000 };
static float terms[N];

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        terms[i] = 0.1f * argc;
    float sum = 0;
    for (int i = 0; i < N; i++)
        sum += terms[i];
    for (int step = 0; argc > 1 && step < 200; step++)
        sum = step ? 1 - 1.9f * sum * sum : sum / (3.0f * N);
    printf("%.6e\n", sum);
    return 0;
}
