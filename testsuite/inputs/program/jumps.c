#include "claims.h"

static jmp_buf back;
int state;

static void fail(void)
{
    int local;
    live_state_1: dead_local_1: state = local = 1;
    longjmp(back, 1);
    state = 2;
}

int main(void)
{
    if (setjmp(back))
        return state;
    fail();
}
