static void drive(void)
{
    double *lows = reals("low"), *highs = reals("high");
#if AFTER
    order(SIZE, lows, highs);
#else
    for (int i = 0; i < SIZE; i++)
        order(&lows[i], &highs[i]);
#endif
    show_reals(lows, SIZE);
    show_reals(highs, SIZE);
}
