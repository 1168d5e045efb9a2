/* Complex numbers: C's conversions and operators, the common functions, and sums. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void show(const char *name, const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i % 7 + 1) * x[i];
    printf("%s %.10g\n", name, sum);
}

static double *numbers(int n, int seed)
{
    double *x = malloc((n + 1) * sizeof *x);
    for (int i = 0; i <= n; i++)
        x[i] = (i * 37 + seed * 11) % 101 / 16.0 - 2;
    return x;
}

struct mode {
    int k;
    double complex amplitude;
};

static double complex phase = 0.6 + 0.8 * I;

static double complex rotated(double complex z) { return z * phase; }

static void transform(int n, const double complex *restrict in, double complex *restrict out)
{
    for (int k = 0; k < n; k++) { /* expect: parallel */
        out[k] = 0;
        for (int j = 0; j < n; j++) /* expect: reduction */
            out[k] += in[j] * cexp(-2 * I * M_PI * j * k / n);
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 60, i;
    double *x = numbers(n, 1), *y = numbers(n, 2);
    double complex *a = calloc(n + 1, sizeof *a), *b = calloc(n + 1, sizeof *b), shift = 1 - 2 * I, z, sum = 1;
    float complex *narrow = calloc(n + 1, sizeof *narrow), narrow_sum = 0;
    struct mode *modes = calloc(n + 1, sizeof *modes);

    for (i = 0; i < n; i++) /* expect: parallel */
        a[i] = x[i] + y[i] * I;
    transform(n, a, b);
    show("transform", (double *)b, 2 * n);

    for (i = 0; i < n; i++) { /* expect: parallel */
        double complex pair[2] = {a[i], 2};
        z = rotated(a[i]) / (shift + i) - conj(pair[0]) * pair[1];
        z *= 2;
        z -= 1 / csqrt(a[i] + 5 * I) + csin(a[i]) * ccos(-a[i]);
        b[i] = a[i] == 0 || !z ? i : z;
        y[i] = cabs(z) + carg(z) + creal(z) * cimag(z) + (double)z + (int)a[i];
        narrow[i] = a[i];
        narrow[i] = narrow[i] * 0.5f + cabsf(narrow[i]) * shift;
        modes[i].amplitude = narrow[i];
    }
    show("arithmetic", (double *)b, 2 * n);
    show("parts", y, n);

    for (i = 0; i < n; i++) { /* expect: reduction */
        sum += modes[i].amplitude * b[i];
        narrow_sum = narrow_sum + narrow[i];
    }
    printf("sums %g %g %g %g\n", creal(sum), cimag(sum), crealf(narrow_sum), cimagf(narrow_sum));

    for (i = 0; i < n; i++) { /* expect: parallel */
        int steps = 0;
        for (z = 0; cabs(z) < 2 && steps < 10; steps++)
            z = z * z + a[i] / 4;
        y[i] = steps;
    }
    show("escapes", y, n);

    z = 1;
    for (i = 0; i < n; i++) { /* expect: serial */
        z = z * phase + a[i];
        b[i] = z;
    }
    show("recurrence", (double *)b, 2 * n);
    free(x), free(y), free(a), free(b), free(narrow), free(modes);
    return 0;
}
