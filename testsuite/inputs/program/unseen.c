#include "claims.h"

double shared[4];
static double own[4];
int size = 4;
static int own_size = 4;
void elsewhere(void);

void exported(double *p, int n)
{
    may_alias(p, shared); no_alias(p, own);
    varying(n); varying(size); constant(own_size, 4);
    live_size_1: size = 5;
}

int main(void)
{
    exported(NULL, 3);
    writes_shared_1: spares_own_1: elsewhere();
    return 0;
}
