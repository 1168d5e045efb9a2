/* Inner loops that neighbouring threads leave at different times, and whose last values are used afterwards. */
#include <stdio.h>
#include <stdlib.h>

/* The result cannot be worked out again from the seed that is left. */
static double draw(unsigned *seed)
{
    double x = (*seed >> 8) / 16777216.0;
    *seed = *seed * 1664525u + 1013904223u;
    return x;
}

static double tested_last(unsigned seed)
{
    double x;
    do {
        x = draw(&seed);
        if (x > 0.9)
            continue;
        x *= 1.5;
    } while (x > 0.2);
    double y;
    do
        y = draw(&seed);
    while (y > 0.2);
    return x + 10 * y + draw(&seed);
}

static double tested_within(unsigned seed)
{
    double x;
    for (;;) {
        x = draw(&seed);
        if (x < 0.1)
            break;
        if (x > 0.9)
            break;
    }
    return x + draw(&seed);
}

static double returned(unsigned seed)
{
    while (1) {
        double x = draw(&seed);
        if (x < 0.2)
            return x;
    }
}

static double set_in_the_test(unsigned seed)
{
    double x, y;
    int tries = 0;
    while ((x = draw(&seed)) > 0.2)
        tries++;
    for (int k = 0; (y = draw(&seed)) > 0.2; k++) {
        if (k % 2)
            continue;
        tries += 100;
    }
    return x + 10 * y + tries + draw(&seed);
}

static double counted_in_the_test(int i)
{
    int k = i % 7, sum = 0;
    while (sum += k, k-- > 0) {
    }
    return 100 * sum + k;
}

static double read_in_the_test(const double *table, double key)
{
    int k = 0;
    while (table[k] < key)
        k++;
    return table[k] + k;
}

static double repeated_after(double x)
{
    while (x * x + 1 < 400)
        x = 1.5 * x + 0.25;
    return x * x + 1;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double *table = malloc(n * sizeof *table), (*out)[7] = malloc(n * sizeof *out);
    for (int i = 0; i < n; i++)
        table[i] = 1.25 * i + 3;
    for (int i = 0; i < n; i++) {
        unsigned seed = 2654435761u * (i + 1);
        out[i][0] = tested_last(seed);
        out[i][1] = tested_within(seed);
        out[i][2] = returned(seed);
        out[i][3] = set_in_the_test(seed);
        out[i][4] = counted_in_the_test(i);
        out[i][5] = read_in_the_test(table, i * 7 % n);
        out[i][6] = repeated_after(i % 9);
    }
    for (int i = 0; i < n; i++)
        for (int form = 0; form < 7; form++)
            printf("%d %d %.12g\n", i, form, out[i][form]);
    return 0;
}
