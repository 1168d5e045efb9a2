#include "solver.h"

void clear(real *u)
{
    for (int i = 0; i < N; i++)
        u[i] = 0;
}
