#include <work.h>

double heavy(double x)
{
    int i = 0;
    while (i++ < 900000) /* heavy */
        x = 1 / (2 + x);
    return x;
}
