static void drive(void)
{
    int *places = integers("order"), *origins = integers("inverse");
    double *result = reals("to");
    for (int i = 0; i < SIZE; i++)
        origins[places[i]] = i;
    permute(SIZE, AFTER ? origins : places, reals("from"), result);
    show_reals(result, SIZE);
}
