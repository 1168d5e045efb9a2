/* Runs the side of a lesson that the argument names. */
#include "driver.h"

static unsigned seed_of(const char *name)
{
    unsigned seed = 1;
    for (; *name; name++)
        seed = seed * 31 + (unsigned char)*name;
    return seed;
}

double *reals(const char *name)
{
    double *values = allocate(CAPACITY * sizeof *values);
    for (int i = 0; i < CAPACITY; i++)
        values[i] = 0.5 + sin(seed_of(name) % 3 + 0.71 * i) * (1 - 1.0 / (2 + seed_of(name) % 89));
    return values;
}

int *integers(const char *name)
{
    int *values = allocate(CAPACITY * sizeof *values);
    for (int i = 0; i < CAPACITY; i++)
        values[i] = (int)((seed_of(name) % SIZE + 5 * i) % SIZE);
    return values;
}

void show(double value)
{
    printf("%.17e\n", value);
}

void show_reals(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        show(values[i]);
}

void show_integers(const int *values, int count)
{
    for (int i = 0; i < count; i++)
        printf("%d\n", values[i]);
}

int main(int argc, char **argv)
{
    for (const side *each = sides; argc == 2 && each->name; each++)
        if (strcmp(each->name, argv[1]) == 0) {
            each->drive();
            return 0;
        }
    return 2;
}
