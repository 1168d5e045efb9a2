#if !AFTER
/* From the file that loopwright was not given. */
double pressure(double density)
{
    return 0.4 * density * density;
}
#endif

static void drive(void)
{
    double *values = reals("a");
    update(SIZE, values);
    show_reals(values, SIZE);
}
