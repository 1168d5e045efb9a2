static void drive(void)
{
    const int masks[] = {0xfb, 0x14, 0x25, 0x87}; /* each sets the bit that its lowest three name */
    double result[4];
    pick(4, masks, result);
    show_reals(result, 4);
}
