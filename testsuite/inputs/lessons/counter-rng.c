static void drive(void)
{
    double *values = reals("y"), mean = 0, square = 0;
    noise(CAPACITY, values);
    for (int i = 0; i < CAPACITY; i++) {
        assert(values[i] >= 0 && values[i] < 1);
        mean += values[i] / CAPACITY;
        square += values[i] * values[i] / CAPACITY;
    }
    assert(fabs(mean - 1.0 / 2) < 0.03 && fabs(square - 1.0 / 3) < 0.03);
    show_reals(values, SIZE);
}
