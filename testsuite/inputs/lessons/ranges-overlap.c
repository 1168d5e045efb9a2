static void drive(void)
{
    const int starts[] = {0, 2, 2, 6}, owners[] = {0, 0, 2, 2, 2, 2};
    double *values = reals("value");
    scale_rows(AFTER ? 6 : 3, AFTER ? owners : starts, reals("by"), values);
    show_reals(values, SIZE);
}
