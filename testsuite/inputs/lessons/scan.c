static void drive(void)
{
    static long terms[1000 * 256];
    for (int i = 0; i < 1000 * 256; i++)
        terms[i] = i % 7 - 2;
    prefix(terms);
    fwrite(terms, sizeof terms, 1, fopen("sums", "wb"));
}
