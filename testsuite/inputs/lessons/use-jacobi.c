static void drive(void)
{
    double *now = reals("u"), *other = reals("u");
    for (int sweep = 0; sweep < 10000; sweep++) {
#if AFTER
        double *old = now;
        relax(SIZE, old, other);
        now = other;
        other = old;
#else
        relax(SIZE, now);
#endif
        if (sweep == 0)
            show_reals(now, SIZE);
    }
    for (int i = 0; i < SIZE; i++)
        assert(fabs(now[i] - (other[0] + (other[SIZE - 1] - other[0]) * i / (SIZE - 1))) < 1e-9);
}
