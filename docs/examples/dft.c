/* The spectrum of two tones in noise, by the discrete Fourier transform taken straight from its definition.
 *
 *     dft [SAMPLES]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TWO_PI 6.283185307179586

static void record(int n, double *signal)
{
    double noise = 0.0;
    for (int t = 0; t < n; t++) {
        noise = 0.7 * noise + 0.3 * (rand() / (double)RAND_MAX - 0.5);
        signal[t] = sin(TWO_PI * 13 * t / n) + 0.5 * cos(TWO_PI * 40 * t / n) + noise;
    }
}

static void transform(int n, const double *signal, double *power)
{
    for (int k = 0; k < n; k++) {
        double re = 0.0, im = 0.0;
        for (int t = 0; t < n; t++) {
            double angle = TWO_PI * k * t / n;
            re += signal[t] * cos(angle);
            im -= signal[t] * sin(angle);
        }
        power[k] = (re * re + im * im) / n / n;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 16384;
    if (n < 2) {
        fprintf(stderr, "usage: dft [SAMPLES (2 or more)]\n");
        return 2;
    }
    double *signal = malloc(n * sizeof *signal);
    double *power = malloc(n * sizeof *power);
    if (!signal || !power) {
        fprintf(stderr, "dft: out of memory\n");
        return 1;
    }

    record(n, signal);
    transform(n, signal, power);

    double total = 0.0;
    for (int k = 0; k < n; k++)
        total += power[k];
    printf("total power %.8f\n", total);
    for (int k = 0; k < n / 2; k++)
        if (power[k] > 0.02 * total)
            printf("tone at %d cycles, amplitude %.6f\n", k, 2.0 * sqrt(power[k]));

    free(signal);
    free(power);
    return 0;
}
