static void drive(void)
{
    const int bin_of[] = {0, 0, 2, 2, 2, 2}, starts[] = {0, 2, 2, 6};
    int totals[3] = {0};
    count(AFTER ? 3 : 6, AFTER ? starts : bin_of, totals);
    show_integers(totals, 3);
}
