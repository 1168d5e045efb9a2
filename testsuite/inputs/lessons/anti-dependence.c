static void drive(void)
{
    double *result = reals("a");
#if AFTER
    difference(SIZE, reals("a"), result);
#else
    difference(SIZE, result);
#endif
    show_reals(result, SIZE);
}
