#include <math.h>
#include <stdio.h>

#define N 20000000
double weight[8], wave[N];

int main(void)
{
    for (int k = 0; k < 8; k++)
        weight[k] = 1.0 / (k + 1);
    for (int i = 0; i < N; i++)
        wave[i] = exp(sin(i)) * pow(i, 0.3);
    for (int k = 0; k < 8; k++)
        printf("%g\n", weight[k] * wave[k]);
}
