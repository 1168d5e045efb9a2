#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    int n = 600;
    double *a = malloc(n * sizeof *a), *b = calloc(n, sizeof *b);
    for (int i = 0; i < n; i++)
        scanf("%lf", &a[i]);
    for (int i = 1; i < n - 1; i++)
        b[i] = a[i - 1] + 2 * a[i + 1];
    for (int i = 0; i < n; i++)
        printf("%.4f\n", b[i]);
    return 0;
}
