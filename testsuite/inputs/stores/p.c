double a[4000000];
int main(void)
{
    for (int i = 0; i < 4000000; i++)
        a[i] = 0.5 * i;
    return a[1] > 1;
}
