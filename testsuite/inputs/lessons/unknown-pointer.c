static void drive(void)
{
    double *values = reals("a");
    clear(SIZE, (unsigned long)values);
    show_reals(values, 2 * SIZE);
}
