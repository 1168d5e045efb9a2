#if !AFTER
#define FACTOR 2.5 /* the flag that the lesson suggests */
#endif
/* The lesson's code goes here. */

static void drive(void)
{
    double *values = reals("a");
    scale(SIZE, values);
    show_reals(values, SIZE);
}
