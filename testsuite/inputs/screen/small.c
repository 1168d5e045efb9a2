#include <math.h>
#include <stdio.h>
enum { N = 2000 };
double wave[N];
int main(void)
{
    for (int i = 0; i < N; i++)
        wave[i] = sin(0.01 * i);
    printf("%.6f\n", wave[N / 2]);
}
