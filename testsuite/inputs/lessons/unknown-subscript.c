static void drive(void)
{
    const int later[] = {2, 1, 4, 4, 5};
    double *values = reals("a");
#if AFTER
    follow(5, later, reals("a"), values);
#else
    follow(5, later, values);
#endif
    show_reals(values, SIZE);
}
