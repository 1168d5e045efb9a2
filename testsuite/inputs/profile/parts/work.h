double heavy(double x);

static inline double light(double x)
{
    for (int i = 0; i < 100000; i++) /* light */
        x = 1 / (1 + x);
    return x;
}
