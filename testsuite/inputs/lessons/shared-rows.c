static void drive(void)
{
    double *values = reals("m");
#if AFTER
    scale(2, SIZE, (void *)values);
#else
    scale(2, SIZE, (double *[]){values, values + SIZE});
#endif
    show_reals(values, 3 * SIZE);
}
