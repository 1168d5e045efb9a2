static void drive(void)
{
    const double *places = reals("x");
    struct body bodies[SIZE];
    double pulls[SIZE];
    for (int i = 0; i < SIZE; i++)
        bodies[i] = (struct body){places[i], 1};
    attract(SIZE, bodies);
    for (int i = 0; i < SIZE; i++)
        pulls[i] = bodies[i].pull;
    show_reals(pulls, SIZE);
}
