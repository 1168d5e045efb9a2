void halve(int n, const double *from, double *to)
{
    for (int i = 0; i < n; i++)
        to[i] = 0.5 * from[i];
}
