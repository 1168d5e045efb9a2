static void drive(void)
{
    double *tenths = reals("x");
    for (int i = 0; i < CAPACITY; i++)
        tenths[i] = 0.1;
    double sum = total(CAPACITY, tenths), error = fabs(sum - CAPACITY / 10.0);
    assert(AFTER ? error < 1e-12 : error > 1e-12); /* the grouped sum is the closer one */
    show(sum);
}
