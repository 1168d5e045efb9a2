/* A program that never looks for the errors of its maths. */
#include "claims.h"

double root_for_others(double x)
{
    dead_errno_2: x = sqrt(x);
    return x;
}

int main(int argc, char **argv)
{
    double x;
    dead_errno_1: x = sqrt(argc);
    if (remove(argv[0]) != 0 && errno != ENOENT)
        return 1;
    live_errno_1: x = log(x);
    return errno != 0;
}
